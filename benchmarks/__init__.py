"""Timing, peers, fitting and training. Not installed with the package."""
