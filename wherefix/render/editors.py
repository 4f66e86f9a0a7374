"""The forms that editors and code scanners read: a quickfix list, and SARIF 2.1.0."""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import msgspec

import wherefix
from coordinator.result import Place, Result
from domain_workers.index.reports import MARKER
from wherefix.render import wording
from wherefix.render.text import clip, inert, json_text

_MAX_MESSAGE = 1000  # characters; a reason may quote input of any length
_OTHERS = 7  # less likely places; a scanner shows each as an alert
_RULES = {
    "first-place": "The place to open first",
    "in-doubt": "A place that may be the right one instead",
    "change-with-it": "A file that likely changes too",
    "other-place": "A less likely place",
    "test-to-update": "A test that likely changes too",
}


class _Entry(NamedTuple):
    rule: str
    place: Place
    message: str


def _entries(result: Result) -> list[_Entry]:
    """In the order in which to visit them, and each place once."""

    def entry(rule: str, place: Place, finding: str, *reasons: str) -> _Entry:
        told = "; ".join(reasons or wording.reasons_at(result, place)[:2])
        message = ". ".join(filter(None, [wording.what(place), finding, told[:1].upper() + told[1:]]))
        return _Entry(rule, place, clip(message, _MAX_MESSAGE))

    entries = []
    if verdict := wording.shown_verdict(result):
        entries.append(entry("first-place", verdict.place, wording.how_sure(result)))
    for change in wording.followers(result):
        place, heading = wording.place_in(result, change.path), wording.change_set_heading(result)
        entries.append(entry("change-with-it", place, heading, wording.change_reason(change)))
    entries += [entry("in-doubt", place, "Also in doubt") for place in (verdict.rivals if verdict else [])]
    entries += [
        entry("other-place", place, "Less likely")
        for place in wording.other_places(result)[:_OTHERS]
        if verdict
    ]
    for test in result.tests_to_update:
        place = next(iter(test.tests), Place(test.path, 1, "", 1, 1))
        entries.append(entry("test-to-update", place, "Test to update", test.reason))
    first: dict[Place, _Entry] = {}
    for one in entries:
        first.setdefault(one.place, one)
    return list(first.values())


def quickfix(result: Result, root: Path | None) -> str:
    """`path:line:column: message`. With `root`, the working tree, paths start from the current folder."""

    def shown(path: str) -> str:
        return inert(os.path.relpath(root / path) if root else path)

    entries = _entries(result)
    lines = [f"{shown(one.place.path)}:{one.place.line}:1: {_unplaced(one.message)}" for one in entries]
    notes = _remarks(result)
    notes += wording.triage_lines(result)
    first, *rest = lines + [_unplaced(clip(note, _MAX_MESSAGE)) for note in notes if note]
    return "".join(f"{line}\n" for line in [f"{first} {MARKER}", *rest])


def _remarks(result: Result) -> list[str]:
    if (verdict := wording.shown_verdict(result)) is None:
        return [wording.without_place(result)]
    return [verdict.advice, verdict.note]


def _unplaced(text: str) -> str:
    """Vim takes quoted text, or a number after a colon, a bar or a bracket, for a place anywhere."""
    spaced = re.sub(r"([:|(])(?=\d)", r"\1 ", text.replace('"', "'"))
    return re.sub(r"(?i)\b(entering|leaving|making) (?=directory|\S+ in )", r"\1  ", spaced)


def sarif(result: Result) -> str:
    notes = [("warning", text) for text in result.warnings]
    remarks = [*_remarks(result), result.history_note, *wording.triage_lines(result)]
    notes += [("note", text) for text in remarks if text]
    fields = ("verdict", "regression", "suspect_commits", "similar_fixes", "owners")
    run = {
        "tool": {
            "driver": {
                "name": "wherefix",
                "version": wherefix.__version__,
                "rules": [{"id": rule, "shortDescription": {"text": text}} for rule, text in _RULES.items()],
            }
        },
        "invocations": [
            {
                "executionSuccessful": True,
                "toolExecutionNotifications": [
                    {"level": level, "message": _message(t)} for level, t in notes
                ],
            }
        ],
        "results": list(map(_sarif_result, _entries(result))),
        "properties": {name: msgspec.to_builtins(getattr(result, name)) for name in fields},
    }
    return json_text({"properties": {"marker": MARKER}, "version": "2.1.0", "runs": [run]})


def _sarif_result(entry: _Entry) -> dict[str, Any]:
    place = entry.place
    location: dict[str, Any] = {
        "physicalLocation": {
            "artifactLocation": {
                "uri": quote(place.path, errors="replace"),
                "uriBaseId": "%SRCROOT%",
            },
            "region": {"startLine": place.line},
        }
    }
    if place.name:
        location["logicalLocations"] = [{"fullyQualifiedName": place.name}]
    return {
        "ruleId": entry.rule,
        "level": "warning" if entry.rule in ("first-place", "change-with-it") else "note",
        "message": _message(entry.message),
        "locations": [location],
    }


def _message(text: str) -> dict[str, str]:
    """Even in plain text, SARIF reads square brackets as a link and braces as a placeholder."""
    escaped = re.sub(r"[\\\[\]]", r"\\\g<0>", clip(text, _MAX_MESSAGE))
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", escaped)}
