"""How well suspect commits find the culprit of a real regression."""
