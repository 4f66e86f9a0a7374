"""Check lists: the pledges that a template asks for, as opposed to an author's own list of tasks."""

import re
from itertools import groupby

from coordinator.issue.lines import HEAD, Kind, Line, Section
from coordinator.issue.patterns import lazy

_BOX = lazy(r"\s*+(?:[-*+]|\d++\.) +\[[ xX✓]?\] *+")
_PLEDGE = (
    r"(?i)(?:yes,? )?(?:i\b|my |this (?:issue|is))|(?:read|follow|searched|checked|agree|tried)\b"
    r"|(?:check|make sure|confirm|verif[yi])\w* (?:that )?(?:th(?:is|ere|e (?:bug|issue))|you)\b"
    r"|.*(?:code.of.conduct|contributing|guidelines|(?:existing|open|closed|past|similar) issues"
    r"|duplicate issue|latest (?:\w+ )?(?:version|release)"
    r"|(?:minimal|complete|verifiable)(?: \w+)? (?:example|reproduction)"
    r"|submit(?:ting)? a (?:pr|pull)|stack ?overflow|discord|/discussions\b)"
)


def mark_checklists(lines: list[Line]) -> None:
    """A list is a template's as a whole under a heading that says so, or if half of its boxes are pledges."""
    written = (line for line in lines if line.text and not line.block and line.kind is not Kind.TITLE)
    for has_boxes, group in groupby(written, key=lambda line: bool(_BOX.match(line.text[:HEAD]))):
        boxes = list(group) if has_boxes else []
        pledges = sum(bool(re.match(_PLEDGE, _BOX.sub("", line.text[:HEAD], count=1))) for line in boxes)
        for line in boxes:
            if 2 * pledges >= len(boxes) or line.section is Section.CHECKLIST:
                line.kind = Kind.BOILERPLATE
