"""The causal graph: each sub-issue, the symptom site that grounds it, and real edges on to a cause."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from coordinator.code_graph import CodeGraph, Edge
from coordinator.expansion import Expansion
from coordinator.findings import Findings
from coordinator.fusion import Fused
from coordinator.result import CausalEdge, CausalGraph, CausalNode
from domain_workers.arrays import Floats
from domain_workers.channels.lexical import SUB_ISSUE
from domain_workers.messages import Node, Site

MAX_CAUSES = 3
_LONGEST_ROUTE = 4
_MAX_LABEL = 120
_GROUNDING_CHANNELS = ("trace", "coverage", "symbol", "lexical")  # the most specific first
_SUSPICION_POWER = 0.25  # a sub-issue's own words count for more than the chance for the whole issue


def name_of(node: Node) -> str:
    """In a sentence, a file's path stands for the code outside its definitions."""
    return node.name if node.site.unit else node.site.path


def route_to(site: Site, expansion: Expansion) -> tuple[Edge, ...]:
    """From a symptom that shows more plainly than the site itself does. Empty if there is none."""
    route = expansion.routes.get(site, ())
    if not 0 < len(route) <= _LONGEST_ROUTE:
        return ()
    return route if expansion.symptoms[route[0].source] > expansion.symptoms.get(site, 0.0) else ()


def route_in_words(route: Sequence[Edge], code: CodeGraph) -> str:
    start, *names = map(name_of, code.nodes([route[0].source, *(edge.target for edge in route)]))
    steps = (f"{edge.link.words} {name}" for edge, name in zip(route, names, strict=True))
    return f"{start} {', which '.join(steps)}"


class Grounding:
    """Which sites the graph will hold. It is made in two steps, so that their reasons can be fetched."""

    def __init__(
        self,
        sub_issues: Sequence[str],
        findings: Findings,
        fused: Fused,
        expansion: Expansion,
        code: CodeGraph,
    ) -> None:
        self._sub_issues, self._code = sub_issues, code
        self._causes = [findings.site(fused.units[row]) for row in fused.unit_order()[:MAX_CAUSES]]
        self._grounds = _grounds(
            self._causes, _likeness(len(sub_issues), findings), findings, fused, expansion
        )
        self._edges = [edge for cause in self._causes for edge in route_to(cause, expansion)]

        # A site that no route touches is tied to a cause by its first direct edge, if it has one.
        linked = {site for edge in self._edges for site in (edge.source, edge.target)} | set(self._causes)
        direct = code.edges([site for site in self.sites if site not in linked])
        self._edges += {
            edge.source: edge for edge in reversed(direct) if edge.target in self._causes
        }.values()

    @property
    def sites(self) -> list[Site]:
        """Those that ground a sub-issue."""
        return list(dict.fromkeys(site for _, site in self._grounds))

    def graph(self, reasons: dict[Site, dict[str, str]]) -> CausalGraph:
        ends = (site for edge in self._edges for site in (edge.source, edge.target))
        sites = list(dict.fromkeys([*self.sites, *ends, *self._causes]))
        ids = {site: f"e{number}" for number, site in enumerate(sites, 1)}
        nodes = [
            CausalNode(f"s{n}", "sub_issue", text[:_MAX_LABEL]) for n, text in enumerate(self._sub_issues, 1)
        ]
        nodes += [
            CausalNode(ids[node.site], self._role(node.site), node.name, node.site.path, node.start_line)
            for node in self._code.nodes(sites)
        ]
        edges = []
        for number, site in self._grounds:
            if channel := next((name for name in _GROUNDING_CHANNELS if name in reasons[site]), None):
                edges.append(CausalEdge(f"s{number + 1}", ids[site], channel, reasons[site][channel]))
        edges += [CausalEdge(ids[e.source], ids[e.target], e.link.kind, e.link.words) for e in self._edges]
        return CausalGraph(nodes, list(dict.fromkeys(edges)))

    def _role(self, site: Site) -> Literal["symptom", "step", "cause"]:
        return "cause" if site in self._causes else "symptom" if site in self.sites else "step"


def _likeness(sub_issues: int, findings: Findings) -> Floats:
    """[sub-issue, unit]: how well their words match, as a share of that sub-issue's best."""
    scores = np.array([findings.entities[f"{SUB_ISSUE}{number}"] for number in range(sub_issues)])
    shares: Floats = scores / np.maximum(scores.max(axis=1, keepdims=True), 1e-9)
    return shares


def _grounds(
    causes: list[Site], likeness: Floats, findings: Findings, fused: Fused, expansion: Expansion
) -> list[tuple[int, Site]]:
    """Sub-issues, by number, with sites. Each cause's symptom takes one; the others take their best match."""
    first_units = dict(zip(findings.paths, findings.unit_starts.tolist(), strict=False))
    grounds = []
    for cause in causes:
        symptom = next((edge.source for edge in route_to(cause, expansion)), cause)
        start = symptom if symptom.path in first_units else cause
        grounds.append((int(likeness[:, first_units[start.path] + start.unit].argmax()), start))
    for number in sorted(set(range(len(likeness))) - {number for number, _ in grounds}):
        fit = likeness[number, fused.units] * fused.entities**_SUSPICION_POWER
        if fit.max() > 0:
            grounds.append((number, findings.site(fused.units[fit.argmax()])))
    return list(dict.fromkeys(grounds))
