"""The forms that editors and code scanners read: a quickfix list, SARIF 2.1.0, and GitHub's annotations."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import msgspec

import wherefix
from coordinator.result import Change, Place, Result
from domain_workers.index.reports import MARKER
from io_bounded.reads import lines_of
from io_bounded.snapshot.inventory import Unreadable
from io_bounded.snapshot.repository import Snapshot
from wherefix.render import wording
from wherefix.render.text import clip, inert, json_text

_MAX_MESSAGE = 1000  # characters; a reason may quote input of any length
_RULES = {
    "first-place": "The place to open first.",
    "in-doubt": "A place that may be the right one instead.",
    "change-with-it": "A file that likely changes too.",
    "other-place": "A guess at another file that may change.",
    "test-to-update": "A test that likely changes too.",
}
_RULE_HELP = "This is a guess of a fitted model. The message gives its evidence."
_KIND_HELP = "Mend the line, or switch this kind off in the `check` table of wherefix.toml."
_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


class _Entry(NamedTuple):
    rule: str
    place: Place
    message: str
    level: str
    code: str = ""  # the text of the line, where it is known


def _entries(result: Result) -> list[_Entry]:
    """Return an answer's places as entries for an editor's list.

    The first place leads. The rest of the change set, the guesses and the tests follow.
    """

    def entry(rule: str, place: Place, *parts: str) -> _Entry:
        message = " ".join(f"{part.removesuffix('.')}." for part in parts if part)
        is_leading = rule in ("first-place", "change-with-it") and not result.completion
        return _Entry(rule, place, clip(message, _MAX_MESSAGE), "warning" if is_leading else "note")

    def other(rule: str, heading: str, change: Change) -> _Entry:
        place, reason = wording.place_in(result, change), wording.change_reason(change)
        return entry(rule, place, wording.what(place), heading, reason[:1].upper() + reason[1:])

    entries, rivals = [], set()
    if verdict := wording.shown_verdict(result):
        summary, rivals = wording.summary_at(result, verdict.place), {place.path for place in verdict.rivals}
        told = wording.target(summary), wording.how_sure(result), *summary.reasons
        entries.append(entry("first-place", verdict.place, *told))
    heading = wording.change_set_heading(result)
    entries += [other("change-with-it", heading, change) for change in wording.followers(result)]
    for guess in wording.guesses(result):
        rule, heading = ("in-doubt", "Also in doubt") if guess.path in rivals else ("other-place", "A guess")
        entries.append(other(rule, heading, guess))
    return entries + [other("test-to-update", "Test to update", test) for test in result.tests_to_update]


def quickfix(result: Result, root: Path | None) -> str:
    """`path:line:column: message`. With `root`, the working tree, paths start from the current folder."""

    def shown(path: str) -> str:
        return inert(os.path.relpath(root / path) if root else path)

    entries = _entries(result)
    lines = [
        f"{shown(one.path)}:{one.line}:1: {_unplaced(wording.finding_text(one))}" for one in result.findings
    ]
    lines += [f"{shown(one.place.path)}:{one.place.line}:1: {_unplaced(one.message)}" for one in entries]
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


def annotations(result: Result) -> str:
    """Return the findings as workflow commands of GitHub Actions, which shows each at its line."""

    def escaped(text: str, signs: str = "%") -> str:
        return re.sub(f"[{signs}]", lambda sign: quote(sign[0]), inert(text))

    lines = [f"{MARKER} {wording.without_place(result)}"]
    for one in result.findings:
        properties = f"file={escaped(one.path, '%:,')},line={one.line},title=wherefix {one.kind}"
        # The log shows only the message, so that repeats the place.
        message = f"{one.path}:{one.line}: {clip(one.message, _MAX_MESSAGE)} [{one.kind}]"
        lines.append(f"::{one.level} {properties}::{escaped(message)}")
    lines += [f"::warning title=wherefix::{escaped(clip(text, _MAX_MESSAGE))}" for text in result.warnings]
    return "".join(f"{line}\n" for line in lines)


def sarif(result: Result, snapshot: Snapshot | None) -> str:
    entries = [_Entry(f.kind, wording.at_line(f), f.message, f.level, f.code) for f in result.findings]
    entries += [entry._replace(code=_code_at(entry.place, snapshot)) for entry in _entries(result)]
    notes = [("warning", text) for text in result.warnings]
    remarks = [*_remarks(result), result.history_note, *wording.triage_lines(result)]
    notes += [("note", text) for text in remarks if text]
    fields = ("verdict", "regression", "suspect_commits", "similar_fixes", "owners")
    run = {
        "tool": {
            "driver": {
                "name": "wherefix",
                "version": wherefix.__version__,
                "rules": _sarif_rules(result),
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
        "results": list(_sarif_results(entries)),
        "properties": {name: msgspec.to_builtins(getattr(result, name)) for name in fields},
    }
    return json_text(
        {"properties": {"marker": MARKER}, "$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}
    )


def _sarif_rules(result: Result) -> list[dict[str, Any]]:
    rules = [(name, summary, _RULE_HELP) for name, summary in _RULES.items()]
    if result.completion:
        from coordinator.findings import KINDS

        rules += [(kind.name, kind.summary, _KIND_HELP) for kind in KINDS]
    return [
        {
            "id": name,
            "shortDescription": {"text": summary},
            "fullDescription": {"text": summary},
            "help": {"text": f"{summary} {advice}"},
        }
        for name, summary, advice in rules
    ]


def _code_at(place: Place, snapshot: Snapshot | None) -> str:
    try:
        return lines_of(snapshot, place.path)[place.line - 1] if snapshot else ""
    except (Unreadable, IndexError):
        return ""


def _sarif_results(entries: list[_Entry]) -> Iterator[dict[str, Any]]:
    seen: Counter[str] = Counter()
    for rule, place, message, level, code in entries:
        end = len(code.encode("utf-16-le", "replace")) // 2 + 1  # SARIF counts UTF-16 code units
        region = {"startLine": place.line, "startColumn": 1, "endLine": place.line, "endColumn": end}
        file = {"uri": quote(place.path, errors="replace"), "uriBaseId": "%SRCROOT%"}
        location: dict[str, Any] = {"physicalLocation": {"artifactLocation": file, "region": region}}
        if place.name:
            location["logicalLocations"] = [{"fullyQualifiedName": place.name}]
        # No line number is part of it, so that an alert stays the same one when its line moves.
        identity = hashlib.sha256(ascii((rule, place.path, code.strip())).encode()).hexdigest()[:16]
        seen[identity] += 1
        yield {
            "ruleId": rule,
            "level": level,
            "message": _message(message),
            "locations": [location],
            "partialFingerprints": {"primaryLocationLineHash": f"{identity}:{seen[identity]}"},
        }


def _message(text: str) -> dict[str, str]:
    """Even in plain text, SARIF reads square brackets as a link and braces as a placeholder."""
    escaped = re.sub(r"[\\\[\]]", r"\\\g<0>", clip(text, _MAX_MESSAGE))
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", escaped)}
