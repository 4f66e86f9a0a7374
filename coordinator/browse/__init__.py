"""Browsing: entities by name, their neighbours, and the lines with a text, with no issue to rank them by."""
