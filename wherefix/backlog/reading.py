"""A backlog's issues, from JSON in any usual framing or from a folder. A bad one has its own error."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from coordinator.issue import MAX_ISSUE_BYTES, decode_issue
from coordinator.issue.forms.records import from_json
from io_bounded.decoding import decode_text
from io_bounded.errors import WherefixError

MAX_BYTES, MAX_ISSUES = 256 << 20, 20_000  # an hour's work, and far more than a page can show
_KEYS = ("number", "iid", "key", "instance_id", "id")
_ADDRESSES = ("html_url", "web_url", "url")
_LISTS = ("issues", "items", "bugs", "value", "nodes")
# Skipped between records, so that an array, lines and pages of arrays read alike, even in a fence.
_BETWEEN = re.compile(r"(?:[\s,\[\]\ufeff\x1a\x1e]++|(?://|```).*+)*+")
_CURE = "give what `gh issue list --json number,title,body` writes, JSON Lines, or a folder of issues"
_decode = json.JSONDecoder(strict=False).raw_decode


class Issue(NamedTuple):
    key: str  # its number in the tracker, its file's name, or its place in the backlog
    text: str
    address: str = ""
    error: str = ""


def issues_in_folder(folder: Path) -> list[Issue]:
    """Each file is an issue in any form that `locate` reads. Hidden files are not."""
    names = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    shown = (name.as_posix() for name in names if not any(part.startswith(".") for part in name.parts))
    ordered = sorted(shown, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))
    _check_count(len(ordered), str(folder))
    return [_from_file(folder, name) for name in ordered]


def _from_file(folder: Path, name: str) -> Issue:
    try:
        with (folder / name).open("rb") as file:
            return Issue(name, decode_issue(file.read(MAX_ISSUE_BYTES + 1)))
    except OSError as error:
        return Issue(name, "", error=f"cannot read it ({error.strerror})")
    except WherefixError as error:
        return Issue(name, "", error=str(error))


def issues_in_json(content: bytes, name: str) -> list[Issue]:
    if len(content) > MAX_BYTES:
        raise WherefixError(f"{name!r} is larger than {MAX_BYTES >> 20} MiB: divide it")
    text = re.sub(r"\r\n?", "\n", decode_text(content))
    if not re.match(rf"{_BETWEEN.pattern}(?:\{{|$)", text) and not re.search(r'(?m)^\{ ?"', text):
        raise WherefixError(f"{name!r} is not JSON: {_CURE}")
    issues: dict[str, Issue] = {}
    for place, record in enumerate(_records(text), 1):
        issue = _issue(record, place)
        key = issue.key if issue.key not in issues else f"{issue.key} (item {place})"
        issues[key] = issue._replace(key=key)
        _check_count(len(issues), name)
    _check_count(len(issues), name)
    return list(issues.values())


def _check_count(count: int, name: str) -> None:
    if not count:
        raise WherefixError(f"{name!r} holds no issue: {_CURE}")
    if count > MAX_ISSUES:
        raise WherefixError(f"{name!r} holds more than {MAX_ISSUES:,} issues: divide it")


def _records(text: str) -> Iterator[object]:
    """Where the JSON is damaged, the error, and then the records from the next that starts a line."""
    start = 0
    while (gap := _BETWEEN.match(text, start)) and (start := gap.end()) < len(text):
        try:
            value, start = _decode(text, start)
        except (ValueError, RecursionError):
            line = text.count("\n", 0, start) + 1
            yield WherefixError(f"the JSON that starts in line {line} is damaged or cut short")
            margin = text[text.rfind("\n", 0, start) + 1 : start]
            depth = len(margin) if margin.isspace() else 1
            following = re.compile(rf"\n[ \t]{{0,{depth}}}(?=\{{)").search(text, start)
            start = following.end() if following else len(text)
        else:
            is_envelope = isinstance(value, dict) and "title" not in value
            lists = [value[key] for key in _LISTS if is_envelope and isinstance(value.get(key), list)]
            yield from lists[0] if lists else [value]


def _issue(record: object, place: int) -> Issue:
    unnamed = f"item {place}"
    if not isinstance(record, dict):
        cause = str(record) if isinstance(record, WherefixError) else "it is no JSON object"
        return Issue(unnamed, "", error=cause)
    # A data frame writes whole numbers as 12.0.
    keys = (
        str(record[name]).removesuffix(".0") for name in _KEYS if type(record.get(name)) in (str, int, float)
    )
    key = next(keys, "") or unnamed
    key = f"#{key}" if key.isdecimal() else key[:200]
    addresses = (record.get(name) for name in _ADDRESSES)
    address = next((one for one in addresses if re.fullmatch(r"https://[\w.:-]+/[\w./%~-]*", str(one))), "")
    try:
        text = json.dumps(record, ensure_ascii=False)
        if from_json(text) == text:
            return Issue(
                key, "", error="it has no title or body: export them with `--json number,title,body`"
            )
    except (WherefixError, RecursionError) as error:
        return Issue(key, "", error=str(error))
    return Issue(key, text, str(address))
