"""A comment fit to post on the issue. It mentions nobody."""

from collections.abc import Iterator

from coordinator.result import Change, PastCommit, Place, Result
from domain_workers.index.reports import END_MARKER, MARKER
from wherefix.render import wording
from wherefix.render.hosts import Links
from wherefix.render.markup import code_span, linked, path_span, prose
from wherefix.render.mermaid import mermaid
from wherefix.render.text import clip

MAX_CHARACTERS = 65_000  # GitHub refuses a comment of more than 65,536
_REASONS, _PASSAGES, _SUSPECTS = 3, 3, 3  # so that the comment stays short
_BLOCK = 20  # findings
_CODE_WIDTH = 300  # of a name or a line of code; a longer one is data
_CUT = "_Cut to fit in a comment. `--format json` gives the whole result._"
_OPENING, _CLOSING = f"<!-- {MARKER} -->\n", f"\n\n<!-- {END_MARKER} -->\n"


def markdown(result: Result, links: Links) -> str:
    """Lists, not tables: a table cell cannot hold every code span."""

    def at(place: Place, *reasons: str) -> str:
        return _item(_place(place, links), "; ".join(reasons or wording.reasons_at(result, place)[:2]))

    verdict, followers = wording.shown_verdict(result), wording.followers(result)
    changes = [wording.place_in(result, change.path) for change in followers]
    heading = "Check" if result.completion else "Where to fix"
    blocks = [f"### {heading}: {prose(result.title)}" if result.title else f"### {heading}"]
    blocks += _verdict(result, links)
    blocks += _findings(result, links)
    blocks += _section(
        wording.change_set_heading(result), list(map(at, changes, map(wording.change_reason, followers)))
    )
    if verdict and not verdict.sure:
        rivals = [f"- {_place(place, links)}" if place in changes else at(place) for place in verdict.rivals]
        blocks += [*_section("Also in doubt", rivals), prose(verdict.advice)]
    blocks += _section("Tests to update", [_companion(test, links) for test in result.tests_to_update])
    blocks += _section("Changelog", [_companion(result.changelog, links)] if result.changelog else [])
    suspects = result.suspect_commits[:_SUSPECTS]
    blocks += _section(prose(wording.suspects_heading(result)), [_commit(one, links) for one in suspects])
    blocks += _section(
        "Similar fixes", [_commit(one, links) for one in wording.similar_fixes(result, _SUSPECTS)]
    )
    for label, names in wording.owner_groups(result):
        blocks.append(f"**{label}:** {', '.join(code_span(clip(name, _CODE_WIDTH)) for name in names)}")
    notes = [f"- Warning: {prose(warning)}" for warning in result.warnings]
    blocks += _section(
        "Warnings", notes + [f"- Note: {prose(result.history_note)}"] * bool(result.history_note)
    )
    if result.graph.edges:
        blocks += _folded("From symptom to cause", [f"```mermaid\n{mermaid(result.graph)}```"])
    if verdict:
        others = [at(place) for place in wording.other_places(result) if place not in changes]
        blocks += _folded("Other places", others)
    unused = [_item(f"Channel {code_span(name)}", note) for name, note in wording.idle_channels(result)]
    unused += [_item(f"Skipped {count}", reason) for reason, count in wording.skipped_counts(result)]
    blocks += _folded("Idle channels and skipped files", unused)
    return _comment(blocks)


def _verdict(result: Result, links: Links) -> Iterator[str]:
    if (verdict := wording.shown_verdict(result)) is None:
        yield f"**{wording.without_place(result)}**" if result.completion else wording.without_place(result)
        return
    place = _place(verdict.place, links)
    yield f"**Open {place}.** {wording.how_sure(result)}. {prose(verdict.note)}".strip()
    if reasons := wording.reasons_at(result, verdict.place)[:_REASONS]:
        yield f"Why there: {'; '.join(map(prose, reasons))}."
    # Each line opens with its number, so none can close the fence.
    lines = []
    for passage in wording.passages(wording.entity_at(result, verdict.place), _PASSAGES):
        lines += [f"{n:>5} | {clip(text, _CODE_WIDTH)}" for n, text in enumerate(passage.lines, passage.line)]
        lines[-1] += f"  <- {clip(passage.reason, _CODE_WIDTH)}"
    if lines:
        yield "\n".join(["```", *lines, "```"])


def _findings(result: Result, links: Links) -> list[str]:
    """Return their list in several blocks, so that a long one loses only its end."""
    items = []
    for finding in result.findings:
        place = wording.finding_place(finding)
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


def _folded(summary: str, items: list[str]) -> list[str]:
    lines = [f"<details><summary>{summary}</summary>", "", *items, "", "</details>"]
    return ["\n".join(lines)] if items else []


def _item(subject: str, reason: str) -> str:
    return f"- {subject}: {prose(reason)}" if reason else f"- {subject}"


def _place(place: Place, links: Links) -> str:
    name = code_span(clip(place.name, _CODE_WIDTH)) if place.name else wording.what(place)
    return ", ".join(filter(None, [linked(path_span(wording.where(place)), links.place(place)), name]))


def _companion(change: Change, links: Links) -> str:
    if change.tests:
        return _item(_place(change.tests[0], links), change.reason)
    return _item(linked(path_span(change.path), links.file(change.path)), change.reason)


def _commit(commit: PastCommit, links: Links) -> str:
    """A pull request is not linked, since the host would then note this comment in it."""
    subject = code_span(clip(wording.commit_line(commit), _CODE_WIDTH))
    return _item(
        f"{linked(code_span(wording.short_id(commit)), links.commit(commit.id))} {subject}", commit.reason
    )
