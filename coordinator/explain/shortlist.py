"""The shortlist: the issue, a map of the candidates and excerpts of the leaders, within a token budget."""

from coordinator.cluster.indexer import Index
from coordinator.explain.reasons import find_reasons
from coordinator.ranking.decision import Decision
from coordinator.ranking.rerank.excerpts import Focus, excerpt
from coordinator.ranking.rerank.file_map import (
    LEADERS,
    MAPPED_FILES,
    Definition,
    fitting_map,
    shown_name,
)
from coordinator.ranking.rerank.prompt import FILES_HEADING, Shortlist, issue_and_room
from coordinator.ranking.rerank.tokens import tokens_in
from coordinator.records import Asked, CandidateEvidence
from domain_workers.graph.edges import Node
from domain_workers.languages.outline import last_name
from domain_workers.protocol import EntityId

_FAVOURITES, _FAVOURITE_SHARE = 5, 2  # the first files get so many times the room of the other leaders
_LEAST_EXCERPT = 80  # tokens for one share: a heading, a signature and a statement or two
_ENTITIES, _EXCERPTED_ENTITIES = 6, 3  # of one file: those that the map chooses from, and those to show


def mapped_files(decision: Decision) -> list[int]:
    """Return the files that a prompt shows if it has room, best first."""
    return [*decision.change_set, *decision.others()][:MAPPED_FILES]


def shortlist_of(
    index: Index, asked: Asked, evidence: CandidateEvidence, decision: Decision, tokens: int
) -> Shortlist:
    issue, room = issue_and_room(asked.clues.text(), tokens)
    paths = decision.features.paths
    entities = {paths[file]: decision.leading_entities(file, _ENTITIES) for file in mapped_files(decision)}
    definitions = {path: _definitions(evidence.code.nodes(ids)) for path, ids in entities.items()}
    drawn = fitting_map(definitions, room)
    room -= tokens_in(drawn.text)

    labels = {path: label for label, path in drawn.files.items()}
    shares = _shares([path for path in entities if path in labels], room)
    excerpted = [entity for path in shares for entity in entities[path][:_EXCERPTED_ENTITIES]]
    focuses = _focuses(index, asked, evidence, decision, excerpted)
    excerpts = {}
    while shares:  # from the last, so that what the others leave unused goes to the favourites
        total = sum(shares.values())
        path, share = shares.popitem()
        heading = f"\n# {labels[path]} {shown_name(path.rpartition('/')[2])}\n"
        own = [focuses[entity] for entity in entities[path][:_EXCERPTED_ENTITIES]]
        if code := excerpt(path, index.lines(path), own, room * share / total - tokens_in(heading)):
            excerpts[path] = heading + code
            room -= tokens_in(excerpts[path])

    text = issue + FILES_HEADING + drawn.text + "".join(excerpts.get(path, "") for path in labels)
    probabilities = dict(zip(paths, decision.ranking.file_probabilities.tolist(), strict=True))
    shown = {path: probabilities[path] for path in paths if path in labels}
    return Shortlist(text, drawn.files, drawn.entities, shown)


def _definitions(nodes: list[Node]) -> list[Definition]:
    """Return one entity for each name: overloads and constructors repeat one, and top-level code has none."""
    by_name: dict[str, Definition] = {}
    for node in nodes:
        if node.id.number:
            by_name.setdefault(last_name(node.entity.name), Definition(node.id, node.entity.name))
    return list(by_name.values())


def _shares(paths: list[str], room: float) -> dict[str, int]:
    """Return the leaders that there is room to excerpt, each with its share of that room."""
    shares = {
        path: _FAVOURITE_SHARE if rank < _FAVOURITES else 1 for rank, path in enumerate(paths[:LEADERS])
    }
    while shares and sum(shares.values()) * _LEAST_EXCERPT > room:
        shares.popitem()
    return shares


def _focuses(
    index: Index, asked: Asked, evidence: CandidateEvidence, decision: Decision, ids: list[EntityId]
) -> dict[EntityId, Focus]:
    suspects = find_reasons(index, asked, evidence, decision.fusion.weights.lines, [], [], ids).lines
    return {
        node.id: Focus(node.entity.start_line, node.entity.end_line, [s.number for s in suspects[node.id]])
        for node in evidence.code.nodes(ids)
    }
