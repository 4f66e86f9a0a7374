"""A backlog in each output form."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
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
_COLUMNS = "issue title domain path line name confidence owners duplicates url error status fixed_by"
_BYTE_ORDER_MARK = "\ufeff"  # without it, Excel reads UTF-8 in the system's old code page
_STATUSES = {
    "likely": "with a likely place",
    "guess": "with only a guess",
    "fixed": "that a commit says it fixes",
    "unplaced": "without a place",
}


def render_backlog(
    backlog: Backlog, format: Literal["text", "json", "csv", "markdown", "html"], snapshot: Snapshot
) -> str:
    if format == "json":
        return json_text(backlog)
    backlog = structs.replace(backlog, issues=list(map(_as_shown, backlog.issues)))
    match format:
        case "text":
            return "".join(f"{inert(line)}\n" for line in _text(backlog))
        case "csv":
            return _csv(backlog)
        case "markdown":
            return "".join(f"{line}\n" for line in _markdown(backlog, Links(snapshot)))
        case "html":
            return _page(backlog, snapshot)


def _as_shown(row: Row) -> Row:
    """Return the row without its place and owners, if the match is weak or the issue is already fixed."""
    if row.weak or row.fixed_by:
        return structs.replace(row, domain="", place=None, confidence=None, owners=[])
    return row


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def _views(backlog: Backlog) -> dict[str, str]:
    """Return a label, with its count, for each status that occurs and for the pairs."""
    counts = Counter(row.status for row in backlog.issues)
    views = {status: f"{counts[status]:,} {label}" for status, label in _STATUSES.items() if counts[status]}
    if backlog.pairs:
        views["pairs"] = f"{_counted(len(backlog.pairs), 'pair')} of possible duplicates"
    return views


def _heading(backlog: Backlog) -> str:
    return f"{_counted(len(backlog.issues), 'issue')}: {', '.join(_views(backlog).values())}"


def _summaries(backlog: Backlog) -> list[tuple[str, list[Count]]]:
    both = ("Domains with the most issues", backlog.domains), ("Files with the most issues", backlog.files)
    return [(heading, counts) for heading, counts in both if counts]


def _pairs(backlog: Backlog) -> list[tuple[Row, Row]]:
    rows = {row.issue: row for row in backlog.issues}
    return [(rows[one], rows[other]) for one, other in backlog.pairs]


def _no_place(row: Row) -> str:
    if fix := row.fixed_by:
        return f"commit {fix.id[:7]} of {fix.date} says that it fixes this: {fix.subject}"
    return f"not read: {row.error}" if row.error else "nothing matched well"


def _page(backlog: Backlog, snapshot: Snapshot) -> str:
    from wherefix.render.page.templates import fill

    return fill(
        __package__,
        "page",
        backlog=backlog,
        project=snapshot.repository.root.name,
        total=_counted(len(backlog.issues), "issue"),
        views=_views(backlog),
        summaries=_summaries(backlog),
        owners=[owner for row in backlog.issues for owner in row.owners],
        rows={row.issue: row for row in backlog.issues},
        positions={row.issue: position for position, row in enumerate(backlog.issues)},
        links=Links(snapshot),
        wording=wording,
        no_place=_no_place,
        inert=inert,
    )


def _text(backlog: Backlog) -> Iterator[str]:
    """The summary comes last, where the terminal stops."""

    def named(row: Row) -> str:
        return f"{row.issue}  {shortened(row.title, _TITLE_WIDTH)}".rstrip()

    yield f"{MARKER} Triage"
    for row in backlog.issues:
        yield named(row)
        if row.place is None or row.confidence is None:
            yield f"        {_no_place(row)}"
            continue
        chance, hedge = wording.percent(row.confidence), "a guess: " if row.guess else ""
        yield f"  {chance:>4}  {hedge}{wording.where(row.place)}  {wording.what(row.place)}".rstrip()
        facts = (("domain", [row.domain]), ("owners", row.shown_owners()))
        yield "        " + "; ".join(f"{label}: {', '.join(names)}" for label, names in facts if names)
    if backlog.pairs:
        yield from ("", "Possible duplicates")
    for one, other in _pairs(backlog):
        yield from (f"  - {named(one)}", f"    {named(other)}")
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
        state = row.status, row.fixed_by.id if row.fixed_by else ""
        writer.writerow([text(cell) if isinstance(cell, str) else cell for cell in (*cells, *state)])
    return _BYTE_ORDER_MARK + out.getvalue()


def _markdown(backlog: Backlog, links: Links) -> Iterator[str]:
    """Issues are not linked, since the host would then note this text in each."""

    def spans(*names: str) -> str:
        return ", ".join(code_span(clip(name, _TITLE_WIDTH)) for name in names if name)

    yield f"<!-- {MARKER} -->"
    yield f"### Triage: {_heading(backlog)}"
    for heading, counts in _summaries(backlog):
        yield from ("", f"#### {heading}", "", *(f"- {path_span(c.name)}: {c.issues}" for c in counts))
    if backlog.pairs:
        yield from ("", "#### Possible duplicates", "", "| Issue | Is like |", "|---|---|")
    for pair in _pairs(backlog):
        yield _table_row(f"{spans(row.issue)} {prose(row.title)}" for row in pair)
    yield from (
        "",
        "#### Issues",
        "",
        "| Issue | Title | Place | Chance | Domain | Owners |",
        "|---" * 6 + "|",
    )
    for row in backlog.issues:
        place = prose(_no_place(row))
        if row.place:
            place = linked(path_span(wording.where(row.place)), links.place(row.place))
            place = f"{'A guess: ' if row.guess else ''}{place} {spans(row.place.name)}"
        chance = "" if row.confidence is None else wording.percent(row.confidence).replace("<", "&lt;")
        yield _table_row(
            [spans(row.issue), prose(row.title), place, chance, spans(row.domain), spans(*row.shown_owners())]
        )


def _table_row(cells: Iterable[str]) -> str:
    """A bar ends a cell even inside a code span, and a backslash before it would undo its escape."""
    escaped = (re.sub(r"(\\?)\|", lambda bar: "\\ \\|" if bar[1] else "\\|", cell) for cell in cells)
    return f"| {' | '.join(escaped)} |"
