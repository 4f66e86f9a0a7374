"""What `wherefix check` catches, and its false alarms: `python -m benchmarks.check --help`."""
