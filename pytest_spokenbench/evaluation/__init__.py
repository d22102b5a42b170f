"""One evaluation: the engine put to work on the benchmarks, in a process that pytest talks to."""
