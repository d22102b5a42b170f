"""The engine process, which owns a run's models and builds every record."""
