"""Bounded reads: line ranges and previews. Each has a budget and says when it cut."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from io_bounded.errors import WherefixError
from io_bounded.snapshot.repository import Snapshot

MAX_LINE_CHARS = 200  # so that one line of data cannot use up a preview
ELLIPSIS = "..."


class Excerpt(NamedTuple):
    text: str
    """Never longer than the budget."""
    cut: bool
    """Something that was asked for is not in the text."""


def lines_of(snapshot: Snapshot, path: str) -> list[str]:
    return lines_in(snapshot.read(path))


def lines_in(content: bytes) -> list[str]:
    """Only "\\n" ends a line, which is how git and the parsers count."""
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


def preview(lines: Sequence[str], focus: Sequence[tuple[int, int]], max_chars: int) -> Excerpt:
    """Numbered lines in file order, with gaps marked. Earlier `focus` ranges get the budget first.

    Without a range that touches the file, the preview is its head.
    """
    ranges = [range(max(first, 1), min(last, len(lines)) + 1) for first, last in focus]
    wanted = [numbers for numbers in ranges if numbers] or [range(1, len(lines) + 1)]
    gap_chars = len(ELLIPSIS) + 1
    shown: dict[int, str] = {}
    spent = gap_chars - 1  # At first the whole file is one gap.
    cut = False
    for numbers in wanted:
        for number in numbers:
            if number in shown:
                continue
            line = lines[number - 1]
            row = _numbered(number, _clip(line, MAX_LINE_CHARS))
            # A line splits its gap in two, shortens it or closes it.
            gaps_left = sum(
                1 <= side <= len(lines) and side not in shown for side in (number - 1, number + 1)
            )
            cost = len(row) + 1 + (gaps_left - 1) * gap_chars
            if spent + cost > max_chars:
                cut = True
                break
            shown[number] = row
            spent += cost
            cut |= len(line) > MAX_LINE_CHARS
    return Excerpt("\n".join(_rows_with_gaps(shown, len(lines))), cut)


def _rows_with_gaps(shown: dict[int, str], line_count: int) -> Iterator[str]:
    for number in sorted(shown):
        if number > 1 and number - 1 not in shown:
            yield ELLIPSIS
        yield shown[number]
    if shown and line_count not in shown:
        yield ELLIPSIS


def _numbered(number: int, line: str) -> str:
    return f"{number}: {line}" if line else f"{number}:"


def _clip(text: str, max_chars: int) -> str:
    if len(text) <= max_chars:
        return text
    return text[: max_chars - len(ELLIPSIS)] + ELLIPSIS if max_chars > len(ELLIPSIS) else ""
