"""A comment fit to post on the issue. It mentions nobody."""

from collections.abc import Iterator

from coordinator.result import Change, PastCommit, Place, Result
from domain_workers.index.reports import END_MARKER, MARKER
from wherefix.render import wording
from wherefix.render.hosts import Links
from wherefix.render.markup import code_span, linked, path_span, prose, quoting
from wherefix.render.text import clip

MAX_CHARACTERS = 65_000  # GitHub refuses a comment of more than 65,536
_SUSPECTS = 3  # so that the comment stays short
_BLOCK = 20  # findings
_CODE_WIDTH = 300  # of a name or a line of code; a longer one is data
_CUT = "_Cut to fit in a comment. `--format json` gives the whole result._"
_OPENING, _CLOSING = f"<!-- {MARKER} -->\n", f"\n\n<!-- {END_MARKER} -->\n"


def markdown(result: Result, links: Links) -> str:
    """Lists, not tables: a table cell cannot hold every code span."""

    def other(change: Change) -> str:
        return _item(_place(wording.place_in(result, change), links), wording.reason_beside(result, change))

    heading = "Check" if result.completion else "Where to fix"
    blocks = [f"### {heading}: {prose(result.title)}" if result.title else f"### {heading}"]
    blocks += _verdict(result, links)
    blocks += _findings(result, links)
    blocks += _section(wording.change_set_heading(result), list(map(other, wording.followers(result))))
    blocks += _section(wording.GUESSES_HEADING, list(map(other, wording.guesses(result))))
    blocks += _section("Warnings", [f"- Warning: {prose(warning)}" for warning in result.warnings])

    more = _section("Tests to update", list(map(other, result.tests_to_update)))
    if log := result.changelog:
        more += _section("Changelog", [_item(linked(path_span(log.path), links.file(log.path)), log.reason)])
    suspects, similar = result.suspect_commits[:_SUSPECTS], wording.similar_fixes(result, _SUSPECTS)
    more += _section(prose(wording.suspects_heading(result)), [_commit(one, links) for one in suspects])
    more += _section("Similar fixes", [_commit(one, links) for one in similar])
    for label, names in wording.owner_groups(result):
        more.append(f"**{label}:** {', '.join(code_span(clip(name, _CODE_WIDTH)) for name in names)}")
    if result.history_note:
        more.append(f"Note: {prose(result.history_note)}")
    if more:
        blocks.append(
            "\n\n".join(["<details><summary>Tests, commits and owners</summary>", *more, "</details>"])
        )
    return _comment(blocks)


def _verdict(result: Result, links: Links) -> Iterator[str]:
    if (verdict := wording.shown_verdict(result)) is None:
        yield f"**{wording.without_place(result)}**" if result.completion else wording.without_place(result)
        return
    summary = wording.summary_at(result, verdict.place)
    place = _place(verdict.place, links, "add to " if summary.is_addition else "")
    notes = " ".join(map(prose, filter(None, [verdict.advice, verdict.note])))
    yield f"**Open {place}.** {wording.how_sure(result)}. {notes}".strip()
    if summary.reasons:
        yield "\n".join(f"- {quoting(reason)}" for reason in summary.reasons)
    # Each line opens with its number, so none can close the fence.
    lines = []
    for passage in summary.passages:
        for line, text in enumerate(passage.lines, passage.line):
            lines.append(f"{line:>5} {'>' if line == verdict.place.line else '|'} {clip(text, _CODE_WIDTH)}")
        lines[-1] += passage.reason and f"  <- {clip(passage.reason, _CODE_WIDTH)}"
    if lines:
        yield "\n".join(["```", *lines, "```"])


def _findings(result: Result, links: Links) -> list[str]:
    """Return their list in several blocks, so that a long one loses only its end."""
    items = []
    for finding in result.findings:
        place = wording.at_line(finding)
        where = linked(path_span(wording.where(place)), links.finding(result, place))
        items.append(f"- {where}: **{finding.level}**: {prose(finding.message)} {code_span(finding.kind)}")
    return ["\n".join(items[first : first + _BLOCK]) for first in range(0, len(items), _BLOCK)]


def _comment(blocks: list[str]) -> str:
    """Whole blocks only are left out: a cut inside a code span would release its text."""
    kept, room = [], MAX_CHARACTERS - len(_OPENING + _CUT + _CLOSING)
    for block in blocks:
        if len(block) + 2 <= room:
            kept.append(block)
            room -= len(block) + 2
    return _OPENING + "\n\n".join(kept + [_CUT] * (len(kept) < len(blocks))) + _CLOSING


def _section(heading: str, items: list[str]) -> list[str]:
    return ["\n".join([f"#### {heading}", "", *items])] if items else []


def _item(subject: str, reason: str) -> str:
    return f"- {subject}: {quoting(reason)}" if reason else f"- {subject}"


def _place(place: Place, links: Links, verb: str = "") -> str:
    name = verb + code_span(clip(place.name, _CODE_WIDTH)) if place.name else wording.what(place)
    return ", ".join(filter(None, [linked(path_span(wording.where(place)), links.place(place)), name]))


def _commit(commit: PastCommit, links: Links) -> str:
    """A pull request is not linked, since the host would then note this comment in it."""
    subject = code_span(clip(wording.commit_line(commit), _CODE_WIDTH))
    return _item(
        f"{linked(code_span(wording.short_id(commit)), links.commit(commit.id))} {subject}", commit.reason
    )
