"""The reasons for files and entities: the workers' own, and those of the channels that span domains."""

from typing import NamedTuple

from coordinator.cluster.indexer import Index
from coordinator.explain.issue_text import IssueText
from coordinator.explain.quotes import FileQuotes
from coordinator.ranking.semantic import semantic_reasons
from coordinator.records import Asked, CandidateEvidence
from coordinator.retrieval.receivers import Receivers
from domain_workers.channels import graph, lexical
from domain_workers.channels.history import PastCommits
from domain_workers.channels.lines import own_lines
from domain_workers.graph.edges import Node
from domain_workers.graph.links import Edge
from domain_workers.index.analysis import Column
from domain_workers.linear import Model
from domain_workers.protocol import EntityId, Explain, File, SuspectLine
from domain_workers.reasons import Reason, channel_of

_LONGEST_ROUTE = 4  # edges; a longer one explains nothing
_CHECKED_ROUTES = 3  # into one file; each may have its callers read
_READ_WHOLE, _SHORT_FILE = 2, 150  # files, and lines
_MATCHING = (lexical.MAIN, lexical.TITLE, lexical.QUOTING_FILES.feature)
_QUOTES = 2  # in the evidence for one file or entity


class Reasons(NamedTuple):
    files: dict[str, list[Reason]]
    entities: dict[EntityId, list[Reason]]
    lines: dict[EntityId, list[SuspectLine]]
    quotes: dict[str, FileQuotes]  # by path; empty without an issue


def find_reasons(
    index: Index,
    asked: Asked,
    evidence: CandidateEvidence,
    line_model: Model,
    paths: list[str],
    ids: list[EntityId],
    lines_of: list[EntityId],
) -> Reasons:
    """Return the reasons for some candidates and their entities, and the suspect lines of some entities."""
    query, receivers = asked.query, Receivers(evidence.code, index.lines)

    def request(files: list[File]) -> Explain:
        held = {file.path for file in files}
        named, lined = ([entity for entity in among if entity.path in held] for among in (ids, lines_of))
        sources = {path: index.lines(path) for path, _ in lined}
        return Explain(query, named, lined, sources, line_model, files=files)

    replies = [
        reply for _, reply in index.pool.ask_files([*paths, *(path for path, _ in ids + lines_of)], request)
    ]
    files = {path: found for reply in replies for path, found in reply.files.items()}
    entities = {entity: found for reply in replies for entity, found in reply.entities}

    quotes = _quotes_of(index, asked, evidence, paths, ids)

    def told(own: list[Reason], path: str, entity: EntityId | None = None) -> list[Reason]:
        if path in quotes:
            quoted = quotes[path].within(evidence.code.file(path).entities[entity.number] if entity else None)
            own = own + [quote.reason for quote in quoted[:_QUOTES]]
        if entity is None:
            own = own + _of_file(path, evidence, receivers, asked.past)
        else:
            own = own + _of_entity(entity, evidence, receivers, asked.past)
        return [reason for reason in own if channel_of(reason.kind) not in query.without]

    return Reasons(
        {path: told(files[path], path) for path in paths},
        {entity: told(entities[entity], entity.path, entity) for entity in ids},
        {entity: lines for reply in replies for entity, lines in reply.lines},
        quotes,
    )


def _quotes_of(
    index: Index, asked: Asked, evidence: CandidateEvidence, paths: list[str], ids: list[EntityId]
) -> dict[str, FileQuotes]:
    """Return, by path, the lines of each file that can be quoted as a match for the issue.

    The first files are read whole. To save time, the others are read only where they match best.
    """
    if not (paths and asked.question.has_issue):
        return {}
    issue, features, quotes = IssueText(asked.clues, asked.query), evidence.features, {}
    for path in dict.fromkeys([*paths, *(path for path, _ in ids)]):
        source, file = index.lines(path), evidence.code.file(path)
        if path in paths[:_READ_WHOLE] or len(source) <= _SHORT_FILE:
            lines = list(range(1, len(source) + 1))
        else:
            number = features.paths.index(path)
            rows = slice(*features.entity_starts[number : number + 2])
            scores = (features.entity_features.get(name) for name in _MATCHING)
            numbers = {int(own[rows].argmax()) for own in scores if own is not None and own[rows].any()}
            lines = sorted(line for entity in numbers for line in own_lines(source, file.rows, entity))
        quotes[path] = FileQuotes(issue, path, source, file.entities, lines)
    return quotes


def route_to(entity: EntityId, expansion: graph.Expansion) -> tuple[Edge, ...]:
    """Return the route from a symptom that shows more plainly than the entity itself, if there is one."""
    route = expansion.routes.get(entity, ())
    if not 0 < len(route) <= _LONGEST_ROUTE:
        return ()
    return route if expansion.symptoms[route[0].source] > expansion.symptoms.get(entity, 0.0) else ()


def name_of(node: Node) -> str:
    """Return what a sentence calls an entity: its name, or the file's path for top-level code."""
    return node.entity.name if node.id.number else node.id.path


def _of_file(
    path: str, evidence: CandidateEvidence, receivers: Receivers, past: PastCommits | None
) -> list[Reason]:
    features = evidence.features
    file, expansion = features.paths.index(path), evidence.expansion
    entered = [end for end, route in expansion.routes.items() if end.path == path != route[0].source.path]
    entered.sort(key=lambda end: (-expansion.scores[graph.REACH][end], end))
    return [
        *(facade.reason for facade in evidence.facades if facade.behind.path == path),
        *_route(entered, expansion, receivers),
        *(past.reasons(path) if past else []),
        *semantic_reasons(features, slice(*features.entity_starts[file : file + 2])),
    ]


def _of_entity(
    entity: EntityId, evidence: CandidateEvidence, receivers: Receivers, past: PastCommits | None
) -> list[Reason]:
    features = evidence.features
    row = features.row_of(entity)
    key = int(features.entity_rows[row, Column.NAME])
    return [
        *(facade.reason for facade in evidence.facades if facade.behind == entity),
        *_route([entity], evidence.expansion, receivers),
        *(past.reasons(entity.path, key) if past else []),
        *semantic_reasons(features, slice(row, row + 1)),
    ]


def _route(ends: list[EntityId], expansion: graph.Expansion, receivers: Receivers) -> list[Reason]:
    """Return the first route without a guess, if there is one. Membership alone is no news."""
    routes = (route_to(end, expansion) for end in ends)
    telling = [route for route in routes if any(edge.link.kind != "HasMember" for edge in route)]
    for route in telling[:_CHECKED_ROUTES]:
        if not any(map(receivers.is_guess, route)):
            nodes = receivers.code.nodes([route[0].source, *(edge.target for edge in route)])
            steps = tuple(edge.link.words for edge in route)
            return [Reason(graph.REACH, (tuple(map(name_of, nodes)), steps))]
    return []
