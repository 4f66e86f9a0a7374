"""Tells from its content whether a file is a saved list of issues, or an answer of wherefix.

Such a file repeats the words of the issues, so it would outrank the code that they are about.
"""

import json
import re

SAVED_ISSUES, SAVED_ANSWER = "saved issues", "saved output of wherefix"

# An answer carries the marker in its first lines. The forms that people paste also close with the end marker.
MARKER, END_MARKER = "[wherefix]", "[/wherefix]"

_HEAD_BYTES = 2000
# A manual may quote an answer further down, and a bracket after the marker makes it a Markdown link.
_MARKED = rb"(?:.*\n){0,2}?.*%b(?![(\[])" % re.escape(MARKER).encode()
# Two formats have no marker: predictions are laid out as other tools' are, and CSV has no place for one.
_PREDICTION = rb'\{"instance_id": "[^"\n]*+", "found_files":'
_HEADING_LINES = 6  # a title or some notes may stand above a table
_BACKLOG_COLUMNS = {b"issue", b"domain", b"path", b"confidence", b"duplicates"}
_EXPORT_COLUMNS = ({b"summary", b"issue key"}, {b"title", b"issue id"}, {b"number", b"title", b"body"})
# A list, or a reply that wraps one, up to the first record.
_FIRST_RECORD = rb'(?:[\s\[]|```json|//.*+)*+(?:\{[^\[]{0,500}?"(?:issues|items|nodes)":\s*+\[\s*+)?(?=\{)'
_TRACKER_KEYS = {"body", "labels", "comments", "assignees"}


def report_kind(content: bytes) -> str:
    """Return the reason to skip a file that is no code, or "" if it is no such report."""
    head = content[:_HEAD_BYTES]
    if re.match(_MARKED, head) or re.match(_PREDICTION, head) or _has_columns(head, _BACKLOG_COLUMNS):
        return SAVED_ANSWER
    is_export = _opens_with_issue(content) or _has_columns(head, *_EXPORT_COLUMNS)
    return SAVED_ISSUES if is_export else ""


def _has_columns(head: bytes, *wanted: set[bytes]) -> bool:
    """Tell whether a table's heading has one of these sets of columns, however a spreadsheet saved it."""
    for line in head.lower().split(b"\n")[:_HEADING_LINES]:
        columns = {cell.strip(b' "') for cell in re.split(rb"[,;\t]", line)}
        if any(names <= columns for names in wanted):
            return True
    return False


def _opens_with_issue(content: bytes) -> bool:
    start = re.match(_FIRST_RECORD, content)
    if start is None or not re.search(rb'"(?:title|summary|problem_statement)": ?"', content):
        return False
    try:
        record, _ = json.JSONDecoder(strict=False).raw_decode(content[start.end() :].decode(errors="replace"))
    except (ValueError, RecursionError):
        return False
    return _is_issue(record)


def _is_issue(record: dict[str, object]) -> bool:
    """A title and a text alone are no sign: a project's own data has those too."""
    if isinstance(fields := record.get("fields"), dict):  # Jira's
        return "key" in record and "summary" in fields
    if not isinstance(record.get("title"), str):
        return {"instance_id", "problem_statement"} <= record.keys()
    if any(re.search(r"/issues/\d+$", str(record.get(key))) for key in ("url", "html_url", "web_url")):
        return True
    if record.keys() == {"title", "body", "comments"}:  # as the manual has `gh issue view` write it
        return True
    return "iid" in record or ("number" in record and not _TRACKER_KEYS.isdisjoint(record))
