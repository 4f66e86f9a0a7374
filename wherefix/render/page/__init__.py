"""The answer as one page, on which every place leads to its code."""

from __future__ import annotations

import math
from collections import Counter
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from coordinator.result import CausalGraph, CausalNode, Passage, Place, Result
from domain_workers.index.analysis import MODULE_NAME
from wherefix.render import wording
from wherefix.render.hosts import Links
from wherefix.render.page.excerpts import Excerpt, excerpt_of
from wherefix.render.page.templates import fill
from wherefix.render.text import split_at_code

if TYPE_CHECKING:
    from collections.abc import Sequence
    from pathlib import Path

    from io_bounded.snapshot.repository import Snapshot

_LISTED = 50  # skipped files for each reason, and quiet domains; they may run to thousands
_OPENING_LINES = 18  # of a file that the graph names as a whole
_QUIET_DOMAINS = {
    "searched": "searched, without a leading file",
    "passed over": "not searched, for want of the issue's words (--no-routing searches them)",
    "lost": "not searched, because a worker was lost",
}


class _Branch(NamedTuple):
    """A node of the graph, with the link that leads to it and those that lead on."""

    link: str
    node: CausalNode
    place: Place | None
    branches: list[_Branch]


def page(result: Result, root: Path | None, snapshot: Snapshot | None) -> str:
    verdict = wording.shown_verdict(result)
    summary = wording.summary_at(result, verdict.place) if verdict else None
    followers, guesses = wording.followers(result), wording.guesses(result)
    lower = wording.guesses(result, is_all=True)[len(guesses) :] if verdict else []
    paths = [verdict.place.path] if verdict else []
    paths += [change.path for change in (*followers, *guesses, *result.tests_to_update, *lower)]
    files: dict[str, int] = Counter(file.domain for file in result.files)
    domains = sorted(result.domains, key=lambda domain: (-domain.suspicion, domain.name))
    quiet = [domain for domain in domains if domain.name not in files]

    def excerpt(place: Place, passages: Sequence[Passage] = ()) -> Excerpt:
        return excerpt_of(place, passages, snapshot)

    return fill(
        __name__,
        "answer",
        result=result,
        project=root.name if root else "",
        commit=snapshot.commit if snapshot else None,
        wording=wording,
        links=Links(snapshot),
        summary=summary,
        followers=followers,
        guesses=guesses,
        lower=lower,
        anchors={path: f"file-{number}" for number, path in enumerate(dict.fromkeys(paths), 1)},
        excerpt=excerpt,
        spans=split_at_code,
        trees=_trees(result.graph),
        tiles=[
            (domain, files[domain.name], _heat(domain.suspicion))
            for domain in domains
            if domain.name in files
        ],
        quiet=[
            (len(own), label, own[:_LISTED])
            for status, label in _QUIET_DOMAINS.items()
            if (own := [domain.name for domain in quiet if domain.status == status])
        ],
        factors=list(dict.fromkeys(name for file in result.files for name in wording.factors(file))),
        skips=[
            (reason, count, list(islice((s.path for s in result.skipped if s.reason == reason), _LISTED)))
            for reason, count in wording.skipped_counts(result)
        ],
    )


def _place_of(node: CausalNode) -> Place | None:
    line = max(node.line, 1)
    if not node.path:
        return None
    if node.label == MODULE_NAME:
        return Place(node.path, 1, "", 1, min(max(node.end_line, 1), _OPENING_LINES))
    return Place(node.path, line, node.label, line, max(node.end_line, line))


def _trees(graph: CausalGraph) -> list[_Branch]:
    """From each sub-issue on. A node that is reached again is named again, but not followed."""
    nodes, followed = {node.id: node for node in graph.nodes}, set()

    def branch(link: str, name: str) -> _Branch:
        edges = [edge for edge in graph.edges if edge.source == name and name not in followed]
        followed.add(name)
        return _Branch(
            link, nodes[name], _place_of(nodes[name]), [branch(e.detail or e.kind, e.target) for e in edges]
        )

    targets = {edge.target for edge in graph.edges}
    starts = sorted(nodes, key=targets.__contains__) if graph.edges else []
    return [branch("", name) for name in starts if name not in followed]


def _heat(share: float) -> int:
    """A shade from 0 to 5. The root spreads out the small shares, which most candidates have."""
    return max(0, min(5, math.ceil(6 * math.sqrt(max(share, 0)) - 0.3)))
