"""Gathering: from an issue's clues to the findings, by survey, search, expansion and inspection."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice

import numpy as np
from msgspec import structs

from coordinator import expansion as graph_channel
from coordinator.bridges import Bridges
from coordinator.code_graph import CodeGraph
from coordinator.expansion import REACH, Expansion, expand
from coordinator.findings import Findings, merge_facts
from coordinator.intake import read_clues
from coordinator.path_features import path_features, path_links
from coordinator.search import BEST_UNITS, Rankings, search
from coordinator.settings import Question, Settings
from coordinator.survey import Surveyed, survey
from coordinator.workspace import Indexed
from domain_workers.analysis import Column, last_name
from domain_workers.arrays import Floats, Ints, run_starts
from domain_workers.channels import channel_of
from domain_workers.channels.history import SIMILAR, PastCommits
from domain_workers.channels.lexical import term_probes
from domain_workers.channels.phrases import phrase_probes
from domain_workers.channels.symbol import symbol_pins, symbol_probes
from domain_workers.channels.trace import trace_pins
from domain_workers.clues import Clues
from domain_workers.messages import Facts, Inspect
from domain_workers.paths import PathTable
from domain_workers.query import Query
from domain_workers.tokens import key_of
from io_bounded.reads import lines_of
from io_bounded.snapshot import Snapshot, Unreadable
from io_bounded.spectrum import Spectrum
from partitions.config import matcher
from partitions.roles import Role

_HISTORY_NOMINEES = {SIMILAR: 15, "history.similar_both": 12, "history.similar_title": 8, "history.year": 8}
_HISTORY_LEADERS = 200  # of which tests and files that are gone cannot be nominated
_GRAPH_NOMINEES = 15
_MAX_FAILURE_TEXT = 100_000
_LEADERS_FOR_COMPANIONS = 3
_COMPANIONS = 10


@dataclass(frozen=True)
class Gathered:
    """The findings, and what explaining them takes."""

    findings: Findings | None  # None when nothing matched
    clues: Clues
    surveyed: Surveyed
    expansion: Expansion
    code: CodeGraph
    bridges: Bridges
    past: PastCommits | None
    source_of: Callable[[str], list[str]]  # a file's lines, read once in a query


def build_query(clues: Clues, spectrum: Spectrum | None, table: PathTable, without: Collection[str]) -> Query:
    pins = symbol_pins(clues, table) + trace_pins(clues.frames, table)
    return Query(
        terms=term_probes(clues),
        symbols=symbol_probes(clues),
        phrases=phrase_probes(clues),
        pins=[pin for pin in pins if channel_of(pin.feature) not in without],
        spectra=spectrum.files if spectrum else {},
        failing_tests=len(spectrum.failing) if spectrum else 0,
    )


def gather(
    indexed: Indexed, clues: Clues, spectrum: Spectrum | None, question: Question, settings: Settings
) -> Gathered:
    crew, table, without = indexed.crew, indexed.plan.division.table, settings.without
    clues = _with_failures(clues, spectrum)
    query = build_query(clues, spectrum, table, without)
    history = indexed.history
    past = None if isinstance(history, str) else PastCommits(history, query.terms, question.hidden_commits)
    is_candidate = _candidate_test(indexed, question)
    allowed = list(filter(is_candidate, crew.worker_of)) if question.include or question.exclude else None

    surveyed = survey(crew, query, settings.routing and allowed is None)
    rankings = search(crew, surveyed, question.rank_tests, allowed)
    code = CodeGraph(crew, table, surveyed.shards)
    best_units = rankings.merged[BEST_UNITS]
    symptoms = rankings.symptoms(without) if "graph" not in without else {}
    expansion = expand(code, symptoms, best_units[0].score if best_units else 1.0)
    bridges = Bridges(rankings, crew, code, table)
    for feature, sites in (
        ("history.with_symptoms", symptoms),
        ("history.with_test_functions", bridges.test_units),
    ):
        if past is not None:
            names = ((node.site.path, key_of(last_name(node.name))) for node in code.nodes(sites))
            past.follow_functions(feature, dict(zip(names, sites.values(), strict=True)))

    paths = _candidates(surveyed.query, rankings, expansion, bridges, past, is_candidate, without)
    findings = None
    if paths:
        facts = merge_facts(crew.ask_paths(paths, lambda own: Inspect(surveyed.query, own)))
        findings = _findings(facts, clues, surveyed.query, indexed, expansion, bridges, past).without(without)
    source_of = cache(partial(_source, indexed.plan.snapshot))
    return Gathered(findings, clues, surveyed, expansion, code, bridges, past, source_of)


def _source(snapshot: Snapshot, path: str) -> list[str]:
    try:
        return lines_of(snapshot, path)
    except Unreadable:  # edited while the query ran
        return []


def _with_failures(clues: Clues, spectrum: Spectrum | None) -> Clues:
    """The frames and messages of failing tests count like those of the issue."""
    if spectrum is None or not spectrum.tracebacks.strip():
        return clues
    failures = read_clues("Failing tests\n\n" + spectrum.tracebacks[:_MAX_FAILURE_TEXT])
    first = 1 + max((frame.trace for frame in clues.frames), default=-1)
    return structs.replace(
        clues,
        frames=clues.frames + tuple(structs.replace(f, trace=first + f.trace) for f in failures.frames),
        exceptions=tuple(dict.fromkeys(clues.exceptions + failures.exceptions)),
        messages=tuple(dict.fromkeys(clues.messages + failures.messages)),
    )


def _candidate_test(indexed: Indexed, question: Question) -> Callable[[str], bool]:
    roles, searched = indexed.plan.division.layout.roles, indexed.crew.worker_of
    is_included, is_excluded = matcher(question.include), matcher(question.exclude)
    return lambda path: (
        path in searched
        and (question.rank_tests or roles[path] is not Role.TEST)
        and (not question.include or is_included(path))
        and not is_excluded(path)
    )


def _candidates(
    query: Query,
    rankings: Rankings,
    expansion: Expansion,
    bridges: Bridges,
    past: PastCommits | None,
    is_candidate: Callable[[str], bool],
    without: Collection[str],
) -> list[str]:
    reach = expansion.scores[REACH]
    reached = dict.fromkeys(site.path for site in sorted(reach, key=lambda site: (-reach[site], site)))
    paths = [*rankings.paths(without), *(pin.path for pin in query.pins), *list(reached)[:_GRAPH_NOMINEES]]
    if "graph" not in without:
        paths += bridges.leaders(past)
    if past is not None:
        leaders = list(dict.fromkeys(site.path for _, site in rankings.merged[BEST_UNITS]))
        paths += islice(filter(is_candidate, past.companions(leaders[:_LEADERS_FOR_COMPANIONS])), _COMPANIONS)
        for feature, limit in _HISTORY_NOMINEES.items():
            # Recent activity says nothing about this issue, so it only adds to what something else found.
            if feature != "history.year" or any(map(is_candidate, paths)):
                paths += islice(filter(is_candidate, past.leaders(feature, _HISTORY_LEADERS)), limit)
    return sorted(set(filter(is_candidate, paths)))


def _findings(
    facts: Facts,
    clues: Clues,
    query: Query,
    indexed: Indexed,
    expansion: Expansion,
    bridges: Bridges,
    past: PastCommits | None,
) -> Findings:
    paths, names, table = facts.paths, facts.units[:, Column.NAME], indexed.plan.division.table
    files = facts.file_features | path_features(paths, clues, table) | bridges.file_features(paths, past)
    entities = facts.unit_features | bridges.unit_features(names) | _graph_features(facts, expansion)
    links = path_links(paths, facts.imports, table)
    if past is not None:
        files |= past.file_features(paths)
        entities |= past.unit_features(paths, np.arange(len(paths)).repeat(np.diff(facts.unit_starts)), names)
        links["history.co_change"] = past.co_change(paths, paths)
    issue = {
        "prose": len(clues.prose),
        "code": len(clues.code),
        "sub_issues": len(clues.sub_issues),
        "mentions": len(clues.mentions),
        "frames": len(clues.frames),
        "files": query.totals.files,
    }
    return Findings(
        paths,
        facts.roles,
        facts.unit_starts,
        facts.units,
        _distinct_calls(facts),
        files,
        entities,
        links,
        {name: float(value) for name, value in issue.items()},
    )


def _graph_features(facts: Facts, expansion: Expansion) -> dict[str, Floats]:
    first_units = dict(zip(facts.paths, facts.unit_starts.tolist(), strict=False))
    features: dict[str, Floats] = {}
    for name in graph_channel.FEATURES:
        features[name] = np.zeros(len(facts.units))
        for (path, unit), score in expansion.scores[name].items():
            if path in first_units:
                features[name][first_units[path] + unit] = score
    return features


def _distinct_calls(facts: Facts) -> Ints:
    calls = np.concatenate(facts.calls).astype(np.int64)
    units = calls[:, 0] + facts.unit_starts[:-1].repeat([len(file_calls) for file_calls in facts.calls])
    pairs = np.sort(units << 32 | calls[:, 1])
    pairs = pairs[run_starts(pairs)]
    return np.stack([pairs >> 32, pairs & 0xFFFFFFFF], axis=1).astype(np.int32)
