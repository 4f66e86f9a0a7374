"""The records in a tracker's export, which is JSON in any usual framing, or CSV."""

import csv
import io
import json
import re
from collections.abc import Iterator
from itertools import islice, product

from coordinator.issue.forms.fields import Record
from domain_workers.text.tokens import loosely
from io_bounded.errors import WherefixError

CURE = "give what `gh issue list --json number,title,body` writes, JSON Lines, CSV, or a folder of issues"

# Skipped between records, so that an array, lines and pages of arrays read alike, even in a fence.
_BETWEEN = re.compile(r"(?:[\s,\[\]\ufeff\x1a\x1e]++|(?://|```).*+)*+")
_OPENING = re.compile(rf"{_BETWEEN.pattern}(?:\{{|$)")
_ENVELOPES = ("issues", "items", "bugs", "value", "nodes", "edges", "node", "content")
_FIRST_WINDOW = 1 << 13  # characters, which hold most records
_LONGEST_TOKEN = 16  # characters of a literal or an escape, which a window's end may cut
_decode = json.JSONDecoder(strict=False).raw_decode

_HEADING_LINES = 8  # a title or some notes may stand above a table
# For each field of a record, the headings that trackers give its column, the best first.
_COLUMNS = {
    "title": ("title", "summary", "subject"),
    "body": ("body", "description", "reprosteps"),
    "number": ("number", "iid", "issuekey", "key", "#", "issueid", "bugid", "id"),
    "url": ("htmlurl", "weburl", "url"),
    "comments": ("comment", "comments"),
}


def records_in(text: str, name: str) -> Iterator[object]:
    """Yield each record, or an error in the place of one that is damaged."""
    if _OPENING.match(text):
        return _json_records(text)
    if (table := _csv_records(text, name)) is not None:
        return table
    if re.search(r'(?m)^\{ ?"', text):  # the first record is damaged, or some other text precedes it
        return _json_records(text)
    raise WherefixError(f"{name!r} is not JSON, nor CSV with a column of titles: {CURE}")


def _json_records(text: str) -> Iterator[object]:
    """Yield the records of a JSON export, and an error in place of each damaged one.

    After damage, reading goes on at the next record that starts a line.
    """
    start, line, counted = 0, 1, 0
    while (gap := _BETWEEN.match(text, start)) and (start := gap.end()) < len(text):
        try:
            value, start = _value_at(text, start)
            yield from list(_unwrapped(value))
        except (ValueError, RecursionError):
            line, counted = line + text.count("\n", counted, start), start
            yield WherefixError(f"the JSON that starts in line {line} is damaged or cut short")
            margin = text[text.rfind("\n", 0, start) + 1 : start]
            depth = len(margin) if margin.isspace() else 1
            following = re.compile(rf"\n[ \t]{{0,{depth}}}(?=\{{)").search(text, start)
            start = following.end() if following else len(text)


def _value_at(text: str, start: int) -> tuple[object, int]:
    """Return a value and its end.

    The decoder gets only a window of the text, because each of its errors counts all the lines before it.
    """
    size = _FIRST_WINDOW
    while True:
        try:
            value, length = _decode(text[start : start + size])
        except json.JSONDecodeError as error:
            ran_out = error.pos > size - _LONGEST_TOKEN or error.msg.startswith("Unterminated")
            if not ran_out or start + size >= len(text):
                raise
            size *= 4
        else:
            return value, start + length


def _unwrapped(value: object) -> Iterator[object]:
    """Yield the issues inside a reply, a GraphQL connection or a project's item."""
    if isinstance(value, list):
        for item in value:
            yield from _unwrapped(item)
    elif isinstance(value, dict) and isinstance(errors := value.get("errors"), list) and errors:
        message = errors[0].get("message") if isinstance(errors[0], dict) else errors[0]
        yield WherefixError(f"the tracker's reply holds an error: {message}")
        yield from _unwrapped(value.get("data") or [])
    elif isinstance(value, dict) and (inner := _contents(value)):
        yield from _unwrapped(inner)
    else:
        yield value


def _contents(record: Record) -> list[object]:
    """Return what an envelope holds, or nothing if the record is an issue itself."""
    if isinstance(content := record.get("content"), dict) and "title" in content:
        return [{"id": record.get("id")} | content]  # a project's draft has no number of its own
    if record.keys() & {"title", "summary", "subject", "fields", "number", "iid"}:
        return []
    for key in _ENVELOPES:
        if isinstance(record.get(key), list | dict):
            return [record[key]]
    # The user names the levels of a GraphQL reply, so any object may lead on to a list of issues.
    return [field for field in record.values() if isinstance(field, dict) and _contents(field)]


def _csv_records(text: str, name: str) -> Iterator[object] | None:
    """Return None if no line near the top heads a table of issues."""
    lines = io.StringIO(text.rstrip().removesuffix("\n```"))  # a pasted table may stand in a fence
    for number, line in enumerate(islice(lines, _HEADING_LINES), 1):
        for delimiter in ",;\t":
            headings = [loosely("".join(cell.split())).strip('"') for cell in line.split(delimiter)]
            columns = _columns_of(headings)
            if "title" in columns and len(columns) > 1:
                csv.field_size_limit(max(len(text), csv.field_size_limit()))
                rows = csv.reader([line, *lines], delimiter=delimiter, strict=True, skipinitialspace=True)
                try:
                    return _table_records(list(rows))
                except csv.Error as error:
                    where = f"line {number + rows.line_num - 1}"
                    raise WherefixError(
                        f"{name!r} is damaged in {where} ({error}): export it again"
                    ) from error
    return None


def _columns_of(headings: list[str]) -> dict[str, str]:
    """Map each field that the table has to its heading."""
    columns: dict[str, str] = {}
    for field, names in _COLUMNS.items():
        for known, heading in product(names, headings):
            if known == heading:
                columns.setdefault(field, heading)
    return columns


def _table_records(table: list[list[str]]) -> Iterator[object]:
    first, *rows = table
    headings = [loosely("".join(cell.split())) for cell in first]
    columns = _columns_of(headings)
    for row in rows:
        if row == first or not any(cell.strip() for cell in row):
            continue
        if any(cell.strip() for cell in row[len(headings) :]):
            yield WherefixError("its row has more cells than the table has headings: quote its text")
            continue
        cells = list(zip(headings, map(str.strip, row), strict=False))
        found = {
            field: [cell for name, cell in cells if name == heading] for field, heading in columns.items()
        }
        comments = [{"body": cell} for cell in found.pop("comments", [])]  # Jira has a column for each
        yield {field: "\n".join(values) for field, values in found.items()} | {"comments": comments}
