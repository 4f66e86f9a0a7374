"""Stacks: runs of printed frames, found among an issue's lines."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from coordinator.issue.lines import HEAD, LIST_MARK, Kind, Line
from coordinator.issue.logs import without_label
from coordinator.issue.messages import error_in
from coordinator.issue.patterns import lazy
from coordinator.issue.stacktraces import TRACE_FORMATS
from coordinator.issue.stacktraces.format import Order, PrintedFrame, Row, TraceFormat

# Exception groups, rich's boxes, pytest's `E`, valgrind's process, list marks and code spans.
_MARGIN = lazy(r"(?:[\s|│`]|[-*+•] |E {3}|==\d++==|\d{1,2}\. (?=at |File ))*+")
_STATED_ORDER = lazy(r"(?:most recent call|innermost) (last|first)")
_ANNOUNCEMENT = lazy(r"stack|trace|error|exception|fail|panic|crash", re.IGNORECASE)
_LONGEST_GAP = 8  # rows between frames where source may be shown, and between a header and its stack
_NEIGHBOURHOOD = 3  # a frame, its source line and a caret


class Found(NamedTuple):
    frame: PrintedFrame
    format: TraceFormat


@dataclass(slots=True)
class Stack:
    order: Order
    role: str  # "cause" or "wrapper" of the stack before it, "aside", or ""
    frames: list[Found] = field(default_factory=list)  # in reading order


def of_any(pattern_of: Callable[[TraceFormat], str]) -> Callable[[], re.Pattern[str]]:
    return TRACE_FORMATS.derived(lambda: re.compile("|".join(filter(None, map(pattern_of, TRACE_FORMATS)))))


_header = of_any(lambda one: one.header)
_handled = of_any(lambda one: one.handled)
_filler = of_any(lambda one: one.filler)
_rule = of_any(lambda one: one.rule)
_ROLES = {
    "aside": of_any(lambda one: one.aside),
    "cause": of_any(lambda one: one.cause),
    "wrapper": of_any(lambda one: one.wrapper),
}


@TRACE_FORMATS.derived
def _hints() -> list[tuple[str, TraceFormat]]:
    """Formats that read a part of a line come after those that account for all of it."""
    return [(hint, one) for one in sorted(TRACE_FORMATS, key=lambda f: f.shares_lines) for hint in one.hints]


def read_stacks(lines: list[Line]) -> list[Stack]:
    """Marks the lines that hold them."""
    shown = [line for line in lines if line.text and line.kind is None]
    texts = [_without_margin(without_label(_without_margin(line.text[:HEAD]))) for line in shown]
    found = list(map(_frame_at, texts, [*texts[1:], ""]))
    if any(one.frame.is_doubtful for one in found if one):
        _drop_doubtful(found, shown, texts)
    return _Scanner(shown, texts, found).stacks()


class _Scanner:
    def __init__(self, lines: list[Line], texts: list[str], found: list[Found | None]) -> None:
        self._found = found
        self._roles = [next((r for r, marks in _ROLES.items() if marks().match(t)), "") for t in texts]
        self._rows = [
            Row(line, text, bool(frame or role or _header().match(text)))
            for line, text, frame, role in zip(lines, texts, found, self._roles, strict=True)
        ]
        self._stacks: list[Stack] = []
        self._open: Stack | None = None
        self._last_row = -1  # of the latest frame
        self._gap = 0  # rows of other text since a frame or header
        self._awaits_frame = False
        self._role = ""  # these two are what headers have said of the stack to come
        self._order: Order | None = None

    def stacks(self) -> list[Stack]:
        index = 0
        while index < len(self._rows):
            if self._open and _handled().match(self._rows[index].text):
                self._role, self._open.role, self._open = self._open.role, "aside", None
            if found := self._found[index]:
                index = self._take(found, index)
            else:
                self._pass(index)
                index += 1
        return self._stacks

    def _pass(self, index: int) -> None:
        line, text, opens = self._rows[index]
        if opens:
            self._open, self._gap = None, 0
            self._announce(index)
            if stated := _STATED_ORDER.search(text):
                self._order = "innermost last" if stated[1] == "last" else "innermost first"
            if not error_in(text):
                line.kind = Kind.OUTPUT
        elif self._open and (_filler().match(text) or _rule().match(text)):
            line.kind, self._awaits_frame = Kind.TRACE, bool(_rule().match(text))
        else:
            self._gap += 1
            if self._open and self._is_over(self._open, text):
                self._open = None
            if self._gap > _LONGEST_GAP:
                self._role, self._order = "", None

    def _is_over(self, stack: Stack, text: str) -> bool:
        frame, form = stack.frames[-1]
        if form.order == "innermost last":
            return not self._awaits_frame and (self._gap > _LONGEST_GAP + 1 or error_in(text) is not None)
        return self._gap > _NEIGHBOURHOOD - (not frame.is_doubtful) or error_in(text) is not None

    def _announce(self, index: int) -> None:
        role = self._roles[index]
        is_near = (
            bool(self._stacks)
            and index - self._last_row <= _LONGEST_GAP
            and self._rows[index].line.block == self._rows[self._last_row].line.block
        )
        if role == "aside" or is_near:
            self._role = role or self._role

    def _take(self, found: Found, index: int) -> int:
        frame, form = found
        if not self._open or self._starts_anew(self._open, form, index):
            self._announce(index)
            order = form.order if form.order == "alone" else self._order or form.order
            self._open = Stack(order, self._role)
            self._stacks.append(self._open)
            self._role, self._order = "", None
        self._open.frames.append(found)
        end = form.read_around(frame, self._rows, index) if form.read_around else index + frame.height
        for row in () if form.shares_lines else self._rows[index:end]:
            row.line.kind = Kind.TRACE
        self._last_row, self._gap, self._awaits_frame = end - 1, 0, False
        return end

    def _starts_anew(self, stack: Stack, form: TraceFormat, index: int) -> bool:
        if form.order == "alone" or form.order != stack.frames[-1].format.order:
            return True
        # Where a header has turned the order round, what would be a first frame is the last.
        is_first = self._roles[index] or (
            form.first_frame and re.match(form.first_frame, self._rows[index].text)
        )
        return bool(is_first) and stack.order == form.order


def _frame_at(text: str, following: str) -> Found | None:
    for form in {one.name: one for hint, one in _hints() if hint in text}.values():
        if frame := form.read(text, following):
            return Found(frame, form)
    return None


def _drop_doubtful(found: list[Found | None], lines: list[Line], texts: list[str]) -> None:
    """Keeps a doubtful frame only if it continues a stack, or plainly starts one."""
    rows = [index for index, text in enumerate(texts) if not _filler().match(text)]
    doubtful = {
        place: one.frame for place, row in enumerate(rows) if (one := found[row]) and one.frame.is_doubtful
    }
    for place in doubtful:
        if _is_remark(lines[rows[place]]):
            found[rows[place]] = None
    for place, frame in doubtful.items():
        before = rows[max(place - _NEIGHBOURHOOD, 0) : place]
        follows = any(_is_in_stack(found[row]) for row in before)
        leads = any(_is_in_stack(found[row]) for row in rows[place + 1 : place + 1 + _NEIGHBOURHOOD])
        # A bare place or a bare name is the weakest sign. It needs a word before it, and not the title's.
        is_announced = any(row and _ANNOUNCEMENT.search(texts[row]) for row in before)
        if not (follows or (leads and (is_announced or (frame.path and frame.function)))):
            found[rows[place]] = None


def _is_remark(line: Line) -> bool:
    """An item of a list that someone wrote, or a logger's note of where it was called."""
    mark = LIST_MARK.match(line.text)
    is_written = line.text.count("`") > 1 or bool(mark and not mark[0].strip()[0].isdigit())
    return (is_written and not line.block) or bool(re.search(r"\b(?:INFO|DEBUG|TRACE)\b", line.text[:HEAD]))


def _is_in_stack(found: Found | None) -> bool:
    return found is not None and found.format.order == "innermost first"


def _without_margin(text: str) -> str:
    margin = _MARGIN.match(text)
    return text[margin.end() if margin else 0 :].rstrip("` \t")
