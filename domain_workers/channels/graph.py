"""The graph channel: a bounded beam from the symptoms, across domains, towards likely causes.

The tests and docs that match the issue best are *bridges*: they point at the source that they are about.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from domain_workers.channels.channel import Activity, Channel, Feature, Status, active_if
from domain_workers.channels.lexical import MAIN, TITLE
from domain_workers.graph import links
from domain_workers.graph.links import Edge
from domain_workers.protocol import EntityId
from domain_workers.query import Retrieval
from partitions.roles import Role

TEST_FILES = Retrieval(MAIN, 5, roles=(Role.TEST,))
TEST_PATHS = Retrieval(f"{TITLE}_path", 3, roles=(Role.TEST,))

MAX_USES = 40  # a name with more definitions, callers or subclasses than this links to none of them
BEAM_WIDTH, MAX_ROUNDS = 12, 6  # these bound the walk's time
_WEAKEST = 0.12  # of the strongest symptom; below it an entity is recorded but not expanded

# The feature that each link feeds, and the share of its source's strength that it carries. Chosen on `dev`.
_LINKS = {
    links.CALLS: ("graph.callee", 0.8),
    links.CALLED_BY: ("graph.caller", 0.5),
    links.HAS_MEMBER: ("graph.member", 0.8),
    links.MEMBER_OF: ("graph.owner", 0.5),
    links.EXTENDS: ("graph.base", 0.9),
    links.IMPLEMENTS: ("graph.base", 0.6),
    links.EXTENDED_BY: ("graph.subclass", 0.5),
    links.IMPLEMENTED_BY: ("graph.subclass", 0.7),
    links.IMPORTS: ("graph.import", 0.5),
    links.IMPORTED_BY: ("graph.import", 0.3),
}
REACH = "graph.reach"
FACADE = (
    "graph.facade"  # links a wrapper or generated code to the file behind it, and marks the function there
)
FEATURES = (REACH, *dict.fromkeys(feature for feature, _ in _LINKS.values()))


@dataclass
class Expansion:
    symptoms: dict[EntityId, float]
    scores: dict[str, dict[EntityId, float]] = field(default_factory=lambda: defaultdict(dict))  # by feature
    routes: dict[EntityId, tuple[Edge, ...]] = field(default_factory=dict)  # the strongest from a symptom


def carried(link: links.Link, relevance: float, fan_out: int) -> float:
    """Return the share of its strength that an entity passes along one of `fan_out` edges of a kind."""
    return _LINKS[link][1] * (0.25 + 0.75 * relevance) / float(fan_out**0.15)


def walk(
    edges_at: Callable[[Iterable[EntityId]], list[Edge]],
    symptoms: dict[EntityId, float],
    relevance_of: Callable[[EntityId], float],
) -> Expansion:
    """Spread the symptoms' strength along the edges. An entity's relevance to the issue is from 0 to 1."""
    expansion = Expansion(symptoms)
    strongest = max(symptoms.values(), default=1.0)
    queue: list[tuple[float, EntityId, tuple[Edge, ...]]] = [
        (-s / strongest, start, ()) for start, s in symptoms.items()
    ]
    heapq.heapify(queue)
    visited: set[EntityId] = set()
    strongest_arrival: dict[EntityId, float] = {}
    for _ in range(MAX_ROUNDS):
        beam: dict[EntityId, tuple[float, tuple[Edge, ...]]] = {}
        while queue and len(beam) < BEAM_WIDTH and -queue[0][0] >= _WEAKEST:
            negated, start, route = heapq.heappop(queue)
            if start not in visited:
                visited.add(start)
                beam[start] = -negated, route
        if not beam:
            break
        # A neighbour that shares nothing with the clues is pruned. A base class leads on to members that may.
        gated = ((e, 1.0 if e.link is links.EXTENDS else relevance_of(e.target)) for e in edges_at(beam))
        edges = [(edge, relevance) for edge, relevance in gated if relevance > 0]
        fan_out = Counter((edge.source, edge.link) for edge, _ in edges)
        for edge, relevance in edges:
            strength, route = beam[edge.source]
            is_module = edge.target.number == 0 and edge.link == links.MEMBER_OF
            if is_module or any(edge.target == step.source for step in route):
                continue
            strength *= carried(edge.link, relevance, fan_out[edge.source, edge.link])
            for name in (_LINKS[edge.link][0], REACH):
                expansion.scores[name][edge.target] = expansion.scores[name].get(edge.target, 0.0) + strength
            if strength > strongest_arrival.get(edge.target, 0.0):
                strongest_arrival[edge.target] = strength
                expansion.routes[edge.target] = (*route, edge)
                heapq.heappush(queue, (-strength, edge.target, (*route, edge)))
    return expansion


def _route_in_words(names: Sequence[str], steps: Sequence[str]) -> str:
    return f"`{names[0]}` " + ", which ".join(map("{} `{}`".format, steps, names[1:]))


def _status(activity: Activity) -> Status:
    return active_if(
        activity.reached, "entities reached from the symptoms", "no edge leads on from a symptom"
    )


CHANNEL = Channel(
    "graph",
    _status,
    wording={
        REACH: _route_in_words,
        "graph.implements": "this code implements `{}`, which {} only wraps".format,
        "graph.generates": "the issue's words match `{}`, which is generated from this file".format,
    },
    predicate="is linked to another match",
    specificity=0.8,
    support=(REACH, "graph.test_calls", "graph.test_namesake"),
    retrievals=(TEST_FILES, TEST_PATHS),
    features=(
        Feature(REACH, forms=("file",)),
        Feature(FACADE, "raw", entity_prior=2.0, lead_prior=1.0),
        Feature("graph.base", forms=("owner",)),
        Feature("graph.test_calls", forms=("owner",)),
    ),
)
