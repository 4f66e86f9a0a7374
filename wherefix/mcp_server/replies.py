"""A reply is inert text within a budget of characters. Its last line says so when something was left out."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from msgspec import structs

from coordinator.browse.entities import Matches
from coordinator.browse.neighbours import Neighbourhood
from coordinator.browse.text import LineGroup, Occurrences
from coordinator.result import Change, EntityCandidate, PastCommit, Result
from domain_workers.graph import links
from domain_workers.graph.edges import Node
from domain_workers.graph.links import Link
from wherefix.render import wording
from wherefix.render.text import ELLIPSIS, clip, inert

DEFAULT_CHARS, MIN_CHARS, MAX_CHARS = 8_000, 500, 40_000  # spares the agent's context
NOTE_CHARS = 120  # kept free for the last line
_DETAIL_CELLS, _REASON_CELLS = 140, 240  # one long line must not use up the budget
_DETAILED = 3  # of the leading entities, files and suspect commits: those that are given in detail
_COMMIT_FILES = 8  # that are named; a commit with more is a sweep, whose files say little
_NO_ENTITY = "for a constant or a field, call search_text"
RELATIVES = {
    links.CALLED_BY: "callers",
    links.CALLS: "callees",
    links.HAS_MEMBER: "members",
    links.MEMBER_OF: "owners",
    links.IMPORTED_BY: "importers",
    links.IMPORTS: "imports",
    links.EXTENDED_BY: "subclasses",
    links.EXTENDS: "base classes",
    links.IMPLEMENTED_BY: "implementers",
    links.IMPLEMENTS: "interfaces",
}


def bounded(lines: Sequence[str], max_chars: int, cure: Callable[[int], str], cut: bool = False) -> str:
    """`cure` is told how many lines are shown. `cut` says that `lines` is itself incomplete."""
    # Tabs stay, since an agent may copy the code that it read into an edit.
    shown = ["\t".join(map(inert, line.split("\t"))) for line in lines]
    text = "\n".join(shown)
    if len(text) <= max_chars and not cut:
        return text
    room = max_chars - NOTE_CHARS
    if len(text) > room:
        text = text[: room + 1].rpartition("\n")[0] or text[: room - 1] + ELLIPSIS
    count = text.count("\n") + 1
    return f"{text}\n[cut: {cure(count)}]"


def check_lines(result: Result) -> Iterator[str]:
    """Yield the warnings, the findings, and the files that may change too."""
    yield from _verdict_lines(result)
    if guesses := wording.followers(result):
        yield "guesses at what else may change:"
        yield from (f"  {guess.path}  {_short(wording.change_reason(guess))}" for guess in guesses)


def result_lines(result: Result) -> Iterator[str]:
    """Yield the most useful first, since a budget cuts from the end. Each file is under one heading."""
    yield from _verdict_lines(result)
    if not wording.has_answer(result):
        # Only now may it matter what was not searched. A warning names any such file that the issue does.
        if skipped := wording.skipped_counts(result):
            yield f"skipped: {', '.join(f'{count} {reason}' for reason, count in skipped)}"
        return

    if result.completion:
        sections = {"guesses at what else may change:": wording.followers(result)}
    else:
        sections = {"change set:": result.change_set, "guesses at what else may change:": result.may_change}
    sections["tests to update:"] = result.tests_to_update
    sections["changelog:"] = [result.changelog] if result.changelog else []
    sections["other files:"] = [Change(file.path, "", file.probability) for file in result.files]
    shown = {finding.path for finding in result.findings}
    for heading, changes in sections.items():
        if unshown := [change for change in changes if change.path not in shown]:
            yield heading
            for change in unshown:
                yield from _file_lines(result, change)
            shown.update(change.path for change in unshown)
    yield from _history_lines(result)


def _verdict_lines(result: Result) -> Iterator[str]:
    yield from (f"warning: {warning}" for warning in result.warnings)
    if verdict := wording.shown_verdict(result):  # its rivals are listed among the files
        result = structs.replace(result, verdict=structs.replace(verdict, rivals=[]))
    yield from wording.verdict_lines(result)
    if verdict and not (verdict.sure or result.gate.reranked):
        yield "call shortlist with the same issue, and judge its files yourself"


def _file_lines(result: Result, change: Change) -> Iterator[str]:
    """Yield a file with its likeliest entity, why it is listed, and its other entities."""
    entities = [entity for entity in result.entities if entity.path == change.path]
    heading = f"{change.path}:{_span(entities[0])}" if entities else change.path
    chance = "" if change.probability is None else f"({wording.percent(change.probability)})"
    yield "  " + " ".join(filter(None, [heading, *(test.name for test in change.tests), chance]))

    leaders = [file for file in result.files[:_DETAILED] if file.path == change.path]
    detailed = [entity for entity in entities if entity in result.entities[:_DETAILED]]
    reasons = [reason for file in leaders if file.summary for reason in file.summary.reasons[:2]]
    yield from (f"    {clip(reason, _REASON_CELLS)}" for reason in reasons or filter(None, [change.reason]))
    for entity in entities:
        if entity is not entities[0]:
            yield f"    also {_span(entity)}"
        for passage in wording.passages(entity, 2) if entity in detailed else ():
            yield f"      {passage.line}: {_short(' '.join(map(str.strip, passage.lines)))}"


def _span(entity: EntityCandidate) -> str:
    return f"{entity.start_line}-{entity.end_line} {entity.kind} {entity.name}"


def _history_lines(result: Result) -> Iterator[str]:
    count = _DETAILED if result.regression else 1
    if result.regression:
        yield wording.suspects_heading(result)
    for commit in result.suspect_commits[:count]:
        yield _commit_line("Suspect commit" if result.regression else "Related commit", commit)
        yield from _other_files(result, commit)
    yield from (_commit_line("Similar fix", fix) for fix in wording.similar_fixes(result, count)[:count])
    yield from (_short(f"{label}: {', '.join(names)}") for label, names in wording.owner_groups(result))
    if result.history_note:
        yield result.history_note


def _commit_line(label: str, commit: PastCommit) -> str:
    return _short(f"{label}: {wording.short_id(commit)} {wording.commit_line(commit)}")


def _other_files(result: Result, commit: PastCommit) -> Iterator[str]:
    """Yield a line of a suspect's files beyond the change set, since a fix often has to follow it there."""
    change_set = {change.path for change in result.change_set}
    ranked = [file.path for file in result.files if file.path in commit.files]
    if others := [path for path in dict.fromkeys(ranked + commit.files) if path not in change_set]:
        more = f" and {len(others) - _COMMIT_FILES} more" if len(others) > _COMMIT_FILES else ""
        yield f"  its other files: {', '.join(others[:_COMMIT_FILES])}{more}"


def occurrence_lines(found: Occurrences) -> Iterator[str]:
    """Yield the totals, and then the lines under a heading for each group."""
    if not found.files:
        yield "no searched file has that text: case counts, and half a word is not found"
        return
    groups = ", ".join(f"{count} in {_group_name(group)}" for group, count in sorted(found.counts.items()))
    yield f"{_counted(found.counts.total(), 'line')} in {_counted(found.files, 'file')}: {groups}"
    for group, members in groupby(found.first, lambda one: one.group):
        yield f"{_group_name(group)}:"
        yield from (f"{one.path}:{one.line} in {one.entity}: {_short(one.text)}" for one in members)


def _group_name(group: LineGroup) -> str:
    return group.name.lower().replace("_", " ")


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def match_lines(matches: Matches) -> list[str]:
    if not matches.total:
        return [f"no entity or file has a name like that; {_NO_ENTITY}"]
    hint = f"; {_NO_ENTITY}" if matches.how == "near" else ""
    return [f"{matches.how} matches: {matches.total}{hint}", *map(_place, matches.nodes)]


def neighbour_lines(neighbourhoods: list[Neighbourhood], wanted: Sequence[Link]) -> Iterator[str]:
    """Yield each entity with its totals, and its neighbours. Without any, the totals say what was sought."""
    for node, certain, possible, call_lines in neighbourhoods:
        counts = Counter(link for link, _ in certain + possible)
        totals = [f"{RELATIVES[link]}: {counts[link]}" for link in wanted if counts[link] or not counts]
        yield f"{_place(node)} ({', '.join(totals)})"
        for doubt, ends in (("", certain), ("possibly ", possible)):
            for link, other in ends:
                lines = call_lines.get(other.id) if link == links.CALLED_BY else None
                at = f" at line {', '.join(map(str, lines))}" if lines else ""
                yield f"  {doubt}{link.words} [{link.kind}] {_place(other)}{at}"
        if not counts:
            yield "  no such edges"


def _place(node: Node) -> str:
    entity = node.entity
    return f"{node.id.path}:{entity.start_line}-{entity.end_line} {entity.kind} {entity.name}"


def _short(text: str) -> str:
    return clip(text, _DETAIL_CELLS)
