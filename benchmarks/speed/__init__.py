"""Whole commands, timed against another installation: `python -m benchmarks.speed --help`."""
