"""Sub-issues: the separate things that the author asks for or reports. Steps to reproduce are none."""

import re
from collections.abc import Iterator

from coordinator.issue.lines import LIST_MARK, Kind, Line, Section
from coordinator.issue.messages import Raised
from coordinator.issue.patterns import lazy
from domain_workers.text.tokens import terms_of

MOST_SUB_ISSUES = 8  # a longer list is a roadmap, not one fix
_LONGEST_TEXT = 240  # about two sentences: a sub-issue is shown in the answer
_MOST_CONSIDERED = 100  # each is compared with all those chosen before it
_SAME_SHARE = 0.7  # of a text's terms, found in an earlier sub-issue, makes it a restatement
_STEPS_LEAD = lazy(r"(?:reproduce|replicate|steps)\b[^.]{0,40}:$", re.IGNORECASE)
_ACTION = lazy(
    r"(?:run|open|click|go to|install|create|start|launch|clone|navigate|execute)\b", re.IGNORECASE
)
_REQUIREMENT = lazy(
    r"^(?:add|allow|support|remove|rename|make|fix|update|deprecate|implement|ensure|provide|replace|expose)\b"
    r"|\b(?:should|must|needs? to|fails?|cannot|can't|does not|doesn't|do not|is not|missing|ignore[sd]"
    r"|lacks?|crash(?:es)?|incorrect(?:ly)?|wrong|broken)\b",
    re.IGNORECASE,
)
_ADDITION = lazy(
    r"(?:also|additionally|in addition|furthermore|moreover|secondly|separately|besides)\b"
    r"|(?:another|a second|a related) (?:issue|problem|bug)|.{0,80}\b(?:should|must|would|needs? to) also\b"
    r"|.{0,80}\balso (?:fails?|needs?|breaks?|crashes|noticed|affects?)\b",
    re.IGNORECASE,
)
_SENTENCE_END = lazy(r"(?<=[.!?])\s++(?=[A-Z`])")


def read_asks(lines: list[Line]) -> list[str]:
    asks = []
    in_steps = False
    for line in lines:
        if line.is_heading:
            in_steps = False
        if line.kind is not Kind.PROSE or not line.text or line.is_heading:
            continue
        mark = LIST_MARK.match(line.text)
        text = line.text[mark.end() :] if mark else line.text.strip()
        if not mark:
            in_steps = bool(_STEPS_LEAD.search(text[-80:])) or (in_steps and line.text[0].isspace())
            asks += [sentence for sentence in _SENTENCE_END.split(text) if _ADDITION.match(sentence)]
            continue
        is_requirement = _REQUIREMENT.search(text)
        in_steps = in_steps or bool(mark[0].strip()[0] == "1" and _ACTION.match(text) and not is_requirement)
        if is_requirement and not in_steps and line.section is not Section.STEPS:
            asks.append(text)
    return [_shortened(ask) for ask in asks if len(ask.split(maxsplit=3)) > 3 and not ask.endswith(":")]


def sub_issues_of(title: str, asks: list[str], errors: list[Raised]) -> list[str]:
    """The title, then the asks and errors that say something new."""
    chosen = [_shortened(title)]
    known = [set(terms_of(title))]
    for text in list(dict.fromkeys([*asks, *_symptoms(errors)]))[:_MOST_CONSIDERED]:
        terms = set(terms_of(text))
        if all(len(terms & earlier) < _SAME_SHARE * len(terms) for earlier in known):
            chosen.append(text)
            known.append(terms)
    return chosen[:MOST_SUB_ISSUES]


def _symptoms(errors: list[Raised]) -> Iterator[str]:
    return (_shortened(f"{error.type}: {error.message}") for error in errors if error.type and error.message)


def _shortened(text: str) -> str:
    text = " ".join(text[: 4 * _LONGEST_TEXT].split())
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT].rsplit(" ", 1)[0]
