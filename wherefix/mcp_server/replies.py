"""A reply is inert text within a budget of characters. Its last line says so when something was left out."""

from collections.abc import Callable, Iterator, Sequence

from coordinator.browse import Matches, Neighbourhood
from coordinator.result import Result
from domain_workers.graph.edges import Node
from wherefix.render import wording
from wherefix.render.text import ELLIPSIS, clip, inert

DEFAULT_CHARS, MIN_CHARS, MAX_CHARS = 8_000, 500, 40_000  # spares the agent's context
NOTE_CHARS = 120  # kept free for the last line
_DETAIL_CELLS = 240  # one long reason must not use up the budget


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


def result_lines(result: Result) -> Iterator[str]:
    """The most useful first, since a budget cuts from the end."""
    yield from (f"warning: {warning}" for warning in result.warnings)
    if wording.has_answer(result):
        yield f"{wording.how_sure(result)}: {wording.verdict(result)}"
        yield f"{wording.change_set_heading(result).lower()}:"
        yield from (
            f"  {change.path}  {_short(wording.change_reason(change))}" for change in result.change_set
        )
        yield "entities:"
        for entity in result.entities:
            yield f"  {entity.path}:{entity.start_line}-{entity.end_line} {entity.kind} {entity.name}"
            if why := wording.why(entity):
                yield f"    {_short(why)}"
            yield from (f"    {s.line}: {_short(s.text)}" for s in wording.suspect_statements(entity, 2))
        yield "files:"
        for file in result.files:
            yield f"  {wording.chance(file)} {file.path}  {_short(wording.why(file))}"
    else:
        yield wording.NOTHING_MATCHED
    yield from (f"test to update: {change.path}" for change in result.tests_to_update)
    if result.changelog:
        yield f"changelog: {result.changelog.path}"
    yield from (f"channel {name} is {note}" for name, note in wording.idle_channels(result))
    yield from (f"skipped {count}: {reason}" for reason, count in wording.skipped_counts(result))


def match_lines(matches: Matches) -> list[str]:
    if not matches.total:
        return ["no entity or file has a name like that"]
    return [f"{matches.how} matches: {matches.total}", *map(_place, matches.nodes)]


def neighbour_lines(neighbourhoods: list[Neighbourhood]) -> Iterator[str]:
    for node, certain, possible in neighbourhoods:
        yield _place(node)
        for doubt, ends in (("", certain), ("possibly ", possible)):
            yield from (f"  {doubt}{link.words} [{link.kind}] {_place(other)}" for link, other in ends)
        if not certain and not possible:
            yield "  no such edges"


def _place(node: Node) -> str:
    entity = node.entity
    return f"{node.id.path}:{entity.start_line}-{entity.end_line} {entity.kind} {entity.name}"


def _short(text: str) -> str:
    return clip(text, _DETAIL_CELLS)
