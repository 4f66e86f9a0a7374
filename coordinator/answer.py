"""The answer: the fused ranking put into words. Every sentence restates evidence that was computed."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

from coordinator.causes import Grounding, route_in_words, route_to
from coordinator.change_set import tie_to_leader
from coordinator.findings import Findings
from coordinator.fusion import Fused
from coordinator.fusion.model import Model
from coordinator.fusion.opinions import unit_opinions
from coordinator.gathering import Gathered
from coordinator.result import CausalGraph, Change, EntityCandidate, Evidence, FileCandidate, Gate, Statement
from coordinator.semantic import semantic_reason
from coordinator.statements import own_lines, read_lines, suspect_statements
from coordinator.workspace import Indexed
from domain_workers.analysis import Column, last_name
from domain_workers.arrays import Floats
from domain_workers.messages import Explain, Site
from io_bounded.reads import lines_of
from io_bounded.snapshot import Unreadable

_STORIES = 3
_DIGITS = 6
# Among channels that like a candidate equally, the more specific evidence is told first.
_TELLING = {"trace": 1.5, "coverage": 1.3, "symbol": 1.2, "lexical": 1.0, "graph": 0.8, "history": 0.7}
_BRIDGES = (
    ("graph.test_namesake", "a test file that matches the issue is named after it"),
    ("graph.test_imports", "a test file that matches the issue imports it"),
)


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
        self._file_reasons = {path: self._on(found) for r in replies for path, found in r.files.items()}
        self._site_reasons = {site: self._on(found) for reply in replies for site, found in reply.sites}

    def _on(self, reasons: dict[str, str]) -> dict[str, str]:
        return {channel: text for channel, text in reasons.items() if text and channel not in self._without}

    def file(self, file: int, rank: int) -> FileCandidate:
        findings, gathered = self._findings, self._gathered
        path = findings.paths[file]
        support = {channel: round(float(scores[file]), 3) for channel, scores in self._opinions.items()}
        reach = gathered.expansion.scores["graph.reach"]
        entries = [
            s for s, route in gathered.expansion.routes.items() if s.path == path != route[0].source.path
        ]
        routes = (self._route(site) for site in sorted(entries, key=lambda site: (-reach[site], site)))
        bridged = (words for name, words in _BRIDGES if name in findings.files and findings.files[name][file])
        reasons = self._file_reasons[path] | {
            "graph": next(filter(None, routes), "") or next(bridged, ""),
            "history": gathered.past.reason(path) if gathered.past else "",
            "semantic": semantic_reason(findings, slice(*findings.unit_starts[file : file + 2])),
        }
        evidence = _strongest_first(self._on(reasons), support)
        score = round(float(self._fused.files[file]), _DIGITS)
        story = _story(path, evidence) if rank < _STORIES else ""
        return FileCandidate(
            path, self._indexed.plan.division.domain_of[path], score, evidence, support, story
        )

    def change(self, file: int, leader: int) -> Change:
        candidate = self.file(file, _STORIES)
        reasons = [found.detail for found in candidate.evidence[:1]]
        tie = tie_to_leader(self._findings, leader, file) if file != leader else ""
        return Change(candidate.path, "; ".join(filter(None, [*reasons, tie])) or "ranks among the leaders")

    def entities(self, lines_model: Model) -> list[EntityCandidate]:
        findings, past, opinions = self._findings, self._gathered.past, unit_opinions(self._findings)
        source_of = cache(lambda path: lines_of(self._indexed.plan.snapshot, path))

        def statements_of(site: Site, unit: int) -> list[Statement]:
            try:
                source = source_of(site.path)
            except Unreadable:  # edited while the query ran
                return []
            first = unit - site.unit
            units = findings.units[first : findings.unit_starts[findings.paths.index(site.path) + 1]]
            if not (numbers := own_lines(source, units, site.unit)):
                return []
            lines = read_lines(site.path, source, numbers, self._gathered.surveyed.query)
            return suspect_statements(lines, lines_model, self._without)

        entities = []
        for rank, (row, node) in enumerate(
            zip(self._rows, self._gathered.code.nodes(self._sites), strict=True)
        ):
            unit, site = int(self._fused.units[row]), node.site
            tested = (
                "graph.test_calls" in findings.entities and findings.entities["graph.test_calls"][unit] > 0
            )
            reasons = self._site_reasons[site] | {
                "graph": self._route(site) or "a test that matches the issue calls this name" * bool(tested),
                "history": past.reason(site.path, int(findings.units[unit, Column.NAME])) if past else "",
                "semantic": semantic_reason(findings, slice(unit, unit + 1)),
            }
            evidence = _strongest_first(self._on(reasons), {c: float(s[unit]) for c, s in opinions.items()})
            statements = statements_of(site, unit)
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
                    story=_story(node.name if site.unit else site.path, evidence) if rank < _STORIES else "",
                )
            )
        return entities

    def graph(self) -> CausalGraph:
        return self._grounding.graph(self._site_reasons)

    def _route(self, site: Site) -> str:
        route = route_to(site, self._gathered.expansion)
        return route_in_words(route, self._gathered.code) if route else ""


def _strongest_first(reasons: dict[str, str], support: dict[str, float]) -> list[Evidence]:
    order = sorted(reasons, key=lambda name: (-support.get(name, 0.0) * _TELLING.get(name, 0.5), name))
    return [Evidence(channel, reasons[channel]) for channel in order]


def _story(subject: str, evidence: list[Evidence]) -> str:
    """A detail is either a predicate of its candidate ("defines x") or a clause of its own."""
    sentences: list[str] = []
    for found in evidence[:2]:
        detail = found.detail.split("; ")[0]
        name = "It" if sentences else subject
        if detail.startswith(f"defines {subject},") or detail.startswith(f"defines {last_name(subject)},"):
            sentences.append(f"{name} is named in the issue.")
        elif detail.startswith("changed "):
            sentences.append(f"{name} was {detail}.")
        elif detail.startswith(("defines ", "declares ", "calls ", "extends ", "shares ", "holds ")):
            sentences.append(f"{name} {detail}{' with the issue' * detail.startswith('shares ')}.")
        else:
            sentences.append(f"Also, {detail}." if sentences else f"{subject} is suspect because {detail}.")
    return " ".join(sentences)
