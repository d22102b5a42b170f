"""Serves the measuring models: a queue, a cache and the process that holds the weights."""
