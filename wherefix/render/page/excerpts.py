"""An excerpt: a place's code. Suspect statements and what governs them are in view; the rest is folded."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from coordinator.result import Passage, Place
from io_bounded.reads import lines_of
from io_bounded.snapshot.inventory import Unreadable
from io_bounded.snapshot.repository import Snapshot
from wherefix.render.text import clip

_WHOLE = 18  # lines; so short an entity is not folded
_CONTEXT = 2  # lines around a statement
_FOLLOWING = 8  # lines after a place that is only a line
_SHORTEST_FOLD = 3  # a fold for fewer lines would take as much room as they do
_REACH = 150  # lines from one that is in view, beyond which a huge class is left out
_CODE_WIDTH = 400  # a line of data must not swell the page


class CodeLine(NamedTuple):
    number: int
    text: str
    is_suspect: bool
    reason: str  # on a statement's last line


class Run(NamedTuple):
    kind: str  # shown, folded or left out
    lines: list[CodeLine]


class Excerpt(NamedTuple):
    runs: list[Run]
    problem: str  # why only the suspect statements are there


def excerpt_of(place: Place, passages: Sequence[Passage], snapshot: Snapshot | None) -> Excerpt:
    suspect = {n: text for one in passages for n, text in enumerate(one.lines, one.line)}
    reasons = {one.line + len(one.lines) - 1: one.reason for one in passages}
    try:
        source = lines_of(snapshot, place.path) if snapshot else []
    except Unreadable as error:
        source, problem = [], error.reason
    else:
        problem = ""
    if not source:
        lines = [
            CodeLine(n, clip(suspect[n], _CODE_WIDTH), True, reasons.get(n, "")) for n in sorted(suspect)
        ]
        return Excerpt([Run("shown", lines)] * bool(lines), problem)
    bounds = [place.start_line, place.end_line, *suspect]
    if place.start_line == place.end_line:  # a line alone is hard to read
        bounds += [place.line - _CONTEXT, place.line + _FOLLOWING, *(line + _CONTEXT for line in suspect)]
    numbers = range(max(min(bounds), 1), min(max(bounds), len(source)) + 1)
    shown = set(numbers) if len(numbers) <= _WHOLE else _in_view(source, numbers, sorted(suspect), place)
    kept = {n for line in shown for n in range(line - _REACH, line + _REACH + 1)}
    texts = {n: source[n - 1].expandtabs(4).rstrip() for n in numbers if n in kept}
    margin = min((_depth(text) for text in texts.values() if text), default=0)
    runs = []
    for kind, run in groupby(
        numbers, lambda n: "shown" if n in shown else "folded" if n in kept else "left out"
    ):
        lines = [
            CodeLine(n, clip(texts.get(n, "")[margin:], _CODE_WIDTH), n in suspect, reasons.get(n, ""))
            for n in run
        ]
        runs.append(Run("shown" if kind == "folded" and len(lines) < _SHORTEST_FOLD else kind, lines))
    return Excerpt(runs, "")


def _in_view(source: Sequence[str], numbers: range, suspect: Sequence[int], place: Place) -> set[int]:
    shown = set(numbers[: 1 if suspect else _WHOLE])
    suspect = sorted({*suspect, place.line}) if place.line > place.start_line or suspect else suspect
    for line in suspect:
        shown.update(range(line - _CONTEXT, line + _CONTEXT + 1))
        shown.update(_governing(source, line, numbers.start))
    return shown


def _governing(source: Sequence[str], line: int, first: int) -> list[int]:
    """The conditions and loops around a line: each earlier one that is indented less than all in between."""
    found, depth = list[int](), _depth(source[line - 1]) if line <= len(source) else 0
    for number in range(min(line, len(source) + 1) - 1, first - 1, -1):
        text = source[number - 1]
        if not text.strip():
            continue
        # A bracket that closes, or a brace alone, ends a heading that began on earlier lines.
        is_unfinished = bool(found) and found[-1] == number + 1 and _is_tail(source, found, depth)
        if _depth(text) < depth or is_unfinished:
            found.append(number)
            depth = min(depth, _depth(text))
    return found


def _is_tail(source: Sequence[str], found: list[int], depth: int) -> bool:
    text = source[found[-1] - 1]
    return _depth(text) > depth or text.lstrip().startswith((")", "]", "{"))


def _depth(text: str) -> int:
    expanded = text.expandtabs(4)
    return len(expanded) - len(expanded.lstrip())
