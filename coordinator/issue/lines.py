"""An issue as lines, freed of what surrounds pasted text: fences, quote marks, comments, log prefixes.

Markdown parsers do not help here: most trackers' markup is not CommonMark, and pasted text breaks it.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto

from coordinator.issue.logs import as_printed, starts_with_time
from coordinator.issue.markup import is_plain_title, without_layout_tags
from coordinator.issue.patterns import lazy

HEAD = 600  # a line's shape is judged by this many characters, which keeps an enormous line cheap


class Kind(Enum):
    TITLE = auto()
    PROSE = auto()
    CODE = auto()
    OUTPUT = auto()
    TRACE = auto()  # the frames of a stack trace and the source that they show
    BOILERPLATE = auto()


class Section(Enum):
    """What the heading above a line announces."""

    OTHER = auto()
    STEPS = auto()
    COMPONENT = auto()
    ENVIRONMENT = auto()
    CHECKLIST = auto()


@dataclass(slots=True)
class Line:
    text: str
    block: int = 0  # which fenced block holds it, from 1; 0 outside
    language: str = ""  # the fence's label
    kind: Kind | None = None  # None until a later stage decides
    section: Section = Section.OTHER
    is_heading: bool = False
    has_time: bool = False  # a log's timestamp stood before it


LIST_MARK = lazy(r"\s{0,12}(?:[-*+•]|\d{1,2}[.)])\s+(?:\[[ xX]\]\s+)?")
_QUOTE = lazy(r" {0,8}(?:>(?!>> |>>$) ?){1,8}")
_OPENING = lazy(
    r"\s*+(?:(?:[-*+]|\d+[.)])\s++)?(?:(?P<fence>`{3,}+|~{3,4}+(?![~^])|\xb4{3})\s*+(?P<label>[\w+#-]*+)[^`]*+$"
    r"|\{(?P<jira>code|noformat)(?::(?P<option>\w*+)[^}]*+)?\}|(?P<trac>\{\{\{)|(?P<html><pre>(?:<code>)?))"
)
_COMMENT = lazy(r"(?<!`)<!--")


def split_lines(text: str) -> list[Line]:
    """Fence marks and template comments are dropped."""
    raw_lines = text.split("\n")
    lines = _unwrapped(raw_lines.pop(0), 0, "") if is_plain_title(raw_lines[0]) else []
    last_comment_end = max((number for number, raw in enumerate(raw_lines) if "-->" in raw), default=-1)
    blocks, closing, language = 0, "", ""
    in_comment = is_quoted = False
    for number, raw in enumerate(raw_lines):
        if not closing or is_quoted:
            quote = _QUOTE.match(raw)
            raw = raw[quote.end() :] if quote else raw
            is_quoted = is_quoted if closing else bool(quote)
        if not closing:
            if in_comment or (number <= last_comment_end and "<!--" in raw):
                raw, in_comment = _without_comments(raw, in_comment, number < last_comment_end)
            raw = without_layout_tags(raw)
            opening = _OPENING.match(raw)
            if not opening:
                lines += _unwrapped(raw, 0, "")
                continue
            blocks += 1
            closing = opening["fence"] or _closing_tag(opening)
            language = (opening["label"] or opening["option"] or "").lower()
            raw = _first_code_line(opening)
        inside, closed, after = raw.partition(closing)
        if closed and closing[0] in "`~" and (after.strip(closing[0] + " \t") or "^" in inside[-1:]):
            inside, closed = raw, ""
        if inside:
            lines += _unwrapped(inside.removesuffix("</code>"), blocks, language)
        if closed:
            lines += _unwrapped(after.lstrip("`~"), 0, "")
            closing = ""
    return lines


def _closing_tag(opening: re.Match[str]) -> str:
    if opening["jira"]:
        return f"{{{opening['jira']}}}"
    return "}}}" if opening["trac"] else "</pre>"


def _first_code_line(opening: re.Match[str]) -> str:
    """People start pasting on the fence's own line; a label has at most three words and calls nothing."""
    if not opening["fence"]:
        return opening.string[opening.end() :]
    rest = opening.string[opening.end("fence") :]
    return rest if len(rest.split(maxsplit=3)) > 3 or re.search(r"\w\(", rest) else ""


def _without_comments(raw: str, in_comment: bool, closes_later: bool) -> tuple[str, bool]:
    """The line's own text, and whether a comment is still open at its end."""
    kept: list[str] = []
    position = 0
    while True:
        if not in_comment:
            start = _COMMENT.search(raw, position)
            if not start or (not closes_later and raw.find("-->", start.end()) < 0):
                return "".join(kept) + raw[position:], False
            kept.append(raw[position : start.start()])
            position = start.end()
        end = raw.find("-->", position)
        if end < 0:
            return "".join(kept), True
        position, in_comment = end + 3, False


def _unwrapped(raw: str, block: int, language: str) -> list[Line]:
    if not raw:
        return [Line("", block, language)]
    has_time = starts_with_time(raw)
    return [Line(text, block, language, has_time=has_time) for text in as_printed(raw)]
