"""A backlog in each output form."""

import csv
import io
import re
from collections.abc import Iterator
from typing import Literal

from msgspec import structs

from domain_workers.index.reports import MARKER
from io_bounded.snapshot.repository import Snapshot
from wherefix.backlog.table import Backlog, Count, Row
from wherefix.render import wording
from wherefix.render.hosts import Links
from wherefix.render.markup import code_span, linked, path_span, prose
from wherefix.render.text import clip, inert, json_text, shortened

_TITLE_WIDTH = 90  # beside its key, it fits a terminal
_MAX_CELL = 2000  # characters; a title may be a whole pasted log
_FORMULA = re.compile(
    r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]"
)  # with the full-width signs, which Excel takes too
_COLUMNS = "issue title domain path line name confidence owners duplicates url error"


def render_backlog(
    backlog: Backlog, format: Literal["text", "json", "csv", "markdown", "html"], snapshot: Snapshot
) -> str:
    if format != "json":
        rows = [Row(row.issue, row.title, row.url) if row.weak else row for row in backlog.issues]
        backlog = structs.replace(backlog, issues=rows)
    match format:
        case "text":
            return "".join(f"{inert(line)}\n" for line in _text(backlog))
        case "json":
            return json_text(backlog)
        case "csv":
            return _csv(backlog)
        case "markdown":
            return "".join(f"{line}\n" for line in _markdown(backlog, Links(snapshot)))
        case "html":
            from wherefix.render.page.templates import fill

            return fill(
                __package__,
                "page",
                backlog=backlog,
                project=snapshot.repository.root.name,
                heading=_heading(backlog),
                summaries=_summaries(backlog),
                links=Links(snapshot),
                wording=wording,
                no_place=_no_place,
                anchors={row.issue: f"issue-{number}" for number, row in enumerate(backlog.issues, 1)},
            )


def _heading(backlog: Backlog) -> str:
    count, failed = len(backlog.issues), sum(bool(row.error) for row in backlog.issues)
    alike = sum(bool(row.duplicates) for row in backlog.issues)
    notes = [f"{alike:,} with likely duplicates"] * bool(alike) + [f"{failed:,} not read"] * bool(failed)
    return ", ".join([f"{count:,} issue{'s' * (count > 1)}", *notes])


def _summaries(backlog: Backlog) -> list[tuple[str, list[Count]]]:
    both = ("Domains with the most issues", backlog.domains), ("Files with the most issues", backlog.files)
    return [(heading, counts) for heading, counts in both if counts]


def _no_place(row: Row) -> str:
    return f"not read: {row.error}" if row.error else "nothing matched well"


def _text(backlog: Backlog) -> Iterator[str]:
    """The summary comes last, where the terminal stops."""
    yield f"{MARKER} Triage"
    for row in backlog.issues:
        yield f"{row.issue}  {shortened(row.title, _TITLE_WIDTH)}".rstrip()
        if row.place is None or row.confidence is None:
            yield f"        {_no_place(row)}"
            continue
        sure = wording.percent(row.confidence)
        yield f"  {sure:>4}  {wording.where(row.place)}  {wording.what(row.place)}".rstrip()
        facts = (("domain", [row.domain]), ("owners", row.shown_owners()), ("like", row.duplicates))
        yield "        " + "; ".join(f"{label}: {', '.join(names)}" for label, names in facts if names)
    yield from ("", _heading(backlog))
    for heading, counts in _summaries(backlog):
        yield from ("", heading, *(f"{count.issues:>6}  {count.name}" for count in counts))


def _csv(backlog: Backlog) -> str:
    def text(cell: str) -> str:
        return "'" * bool(_FORMULA.match(cell)) + clip(cell, _MAX_CELL)

    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(_COLUMNS.split())
    for row in backlog.issues:
        place = (row.place.path, row.place.line, row.place.name) if row.place else ("", "", "")
        lists = ", ".join(row.shown_owners()), ", ".join(row.duplicates)
        confidence = "" if row.confidence is None else row.confidence
        cells = (row.issue, row.title, row.domain, *place, confidence, *lists, row.url, row.error)
        writer.writerow([text(cell) if isinstance(cell, str) else cell for cell in cells])
    return out.getvalue()


def _markdown(backlog: Backlog, links: Links) -> Iterator[str]:
    """Issues are not linked, since the host would then note this text in each."""

    def spans(*names: str) -> str:
        return ", ".join(code_span(clip(name, _TITLE_WIDTH)) for name in names if name)

    yield f"<!-- {MARKER} -->"
    yield f"### Triage: {_heading(backlog)}"
    for heading, counts in _summaries(backlog):
        yield from ("", f"#### {heading}", "", *(f"- {path_span(c.name)}: {c.issues}" for c in counts))
    yield from ("", "| Issue | Title | Domain | First place | Sure | Owners | Like |", "|---" * 7 + "|")
    for row in backlog.issues:
        place = prose(_no_place(row))
        if row.place:
            place = linked(path_span(wording.where(row.place)), links.place(row.place))
            place += f" {spans(row.place.name)}"
        sure = "" if row.confidence is None else wording.percent(row.confidence).replace("<", "&lt;")
        cells = spans(row.issue), prose(row.title), spans(row.domain), place, sure, spans(*row.shown_owners())
        # A bar ends a cell even inside a code span, and a backslash before it would undo its escape.
        escaped = (
            re.sub(r"(\\?)\|", lambda bar: "\\ \\|" if bar[1] else "\\|", c)
            for c in (*cells, spans(*row.duplicates))
        )
        yield f"| {' | '.join(escaped)} |"
