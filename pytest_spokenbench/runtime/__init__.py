"""Runs the model and the measuring models in child processes, with batching and a cache. It knows no benchmark."""
