"""The reasons for files and entities: the workers' own, and those of the channels that span domains."""

from typing import NamedTuple

from coordinator.cluster.indexer import Index
from coordinator.ranking.semantic import semantic_reasons
from coordinator.retrieval.candidates import Candidates
from coordinator.retrieval.features import FeatureTable
from domain_workers.channels import graph
from domain_workers.graph.edges import Node
from domain_workers.graph.links import Edge
from domain_workers.index.analysis import Column
from domain_workers.protocol import EntityId, Explain
from domain_workers.query import Query
from domain_workers.reasons import Reason, channel_of

_LONGEST_ROUTE = 4  # edges; a longer one explains nothing
_FILE_BRIDGES, _ENTITY_BRIDGES = ("graph.test_namesake", "graph.test_imports"), ("graph.test_calls",)


class Reasons(NamedTuple):
    files: dict[str, list[Reason]]
    entities: dict[EntityId, list[Reason]]


def find_reasons(
    index: Index,
    query: Query,
    candidates: Candidates,
    features: FeatureTable,
    paths: list[str],
    ids: list[EntityId],
) -> Reasons:
    """All of them must be among the candidates."""
    replies = index.pool.ask_files(
        [*paths, *(found.path for found in ids)],
        lambda own: Explain(query, own, [e for e in ids if index.pool.shard_of(e.path) in own]),
    )
    files = {path: found for _, reply in replies for path, found in reply.files.items()}
    entities = {entity: found for _, reply in replies for entity, found in reply.entities}

    def usable(reasons: list[Reason]) -> list[Reason]:
        return [reason for reason in reasons if channel_of(reason.kind) not in query.without]

    return Reasons(
        {path: usable(files[path] + _of_file(path, candidates, features)) for path in paths},
        {entity: usable(entities[entity] + _of_entity(entity, candidates, features)) for entity in ids},
    )


def route_to(entity: EntityId, expansion: graph.Expansion) -> tuple[Edge, ...]:
    """From a symptom that shows more plainly than the entity itself does. Empty if there is none."""
    route = expansion.routes.get(entity, ())
    if not 0 < len(route) <= _LONGEST_ROUTE:
        return ()
    return route if expansion.symptoms[route[0].source] > expansion.symptoms.get(entity, 0.0) else ()


def name_of(node: Node) -> str:
    """In a sentence, a file's path stands for the code outside its definitions."""
    return node.entity.name if node.id.number else node.id.path


def _of_file(path: str, candidates: Candidates, features: FeatureTable) -> list[Reason]:
    file, expansion, own = features.paths.index(path), candidates.expansion, features.file_features
    entered = [end for end, route in expansion.routes.items() if end.path == path != route[0].source.path]
    entered.sort(key=lambda end: (-expansion.scores[graph.REACH][end], end))
    return [
        *_link(entered, candidates, [name for name in _FILE_BRIDGES if name in own and own[name][file]]),
        *(candidates.past.reasons(path) if candidates.past else []),
        *semantic_reasons(features, slice(*features.entity_starts[file : file + 2])),
    ]


def _of_entity(entity: EntityId, candidates: Candidates, features: FeatureTable) -> list[Reason]:
    row, own = features.row_of(entity), features.entity_features
    key = int(features.entity_rows[row, Column.NAME])
    return [
        *_link([entity], candidates, [name for name in _ENTITY_BRIDGES if name in own and own[name][row]]),
        *(candidates.past.reasons(entity.path, key) if candidates.past else []),
        *semantic_reasons(features, slice(row, row + 1)),
    ]


def _link(ends: list[EntityId], candidates: Candidates, bridges: list[str]) -> list[Reason]:
    """The route to the first end that has one, or else the first bridge. Membership alone is no news."""
    for end in ends:
        route = route_to(end, candidates.expansion)
        if any(edge.link.kind != "HasMember" for edge in route):
            nodes = candidates.code.nodes([route[0].source, *(edge.target for edge in route)])
            steps = tuple(edge.link.words for edge in route)
            return [Reason(graph.REACH, (tuple(map(name_of, nodes)), steps))]
    return list(map(Reason, bridges[:1]))
