"""Tools that really run, and the state that they change."""
