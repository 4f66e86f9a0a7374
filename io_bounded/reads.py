"""Bounded reads: a file's lines, and ranges of them that keep to a budget and say when they were cut."""

from collections.abc import Sequence
from typing import NamedTuple

from io_bounded.errors import WherefixError
from io_bounded.snapshot.repository import Snapshot

ELLIPSIS = "..."


class Excerpt(NamedTuple):
    text: str
    """Never longer than the budget."""
    cut: bool
    """Something that was asked for is not in the text."""


def lines_of(snapshot: Snapshot, path: str) -> list[str]:
    return lines_in(snapshot.read(path))


def lines_in(content: bytes) -> list[str]:
    """Return the lines of a text. Only a line feed ends one, which is how git and the parsers count."""
    lines = content.decode("utf-8-sig", "replace").replace("\r", "").split("\n")
    return lines if lines[-1] else lines[:-1]


def read_lines(lines: Sequence[str], path: str, start: int, end: int, max_chars: int) -> Excerpt:
    """Numbered lines from `start` to `end`, both included and counted from 1. `end` may be past the last."""
    if not 1 <= start <= min(end, max(len(lines), 1)):
        raise WherefixError(
            f"no lines {start} to {end} in {path!r}: ask for a range within 1 to {len(lines)}"
        )
    text = "\n".join(_numbered(number, line) for number, line in enumerate(lines[start - 1 : end], start))
    if len(text) <= max_chars:
        return Excerpt(text, False)
    whole_lines = text[: max(max_chars + 1, 0)].rpartition("\n")[0]
    return Excerpt(whole_lines or _clip(text, max_chars), True)


def _numbered(number: int, line: str) -> str:
    return f"{number}: {line}" if line else f"{number}:"


def _clip(text: str, max_chars: int) -> str:
    if len(text) <= max_chars:
        return text
    return text[: max_chars - len(ELLIPSIS)] + ELLIPSIS if max_chars > len(ELLIPSIS) else ""
