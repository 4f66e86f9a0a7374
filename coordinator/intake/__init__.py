"""Intake: an issue, in whatever form it was pasted or saved, becomes clues."""

from coordinator.intake.forms import MAX_ISSUE_BYTES, decode_issue
from coordinator.intake.reader import read_clues

__all__ = ["MAX_ISSUE_BYTES", "decode_issue", "read_clues"]
