"""Credentials stay in: the files that hold them are not read, and in other text they are masked."""
