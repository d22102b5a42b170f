"""Confidence intervals, the paired test and ratings. Knows nothing of runs or benchmarks."""
