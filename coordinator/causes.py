"""The causal graph: each sub-issue, the symptom site that grounds it, and real edges on to a cause."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from coordinator.code_graph import CodeGraph, Edge
from coordinator.expansion import Expansion
from coordinator.findings import Findings
from coordinator.fusion import Fused
from coordinator.result import CausalEdge, CausalGraph, CausalNode
from domain_workers.channels.lexical import SUB_ISSUE
from domain_workers.messages import Site

MAX_CAUSES = 3
_LONGEST_ROUTE = 4
_MAX_LABEL = 120


def route_to(site: Site, expansion: Expansion) -> tuple[Edge, ...]:
    """From a symptom that shows more plainly than the site itself does. Empty if there is none."""
    route = expansion.routes.get(site, ())
    if not 0 < len(route) <= _LONGEST_ROUTE:
        return ()
    return route if expansion.symptoms[route[0].source] > expansion.symptoms.get(site, 0.0) else ()


def route_in_words(route: Sequence[Edge], code: CodeGraph) -> str:
    names = [
        node.name if node.site.unit else node.site.path
        for node in code.nodes([route[0].source, *(e.target for e in route)])
    ]
    return names[0] + ", which".join(
        f" {edge.link.words} {name}" for edge, name in zip(route, names[1:], strict=True)
    )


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
        self._edges = [edge for cause in self._causes for edge in route_to(cause, expansion)]
        scores = np.array(
            [findings.entities[f"{SUB_ISSUE}{n}"] for n in range(len(sub_issues))]
        )  # [sub, unit]
        scores = scores / np.maximum(scores.max(axis=1, keepdims=True), 1e-9)
        first_units = dict(zip(findings.paths, findings.unit_starts.tolist(), strict=False))

        self._grounds: dict[tuple[int, Site], None] = {}
        for cause in self._causes:
            symptom = next((edge.source for edge in route_to(cause, expansion)), cause)
            start = symptom if symptom.path in first_units else cause
            self._grounds[int(scores[:, first_units[start.path] + start.unit].argmax()), start] = None
        for number in sorted(set(range(len(sub_issues))) - {number for number, _ in self._grounds}):
            fit = scores[number, fused.units] * fused.entities**0.25
            if fit.max() > 0:
                self._grounds[number, findings.site(fused.units[fit.argmax()])] = None
        linked = {site for edge in self._edges for site in (edge.source, edge.target)} | set(self._causes)
        loose = [site for site in self.sites if site not in linked]
        self._edges += {e.source: e for e in code.edges(loose)[::-1] if e.target in self._causes}.values()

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
            channels = [name for name in ("trace", "coverage", "symbol", "lexical") if name in reasons[site]]
            edges += [
                CausalEdge(f"s{number + 1}", ids[site], name, reasons[site][name]) for name in channels[:1]
            ]
        edges += [CausalEdge(ids[e.source], ids[e.target], e.link.kind, e.link.words) for e in self._edges]
        return CausalGraph(nodes, list(dict.fromkeys(edges)))

    def _role(self, site: Site) -> Literal["symptom", "step", "cause"]:
        return "cause" if site in self._causes else "symptom" if site in self.sites else "step"
