"""Processes, batching and the cache. Knows no benchmark."""
