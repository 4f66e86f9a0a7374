"""The frontier: the files beyond the pool that the symptoms call, extend or import, or that may use them.

The word index says where a name may be defined or used. The outlines of these files then settle each edge.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from coordinator.cluster.pool import WorkerPool
from coordinator.retrieval.code_graph import Surroundings, used_name
from coordinator.retrieval.imports import import_name
from coordinator.retrieval.inspection import Inspection
from domain_workers.arrays import Floats
from domain_workers.channels import by_specificity
from domain_workers.channels.graph import MAX_USES, carried
from domain_workers.graph import links
from domain_workers.graph.edges import FileGraph, Node
from domain_workers.graph.links import Link
from domain_workers.index.fields import Field, mention_key
from domain_workers.protocol import EntityId
from domain_workers.query import Query
from domain_workers.reasons import channel_of
from partitions.roles import Role

_FILES = 12  # that the frontier adds, each of which may have to be parsed
_STARTS = 36  # entities whose names are looked up
_MAX_USERS = 12  # files that spell a name; among more, the word index cannot tell which ones use it


class _Lead(NamedTuple):
    path: str  # where it starts
    link: Link
    key: int  # that the files at its other end hold in the word index
    strength: float


def find_symptoms(inspection: Inspection, query: Query, rank_tests: bool) -> dict[EntityId, float]:
    """Return the entities in which the issue shows itself, and how plainly."""
    strengths: dict[EntityId, float] = defaultdict(float)
    for feature, limit, strength, roles in (one for channel in by_specificity() for one in channel.symptoms):
        if channel_of(feature) not in query.without:
            top = inspection.leading(feature, limit, (*roles, Role.TEST) if rank_tests else roles)
            highest = max([1.0, *top.values()])
            for entity, score in top.items():
                strengths[entity] += strength * score / highest
    return dict(strengths)


def follow_frontier(
    pool: WorkerPool,
    inspection: Inspection,
    symptoms: dict[EntityId, float],
    imports: Mapping[str, list[str]],
    relevance: Floats,
    is_eligible: Callable[[str], bool],
) -> list[str]:
    """Return the files to add to the pool. `imports` has those of the symptoms' files."""
    table, starts = pool.plan.table, _starts(inspection, symptoms)
    leads = [lead for node, strength in starts for lead in _leads(node, strength, pool)]
    keys = list(dict.fromkeys(lead.key for lead in leads))
    holders = dict(zip(keys, pool.source_holders(keys, MAX_USES), strict=True))
    near = {path: Surroundings.of(path, imported, table) for path, imported in imports.items()}

    steps = [
        (imports[node.id.path], links.IMPORTS, strength) for node, strength in starts if not node.id.number
    ]
    for path, link, key, strength in leads:
        found = holders[key]
        if link.forward:  # towards the users
            steps.append((found if len(found) <= _MAX_USERS else [], link, strength))
        else:
            steps.append((found if len(found) < 2 else near[path].nearest(found), link, strength))
    reach: dict[str, float] = defaultdict(float)
    for ends, link, strength in steps:
        for path in ends:
            if path not in inspection.numbers:
                # A file that shares nothing with the clues is pruned, unless it holds a base class.
                gate = 1.0 if link is links.EXTENDS else float(relevance[pool.plan.number_of(path)])
                reach[path] += strength * carried(link, gate, len(ends)) if gate > 0 else 0.0
    strongest = sorted((path for path in reach if reach[path]), key=lambda path: (-reach[path], path))
    return list(islice(filter(is_eligible, strongest), _FILES))


def _starts(inspection: Inspection, symptoms: dict[EntityId, float]) -> list[tuple[Node, float]]:
    """Return the symptoms, and what they lead to within their own files, the strongest first."""
    structures, strengths = inspection.structures(path for path, _ in symptoms), dict(symptoms)
    files = {path: FileGraph(path, structure) for path, structure in structures.items()}
    for (path, number), strength in symptoms.items():
        node = files[path].node(number)
        owners = [node.parent] if node.parent else []
        for link, ends in (
            (links.HAS_MEMBER, node.members),
            (links.CALLS, node.callees),
            (links.MEMBER_OF, owners),
        ):
            for end in (EntityId(path, other) for other in ends):
                if relevance := inspection.relevance_of(end):
                    strengths[end] = max(
                        strengths.get(end, 0.0), strength * carried(link, relevance, len(ends))
                    )
    strongest = sorted(strengths, key=lambda entity: (-strengths[entity], entity))[:_STARTS]
    return [(files[entity.path].node(entity.number), strengths[entity]) for entity in strongest]


def _leads(node: Node, strength: float, pool: WorkerPool) -> Iterator[_Lead]:
    path, entity = node.id.path, node.entity
    for name in node.foreign_calls:
        yield _Lead(path, links.CALLS, name ^ Field.DEFINES, strength)
    for link, bases in ((links.EXTENDS, entity.extends), (links.IMPLEMENTS, entity.implements)):
        yield from (_Lead(path, link, Field.DEFINES.key(base), strength) for base in bases)
    if used := used_name(node):
        yield _Lead(path, links.CALLED_BY, mention_key(used), strength)
    elif not node.id.number:
        yield _Lead(path, links.IMPORTED_BY, mention_key(import_name(path, pool.plan.table)), strength)
