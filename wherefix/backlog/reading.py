"""A backlog's issues, from a tracker's export or from a folder. A bad one has its own error."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from coordinator.issue import MAX_ISSUE_BYTES, decode_issue
from coordinator.issue.forms.fields import Record, first_text, record_of
from coordinator.issue.forms.records import BODY_KEYS, TITLE_KEYS, from_json
from io_bounded.credentials.masking import masked_text
from io_bounded.decoding import decode_text
from io_bounded.errors import WherefixError
from wherefix.backlog.exports import CURE, records_in

MAX_BYTES, MAX_ISSUES = 256 << 20, 20_000  # an hour's work, and far more than a page can show
_KEYS = ("number", "iid", "key", "instanceid", "id")
_ADDRESSES = ("htmlurl", "weburl", "url")
_ADDRESS = r"https://[\w.:-]+/[\w./%~-]*"
_PULL_REQUEST_ADDRESS = r"/(?:pulls?|merge_requests)/\d+$"


class Issue(NamedTuple):
    key: str  # its number in the tracker, its file's name, or its place in the backlog
    text: str
    address: str = ""
    error: str = ""
    title: str = ""  # as the tracker has it; empty for plain text
    reference: str = ""  # how a commit would name it: "#12" or "SHOP-12"
    opened: float = 0.0  # in seconds since 1970, where the export says so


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
            text = decode_issue(file.read(MAX_ISSUE_BYTES + 1))
    except OSError as error:
        return Issue(name, "", error=f"cannot read it ({error.strerror})")
    except WherefixError as error:
        return Issue(name, "", error=str(error))
    try:
        return _described(record_of(json.loads(text)))._replace(key=name, text=text)
    except (ValueError, RecursionError):
        return Issue(name, text)


def issues_in_export(content: bytes, name: str, note: Callable[[str], None]) -> list[Issue]:
    """Return the issues in a tracker's export.

    `note` is told of what the export lacks, and of what is left out.
    """
    if len(content) > MAX_BYTES:
        raise WherefixError(f"{name!r} is larger than {MAX_BYTES >> 20} MiB: divide it")
    issues: dict[str, Issue] = {}
    pull_requests, damaged, has_bodies = 0, 0, False
    for place, record in enumerate(records_in(re.sub(r"\r\n?", "\n", decode_text(content)), name), 1):
        fields = _fields_of(record)
        if _is_pull_request(fields):
            pull_requests += 1
            continue
        damaged += isinstance(record, WherefixError)
        has_bodies = has_bodies or any(key in fields for key in BODY_KEYS)
        issue = _issue(record, f"item {place}")
        key = issue.key if issue.key not in issues else f"{issue.key} (item {place})"
        issues[key] = issue._replace(key=key)
        _check_count(len(issues), name)
    if pull_requests:
        note(f"left out {pull_requests:,} pull request{'s' if pull_requests > 1 else ''}")
    _check_count(len(issues), name)
    listed = list(issues.values())
    if damaged == len(listed):
        raise WherefixError(f"no issue in {name!r} can be read, since {listed[0].error}: {CURE}")
    if not has_bodies and not all(issue.error for issue in listed):
        note("warning: no issue has a body or a description, so only the titles are searched for")
    return listed


def _check_count(count: int, name: str) -> None:
    if not count:
        raise WherefixError(f"{name!r} holds no issue: {CURE}")
    if count > MAX_ISSUES:
        raise WherefixError(f"{name!r} holds more than {MAX_ISSUES:,} issues: divide it")


def _fields_of(record: object) -> Record:
    """Return a record's fields, with those that Jira and Azure DevOps nest under `fields`."""
    outer = record_of(record)
    return record_of(outer.get("fields")) | outer


def _is_pull_request(fields: Record) -> bool:
    """Tell whether a record is a pull request, which GitHub's API and projects list among the issues."""
    return (
        bool(fields.get("pullrequest") or fields.get("ispullrequest"))
        or "PullRequest" in (fields.get("type"), fields.get("typename"))
        or bool(re.search(_PULL_REQUEST_ADDRESS, first_text(fields, *_ADDRESSES)))
    )


def _issue(record: object, unnamed: str) -> Issue:
    if not isinstance(record, dict):
        cause = str(record) if isinstance(record, WherefixError) else "it is no JSON object"
        return Issue(unnamed, "", error=cause)
    issue = _described(record)
    issue = issue._replace(key=issue.key or unnamed)
    try:
        text = json.dumps(record, ensure_ascii=False)
        if from_json(text) == text:
            return issue._replace(
                error="it has no title or body: export them with `--json number,title,body`"
            )
    except (WherefixError, RecursionError) as error:
        return issue._replace(error=str(error))
    return issue._replace(text=text)


def _described(record: Record) -> Issue:
    """Return all that a record says of an issue, but for its text."""
    fields = _fields_of(record)
    keys = (str(fields[name]).strip() for name in _KEYS if type(fields.get(name)) in (str, int, float))
    key = next(filter(None, keys), "").removesuffix(".0")[:200]  # a data frame writes 12 as 12.0
    key = f"#{key}" if key.isdecimal() else key
    addresses = (str(fields.get(name)) for name in _ADDRESSES)
    opened = 0.0
    with suppress(ValueError, OverflowError):
        opened = datetime.fromisoformat(first_text(fields, "createdat", "created")).timestamp()
    return Issue(
        key,
        "",
        next((address for address in addresses if re.fullmatch(_ADDRESS, address)), ""),
        title=masked_text(first_text(fields, *TITLE_KEYS)).strip(),
        reference=key,
        opened=opened,
    )
