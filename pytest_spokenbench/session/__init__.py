"""A run's life, with no pytest in it: settings, data, plan, journal, summary and verdict."""
