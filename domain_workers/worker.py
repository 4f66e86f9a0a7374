"""A worker holds the indexes of some domains and answers the coordinator's requests about them.

The same class runs in the calling process and inside a Ray actor.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from msgspec import structs

from domain_workers import edges
from domain_workers import messages as m
from domain_workers.analysis import Column
from domain_workers.arrays import Floats, Ints, Mask
from domain_workers.channels import Channel, coverage, lexical, phrases, symbol, trace
from domain_workers.channels.semantic import similarities
from domain_workers.channels.semantic.encoder import open_encoder
from domain_workers.commits import CommitRecords, read_commit_records
from domain_workers.index import ShardIndex
from domain_workers.loading import load_shard
from domain_workers.query import Query
from domain_workers.scope import PhraseHits, Scope
from io_bounded.cache import Cache, cache_root
from io_bounded.repository import Repository
from partitions.roles import Role

Reply = TypeVar("Reply")

CHANNELS: tuple[tuple[str, Channel], ...] = (
    ("lexical", phrases.read),
    ("lexical", lexical.read),
    ("symbol", symbol.read),
    ("trace", trace.read),
    ("coverage", coverage.read),
)


class Worker:
    def __init__(self, threads: int = 1) -> None:
        self._threads = threads  # for the encoder, the only work here that releases Python's lock
        self._indexes: dict[str, ShardIndex] = {}
        self._places: dict[str, tuple[str, int]] = {}  # path -> shard, and number in it
        self._phrases: dict[str, PhraseHits] = {}  # by shard, from the last survey
        self._relevance: dict[str, Floats] = {}  # by shard: each unit's score in the last search
        self._source: m.Source | None = None  # of the last shard loaded
        self._opened: Repository | None = None

    def handle(self, request: m.Request[Reply]) -> Reply:
        handlers: dict[type, Any] = {
            m.Load: self._load,
            m.ReadCommits: self._read_commits,
            m.Survey: self._survey,
            m.Search: self._search,
            m.Describe: self._describe,
            m.Follow: self._follow,
            m.Inspect: self._inspect,
            m.Compare: self._compare,
            m.Explain: self._explain,
            m.ListNames: self._list_names,
        }
        reply: Reply = handlers[type(request)](request)
        return reply

    def _load(self, request: m.Load) -> m.Loaded:
        source, name = request.source, request.shard.name
        self._drop(name)
        self._source = source
        repository = self._repository(source.root) if source.root else None
        index, loaded = load_shard(request, _cache(source), repository)
        if index is not None:
            self._indexes[name] = index
            self._places |= {path: (name, file) for file, path in enumerate(index.paths)}
        return loaded

    def _repository(self, root: str) -> Repository:
        if self._opened is None or self._opened.root != Path(root) or self._opened.is_outdated:
            self._opened = Repository(Path(root))
        return self._opened

    def _drop(self, name: str) -> None:
        self._relevance.pop(name, None)
        for path in self._indexes.pop(name).paths if name in self._indexes else ():
            if self._places.get(path, ("",))[0] == name:
                del self._places[path]

    def _read_commits(self, request: m.ReadCommits) -> CommitRecords:
        assert request.source.root is not None
        repository = self._repository(request.source.root)
        return read_commit_records(repository, _cache(request.source), request.commits, request.with_patches)

    def _survey(self, request: m.Survey) -> m.Counts:
        for name in self._indexes.keys() - set(request.shards):
            self._drop(name)
        keys = {name: index.count_files(request.keys) for name, index in self._indexes.items()}
        if request.phrases is None:
            return m.Counts(keys, {})
        finder = phrases.PhraseFinder(request.phrases)
        scans = {name: finder.scan(index) for name, index in self._indexes.items()}
        self._phrases = {name: hits for name, (hits, _) in scans.items()}
        self._relevance = {}  # routing may send this worker no search to replace the last query's
        return m.Counts(keys, {name: counts for name, (_, counts) in scans.items()})

    def _search(self, request: m.Search) -> m.Nominations:
        self._relevance = {name: np.zeros(len(self._indexes[name].units)) for name in request.shards}
        rankings: list[list[m.Nominee]] = [[] for _ in request.ballots]
        # Tests are half of most repositories and have few ballots, so they get a pass of their own.
        for of_tests in (False, True):
            ballots = {n: b for n, b in enumerate(request.ballots) if (b.roles == (Role.TEST,)) == of_tests}
            roles = sorted({role for ballot in ballots.values() for role in ballot.roles})
            allowed = None if of_tests or request.allowed is None else set(request.allowed)
            chosen = {name: _files_with(self._indexes[name], roles, allowed) for name in request.shards}
            chosen = {name: files for name, files in chosen.items() if len(files)}
            if not chosen:
                continue
            scope = self._scope_of(chosen)
            query = request.query.limited_to({lexical.MAIN, *(ballot.feature for ballot in ballots.values())})
            files, units = _features(scope, query)
            for number, ballot in ballots.items():
                rankings[number] = _nominate(
                    scope, ballot, (units if ballot.of_units else files)[ballot.feature]
                )
            relevance = _lifted(scope, units[lexical.MAIN])
            for name, part in zip(chosen, scope.parts, strict=True):
                inside = part.renumber >= 0
                self._relevance[name][inside] = relevance[part.renumber[inside]]
        return m.Nominations(rankings)

    def _shard(self, name: str) -> tuple[ShardIndex, Floats]:
        index = self._indexes[name]
        return index, self._relevance[name] if name in self._relevance else np.zeros(len(index.units))

    def _describe(self, request: m.Describe) -> m.Nodes:
        nodes = []
        for path, unit in request.sites:
            name, file = self._places[path]
            index, relevance = self._shard(name)
            nodes.append(edges.describe(index, file, unit, relevance))
        return m.Nodes(nodes)

    def _follow(self, request: m.Follow) -> m.Holders:
        return edges.follow([self._shard(name) for name in request.shards], request.keys, request.limit)

    def _scope(self, paths: Iterable[str]) -> Scope:
        files = defaultdict(list)
        for path in paths:
            name, file = self._places[path]
            files[name].append(file)
        return self._scope_of({name: np.array(sorted(set(numbers))) for name, numbers in files.items()})

    def _scope_of(self, files: dict[str, Ints]) -> Scope:
        return Scope([(self._indexes[name], self._phrases[name], chosen) for name, chosen in files.items()])

    def _inspect(self, request: m.Inspect) -> m.Facts:
        scope = self._scope(request.paths)
        calls: list[Ints] = [np.stack(index.calls_of(file)[:2], axis=1) for index, file in scope.origins]
        imports = [index.imports_of(file) for index, file in scope.origins]
        features = _features(scope, request.query)
        return m.Facts(scope.paths, scope.roles, scope.unit_starts, scope.units, *features, calls, imports)

    def _compare(self, request: m.Compare) -> m.Cosines:
        assert self._source is not None, "a worker is only asked about files that it has loaded"
        sites, passages = zip(*request.passages, strict=True)
        encoder = open_encoder(request.encoder)
        cosines = similarities(encoder, request.issue, passages, _cache(self._source), self._threads)
        return m.Cosines(list(zip(sites, cosines.tolist(), strict=True)))

    def _explain(self, request: m.Explain) -> m.Reasons:
        scope = self._scope(request.paths)
        query = structs.replace(
            request.query, terms=request.query.terms.limited_to([lexical.MAIN]), in_detail=False
        )
        readings = [(name, channel(scope, query)) for name, channel in CHANNELS]

        def reasons(span: slice) -> dict[str, str]:
            found = defaultdict(list)
            for name, reading in readings:
                if reason := reading.reason(span):
                    found[name].append(reason)
            return {name: "; ".join(parts) for name, parts in found.items()}

        units = [scope.span(scope.file_numbers[path]).start + unit for path, unit in request.sites]
        return m.Reasons(
            {path: reasons(scope.span(file)) for file, path in enumerate(scope.paths)},
            [(site, reasons(slice(u, u + 1))) for site, u in zip(request.sites, units, strict=True)],
        )

    def _list_names(self, request: m.ListNames) -> m.Names:
        names = {}
        for path in request.paths:
            shard, file = self._places[path]
            names[path] = [entity.name for entity in self._indexes[shard].entities_of(file)]
        return m.Names(names)


def _cache(source: m.Source) -> Cache:
    return Cache((Path(source.cache_root) if source.cache_root else cache_root()) / source.folder)


def _files_with(index: ShardIndex, roles: Sequence[Role], allowed: set[str] | None) -> Ints:
    chosen = _among(roles)[index.roles]
    if allowed is not None:
        chosen &= np.array([path in allowed for path in index.paths], bool)
    return np.flatnonzero(chosen)


def _among(roles: Sequence[Role]) -> Mask:
    return np.array([role in roles for role in Role])


def _features(scope: Scope, query: Query) -> tuple[dict[str, Floats], dict[str, Floats]]:
    files: dict[str, Floats] = {}
    units: dict[str, Floats] = {}
    for _, channel in CHANNELS:
        reading = channel(scope, query)
        files |= reading.files
        units |= reading.units
    return files, units


def _lifted(scope: Scope, scores: Floats) -> Floats:
    """A class or module is as relevant as its best member."""
    lifted = scores.copy()
    np.maximum.at(lifted, scope.unit_starts[scope.unit_files] + scope.units[:, Column.PARENT], scores)
    lifted[scope.unit_starts[:-1]] = np.maximum.reduceat(scores, scope.unit_starts[:-1])
    return lifted


def _nominate(scope: Scope, ballot: m.Ballot, scores: Floats) -> list[m.Nominee]:
    rows = np.flatnonzero(scores > 0)
    files = scope.unit_files[rows] if ballot.of_units else rows
    eligible = _among(ballot.roles)[scope.roles[files]]
    rows, files = rows[eligible], files[eligible]
    if len(rows) > ballot.limit:
        # Ties at the cut are all kept for now, so that paths decide them, however shards are laid out.
        reaches_cut = scores[rows] >= np.partition(scores[rows], -ballot.limit)[-ballot.limit]
        rows, files = rows[reaches_cut], files[reaches_cut]
    units = rows - scope.unit_starts[files] if ballot.of_units else np.zeros_like(rows)
    nominees = [
        m.Nominee(score, m.Site(scope.paths[file], unit))
        for score, file, unit in zip(scores[rows].tolist(), files.tolist(), units.tolist(), strict=True)
    ]
    return leading(nominees, ballot.limit)


def leading(nominees: Iterable[m.Nominee], limit: int) -> list[m.Nominee]:
    return sorted(nominees, key=lambda nominee: (-nominee.score, nominee.site))[:limit]
