"""A reply is inert text within a budget of characters. Its last line says so when something was left out."""

from collections.abc import Callable, Iterator, Sequence

from coordinator.browse import Matches, Neighbourhood, Occurrence
from coordinator.result import Change, Result
from domain_workers.graph.edges import Node
from domain_workers.graph.links import CALLED_BY
from wherefix.render import wording
from wherefix.render.text import ELLIPSIS, clip, inert

DEFAULT_CHARS, MIN_CHARS, MAX_CHARS = 8_000, 500, 40_000  # spares the agent's context
NOTE_CHARS = 120  # kept free for the last line
_DETAIL_CELLS = 140  # one long reason must not use up the budget
_DETAILED = 3  # entities, and files outside the change set, that get their reasons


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


def leading_lines(result: Result) -> Iterator[str]:
    """Yield the warnings, the verdict or the findings, and the files that may change too."""
    yield from (f"warning: {warning}" for warning in result.warnings)
    yield from wording.verdict_lines(result)
    if (verdict := wording.shown_verdict(result)) and not (verdict.sure or result.gate.reranked):
        yield "call shortlist with the same issue, and judge its files yourself"
    changes = _changes(result)
    if changes and wording.has_answer(result):
        yield "guesses at what else may change:" if result.completion else "change set:"
        yield from (f"  {change.path}  {_short(wording.change_reason(change))}" for change in changes)


def _changes(result: Result) -> list[Change]:
    return wording.followers(result) if result.completion else result.change_set


def result_lines(result: Result) -> Iterator[str]:
    """The most useful first, since a budget cuts from the end."""
    yield from leading_lines(result)
    if wording.has_answer(result) and result.files:
        yield "entities:"
        for rank, entity in enumerate(result.entities):
            yield f"  {entity.path}:{entity.start_line}-{entity.end_line} {entity.kind} {entity.name}"
            if rank < _DETAILED:
                yield from (f"    {_short(why)}" for why in ["; ".join(wording.reasons(entity)[:2])] if why)
                for passage in wording.passages(entity, 2):
                    yield f"    {passage.line}: {_short(' '.join(map(str.strip, passage.lines)))}"
        yield "files:"
        chosen = {change.path for change in _changes(result)}
        others = [file for file in result.files if file.path not in chosen][:_DETAILED]
        for file in result.files:
            why = _short("; ".join(wording.reasons(file)[:2])) * (file in others)
            yield "  " + "  ".join(filter(None, [wording.chance(result, file.path), file.path, why]))
    yield from (
        " ".join(["test to update:", test.path, *(one.name for one in test.tests)])
        for test in result.tests_to_update
    )
    yield from map(_short, wording.triage_lines(result, _DETAILED if result.regression else 1))
    yield from filter(None, [result.history_note])
    if result.changelog:
        yield f"changelog: {result.changelog.path}"
    if idle := wording.idle_channels(result):
        yield f"channels without full evidence: {', '.join(name for name, _ in idle)}"
    if skipped := wording.skipped_counts(result):
        yield f"skipped: {', '.join(f'{count} {reason}' for reason, count in skipped)}"


def occurrence_lines(found: Sequence[Occurrence]) -> list[str]:
    lines = [f"{one.path}:{one.line} in {one.entity}: {_short(one.text)}" for one in found]
    return lines or ["no searched file has that text: case counts, and half a word is not found"]


def match_lines(matches: Matches) -> list[str]:
    if not matches.total:
        return ["no entity or file has a name like that"]
    return [f"{matches.how} matches: {matches.total}", *map(_place, matches.nodes)]


def neighbour_lines(neighbourhoods: list[Neighbourhood]) -> Iterator[str]:
    for node, certain, possible, call_lines in neighbourhoods:
        yield _place(node)
        for doubt, ends in (("", certain), ("possibly ", possible)):
            for link, other in ends:
                lines = ", ".join(map(str, call_lines.get(other.id, []))) * (link == CALLED_BY)
                yield f"  {doubt}{link.words} [{link.kind}] {_place(other)}" + f" at line {lines}" * bool(
                    lines
                )
        if not certain and not possible:
            yield "  no such edges"


def _place(node: Node) -> str:
    entity = node.entity
    return f"{node.id.path}:{entity.start_line}-{entity.end_line} {entity.kind} {entity.name}"


def _short(text: str) -> str:
    return clip(text, _DETAIL_CELLS)
