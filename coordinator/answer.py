"""The answer: the fused ranking put into words. Every sentence restates evidence that was computed."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from coordinator.causes import Grounding, name_of, route_in_words, route_to
from coordinator.change_set import tie_to_leader
from coordinator.expansion import REACH
from coordinator.findings import Findings
from coordinator.fusion import Fused
from coordinator.fusion.model import Model
from coordinator.fusion.opinions import unit_opinions
from coordinator.gathering import Gathered
from coordinator.result import CausalGraph, Change, EntityCandidate, Evidence, FileCandidate, Gate, Statement
from coordinator.semantic import semantic_reason
from coordinator.statements import own_lines, read_lines, suspect_statements
from coordinator.story import story_of, strongest_first
from coordinator.workspace import Indexed
from domain_workers.analysis import Column
from domain_workers.arrays import Floats
from domain_workers.messages import Explain, Site

_STORIES = 3  # the leading files, and the leading entities, that get one
_DIGITS = 6
_BRIDGES = (
    ("graph.test_namesake", "a test file that matches the issue is named after it"),
    ("graph.test_imports", "a test file that matches the issue imports it"),
)
_TEST_CALLS = "graph.test_calls"


class Verdict(NamedTuple):
    """All that a query decided. Files are given by their place in the findings."""

    findings: Findings
    fused: Fused
    opinions: dict[str, Floats]
    gate: Gate
    changed: list[int]


class Answer:
    """Describes the given files, and the `top` leading entities."""

    def __init__(
        self,
        indexed: Indexed,
        gathered: Gathered,
        verdict: Verdict,
        files: Sequence[int],
        top: int,
        without: Collection[str],
    ) -> None:
        findings, fused = verdict.findings, verdict.fused
        self._indexed, self._gathered, self._without = indexed, gathered, without
        self._findings, self._fused, self._opinions = findings, fused, verdict.opinions
        self._rows: list[int] = fused.unit_order()[:top].tolist()
        self._sites = [findings.site(fused.units[row]) for row in self._rows]
        self._grounding = Grounding(
            gathered.clues.sub_issues, findings, fused, gathered.expansion, gathered.code
        )
        sites = list(dict.fromkeys(self._sites + self._grounding.sites))
        replies = indexed.crew.ask_paths(
            [*(findings.paths[file] for file in files), *(site.path for site in sites)],
            lambda own: Explain(gathered.surveyed.query, own, [site for site in sites if site.path in own]),
        )
        self._file_reasons = {path: found for reply in replies for path, found in reply.files.items()}
        self._site_reasons = {site: self._usable(found) for reply in replies for site, found in reply.sites}

    def file(self, file: int, rank: int) -> FileCandidate:
        path, evidence = self._findings.paths[file], self._file_evidence(file)
        return FileCandidate(
            path=path,
            domain=self._indexed.plan.division.domain_of[path],
            score=round(float(self._fused.files[file]), _DIGITS),
            evidence=evidence,
            support=self._support(file),
            story=story_of(path, evidence) if rank < _STORIES else "",
        )

    def change(self, file: int, leader: int) -> Change:
        reasons = [found.detail for found in self._file_evidence(file)[:1]]
        if file != leader and (tie := tie_to_leader(self._findings, leader, file)):
            reasons.append(tie)
        return Change(self._findings.paths[file], "; ".join(reasons) or "ranks among the leaders")

    def entities(self, lines_model: Model) -> list[EntityCandidate]:
        opinions = unit_opinions(self._findings)
        nodes = self._gathered.code.nodes(self._sites)
        entities = []
        for rank, (row, node) in enumerate(zip(self._rows, nodes, strict=True)):
            unit, site = int(self._fused.units[row]), node.site
            support = {channel: float(scores[unit]) for channel, scores in opinions.items()}
            evidence = strongest_first(self._entity_reasons(site, unit), support)
            statements = self._statements(site, lines_model)
            entities.append(
                EntityCandidate(
                    path=site.path,
                    name=node.name,
                    kind=node.kind,
                    start_line=node.start_line,
                    end_line=node.end_line,
                    score=round(float(self._fused.entities[row]), _DIGITS),
                    lines=[statement.line for statement in statements],
                    evidence=evidence,
                    statements=statements,
                    story=story_of(name_of(node), evidence) if rank < _STORIES else "",
                )
            )
        return entities

    def graph(self) -> CausalGraph:
        return self._grounding.graph(self._site_reasons)

    def _support(self, file: int) -> dict[str, float]:
        return {channel: round(float(scores[file]), 3) for channel, scores in self._opinions.items()}

    def _file_evidence(self, file: int) -> list[Evidence]:
        findings, past = self._findings, self._gathered.past
        path = findings.paths[file]
        bridged = (words for name, words in _BRIDGES if name in findings.files and findings.files[name][file])
        reasons = self._file_reasons[path] | {
            "graph": self._route_into(path) or next(bridged, ""),
            "history": past.reason(path) if past else "",
            "semantic": semantic_reason(findings, slice(*findings.unit_starts[file : file + 2])),
        }
        return strongest_first(self._usable(reasons), self._support(file))

    def _entity_reasons(self, site: Site, unit: int) -> dict[str, str]:
        findings, past = self._findings, self._gathered.past
        tested = _TEST_CALLS in findings.entities and findings.entities[_TEST_CALLS][unit] > 0
        reasons = self._site_reasons[site] | {
            "graph": self._route(site) or ("a test that matches the issue calls this name" if tested else ""),
            "history": past.reason(site.path, int(findings.units[unit, Column.NAME])) if past else "",
            "semantic": semantic_reason(findings, slice(unit, unit + 1)),
        }
        return self._usable(reasons)

    def _usable(self, reasons: dict[str, str]) -> dict[str, str]:
        return {channel: text for channel, text in reasons.items() if text and channel not in self._without}

    def _route(self, site: Site) -> str:
        route = route_to(site, self._gathered.expansion)
        return route_in_words(route, self._gathered.code) if route else ""

    def _route_into(self, path: str) -> str:
        """The route from another file to the site that the graph reached most strongly."""
        expansion = self._gathered.expansion
        entered = [s for s, route in expansion.routes.items() if s.path == path != route[0].source.path]
        entered.sort(key=lambda site: (-expansion.scores[REACH][site], site))
        return next(filter(None, map(self._route, entered)), "")

    def _statements(self, site: Site, model: Model) -> list[Statement]:
        source = self._gathered.source_of(site.path)
        units = self._findings.units_of(self._findings.paths.index(site.path))
        if not (numbers := own_lines(source, units, site.unit)):
            return []
        lines = read_lines(site.path, source, numbers, self._gathered.surveyed.query)
        return suspect_statements(lines, model, self._without)
