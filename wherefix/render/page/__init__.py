"""The answer as one page, on which every place leads to its code."""

from __future__ import annotations

import math
from collections import defaultdict
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from coordinator.result import CausalGraph, CausalNode, DomainSummary, FileCandidate, Place, Result
from domain_workers.index.analysis import MODULE_NAME
from wherefix.render import wording
from wherefix.render.hosts import Links
from wherefix.render.page.excerpts import excerpt_of
from wherefix.render.page.templates import fill

if TYPE_CHECKING:
    from pathlib import Path

    from io_bounded.snapshot.repository import Snapshot

_LISTED = 50  # skipped files for each reason, and quiet domains; they may run to thousands
_OPENING_LINES = 18  # of a file that the graph names as a whole
_HEATS = ("none", "a trace", "a little", "some", "much", "most")  # of the suspicion


class _Branch(NamedTuple):
    """A node of the graph, with the link that leads to it and those that lead on."""

    link: str
    node: CausalNode
    place: Place | None
    branches: list[_Branch]


def page(result: Result, root: Path | None, snapshot: Snapshot | None) -> str:
    verdict = wording.shown_verdict(result)
    places = [verdict.place, *verdict.rivals] if verdict else []
    if verdict:
        places += [wording.place_in(result, change.path) for change in result.change_set]
        places += wording.other_places(result)
    else:
        places += [wording.place_in(result, change.path) for change in wording.followers(result)]
    for test in result.tests_to_update:
        places += test.tests or [wording.place_in(result, test.path)]
    known = {(place.path, place.start_line, place.name): place for place in reversed(places)}
    of_nodes = {node.id: _place_of(node, known) for node in result.graph.nodes if node.path}
    places = list(dict.fromkeys([*places, *of_nodes.values()]))
    passages = {entity.place: entity.passages for entity in result.entities}
    files: dict[str, list[FileCandidate]] = defaultdict(list)
    for file in result.files:
        files[file.domain].append(file)
    domains = sorted(result.domains, key=lambda domain: (-domain.suspicion, domain.name))
    return fill(
        __name__,
        "answer",
        result=result,
        project=root.name if root else "",
        commit=snapshot.commit if snapshot else None,
        wording=wording,
        links=Links(snapshot),
        anchors={place: f"place-{number}" for number, place in enumerate(places, 1)},
        excerpts={place: excerpt_of(place, passages.get(place, []), snapshot) for place in places},
        trees=_trees(result.graph, of_nodes),
        tiles=[(domain, files[domain.name]) for domain in domains if domain.name in files],
        quiet=_quiet([domain for domain in domains if domain.name not in files]),
        heat=_heat,
        heats=_HEATS,
        factors=list(dict.fromkeys(name for file in result.files for name in wording.factors(file))),
        skips=[
            (reason, count, list(islice((s.path for s in result.skipped if s.reason == reason), _LISTED)))
            for reason, count in wording.skipped_counts(result)
        ],
    )


def _place_of(node: CausalNode, known: dict[tuple[str, int, str], Place]) -> Place:
    line = max(node.line, 1)
    if node.label != MODULE_NAME:
        own = Place(node.path, line, node.label, line, max(node.end_line, line))
        return known.get((node.path, line, node.label), own)
    outside = (place for place in known.values() if place.path == node.path and not place.name)
    return next(outside, Place(node.path, 1, "", 1, min(max(node.end_line, 1), _OPENING_LINES)))


def _trees(graph: CausalGraph, places: dict[str, Place]) -> list[_Branch]:
    """From each sub-issue on. A node that is reached again is named again, but not followed."""
    nodes, followed = {node.id: node for node in graph.nodes}, set()

    def branch(link: str, name: str) -> _Branch:
        edges = [edge for edge in graph.edges if edge.source == name and name not in followed]
        followed.add(name)
        return _Branch(
            link, nodes[name], places.get(name), [branch(e.detail or e.kind, e.target) for e in edges]
        )

    targets = {edge.target for edge in graph.edges}
    starts = sorted(nodes, key=targets.__contains__) if graph.edges else []
    return [branch("", name) for name in starts if name not in followed]


def _quiet(domains: list[DomainSummary]) -> tuple[int, list[DomainSummary]]:
    return len(domains), domains[:_LISTED]


def _heat(share: float) -> int:
    """A shade from 0 to 5. The root spreads out the small shares, which most candidates have."""
    return max(0, min(5, math.ceil(6 * math.sqrt(max(share, 0)) - 0.3)))
