"""Python: tracebacks and warnings, and how IPython, rich and pytest print them."""

import re

from coordinator.issue.lines import Kind, Line
from coordinator.issue.messages import error_in
from coordinator.issue.patterns import lazy
from coordinator.issue.stacktraces.format import (
    FILE,
    NUMBER,
    Library,
    PrintedFrame,
    Row,
    TraceFormat,
    matching,
)

_LONGEST_LISTING = 200  # lines of source that pytest prints above a frame
_FILLER = r"[~^]++$|\[Previous line repeated|\(\.\.\.\)$|\[\.\.\. skip"
_LISTING = lazy(r"(?P<arrow>-*+> ?|❱ )?(?P<line>\d{1,9})(?P<dot>\.)?(?:\s++(?P<code>.*)|$)")
_DEFINITION = lazy(r"(?:async )?def (\w+)")


def _source_below(frame: PrintedFrame, rows: list[Row], index: int) -> int:
    if index + 1 == len(rows):
        return index + 1
    line, text, opens = rows[index + 1]
    is_apart = line.block != rows[index].line.block or line.text.startswith(("E  ", "_ _"))
    if opens or is_apart or error_in(text):
        return index + 1
    numbered = None if frame.line else _LISTING.match(text)
    frame.line = int(numbered["line"]) if numbered else frame.line
    frame.code = (numbered["code"] or "") if numbered else text
    return index + 2


def _listing_below(frame: PrintedFrame, rows: list[Row], index: int) -> int:
    """Numbered lines, with an arrow at the current one."""
    end = index + 1
    while end < len(rows) and not rows[end].opens:
        text = rows[end].text
        listed = _LISTING.match(text)
        if text and not re.match(_FILLER, text) and (not listed or listed["dot"]):
            break
        if listed and listed["arrow"]:
            frame.line, frame.code = int(listed["line"]), (listed["code"] or "").strip("│ ")
        end += 1
    return end


def _source_above(frame: PrintedFrame, rows: list[Row], index: int) -> int:
    start, margin = index, _indent_of(rows[index].line)
    for above in range(index - 1, max(index - _LONGEST_LISTING, -1), -1):
        line, text, _ = rows[above]
        if line.kind is not None or line.block != rows[index].line.block:
            break
        if text.startswith(">") and not frame.code:
            frame.code, start = text[1:].strip(), above
        # pytest indents the frame's own definition by four; deeper ones are nested in it.
        if (definition := _DEFINITION.match(text)) and _indent_of(line) <= margin + 4:
            frame.function, start = definition[1], above
            break
    for line, _, _ in rows[start:index]:
        line.kind = Kind.OUTPUT if line.text.startswith("E ") else Kind.TRACE
    return index + 1


def _indent_of(line: Line) -> int:
    return len(line.text) - len(line.text.lstrip())


_TRACEBACK = TraceFormat(
    "python",
    matching(
        rf'.{{0,120}}?File ["“](?P<path>[^"”]++)["”], line (?P<line>{NUMBER})(?:,? in (?P<name>\S+))?',
        r'File "(?P<path>[^"]++)" in (?P<name>\S+)$',  # debug pages of web frameworks
        rf"(?P<path>{FILE}):(?P<line>{NUMBER}): in (?P<name>\S+)$",
    ),
    "innermost last",
    _source_below,
    hints=("File ", ": in "),
    libraries=(
        Library("installed", r"(?i)^(?:.*/)?(?:site|dist)-packages/(?:[^/]+\.egg/)?"),
        Library("runtime", r"(?i)/lib/(?:python|pypy)[\d.]*/|/python[\d.]*/lib/"),
    ),
    compiled=r"(?<=\.py)[co]$",
    # "During handling" starts a trace of its own, since the second error is often a separate fault.
    header=r".{0,200}?(?:Traceback|Stack) \(most recent call (?:last|first)\)|Traceback:$"
    r"|Current thread 0x\w++ .{0,80}?most recent call first|During handling of the above",
    wrapper="The above exception",
    aside=r"Thread 0x\w++ .{0,80}?most recent call first",
    filler=_FILLER,
)
_IPYTHON = TraceFormat(
    "ipython",
    matching(
        rf"File (?P<path>(?:[A-Za-z]:)?[^:\"]++):(?P<line>{NUMBER})(?:, in (?P<name>[^\s(]+)|$)",
        rf"(?P<path>(?:Cell|Input) In ?\[\d*+\]),(?: line (?P<line>{NUMBER}))?",
        r"(?P<path><[\w-]++>|(?:[/~]|\.\.?[/\\]|[A-Za-z]:\\)[^:]{0,300}?\.py[cx]?|\S{1,300}?\.py[cx]?)"
        r" in (?P<name>[\w.<>]++)(?:\(|$)",
        rf"(?P<path>{FILE})(?<=\.py):(?P<line>{NUMBER}) in (?P<name>[\w<>]++)\s*+│?$",  # rich
    ),
    "innermost last",
    _listing_below,
    hints=("File ", "In[", "In [", ".py", "> in "),
)
_WARNING = matching(rf"(?P<path>(?:[A-Za-z]:\\[^:]++|{FILE})):(?P<line>{NUMBER}): \w*?Warning: ")
_PYTEST = TraceFormat(
    "pytest",
    matching(rf"(?P<path>{FILE})(?<=\.py):(?P<line>{NUMBER}):(?: [A-Z]\w*+)?$"),
    "innermost last",
    _source_above,
    hints=(".py:",),
    header=r"_{3,}+ \S.* _{3,}$",
    rule=r"(?:_ ){5}",  # the next frame's error comes before its place
)
FORMATS = (
    _TRACEBACK,
    _IPYTHON,
    TraceFormat("python warning", _WARNING, "alone", hints=("Warning: ",)),
    _PYTEST,
)
