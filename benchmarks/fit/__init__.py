"""Fits the fusion: `python -m benchmarks.fit`."""
