"""A worker holds the indexes of some domains and answers the coordinator's requests about them.

The same class runs in the calling process and inside a Ray actor.
"""

from collections import ChainMap
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from msgspec import structs

from domain_workers import protocol as m
from domain_workers.arrays import Floats, Ints, Mask, run_starts
from domain_workers.channels import CHANNELS
from domain_workers.channels.channel import Scores
from domain_workers.channels.lexical import MAIN, TERMS
from domain_workers.channels.phrases import PHRASES, PhraseFinder
from domain_workers.channels.semantic import similarities
from domain_workers.history.commits import CommitRecords, read_commit_records
from domain_workers.index.analysis import Column
from domain_workers.index.scope import Scope, among
from domain_workers.index.shard import ShardIndex
from domain_workers.query import Query, Retrieval
from domain_workers.reasons import Reason
from domain_workers.text.encoder import open_encoder
from domain_workers.worker.loading import load_shard
from io_bounded.cache.store import Cache, cache_root
from io_bounded.snapshot.repository import Repository
from partitions.roles import Role

Reply = TypeVar("Reply")

_BATCH_ENTITIES = 50_000  # searched at once, so that their scores stay in the processor's cache


class Worker:
    def __init__(self, threads: int = 1) -> None:
        self._threads = threads  # for the encoder, the only work here that releases Python's lock
        self._indexes: dict[str, ShardIndex] = {}
        self._finder = PhraseFinder(np.zeros(0, np.uint64))  # it saves a query's later requests a scan
        self._source: m.Source | None = None  # of the last shard loaded
        self._opened: Repository | None = None

    def handle(self, request: m.Request[Reply]) -> Reply:
        handlers: dict[type, Any] = {
            m.Recall: self._recall,
            m.Open: self._open,
            m.Load: self._load,
            m.ReadCommits: self._read_commits,
            m.CopyGraphs: self._copy_graphs,
            m.CountKeys: self._count_keys,
            m.FindFiles: self._find_files,
            m.Search: self._search,
            m.Inspect: self._inspect,
            m.Compare: self._compare,
            m.Explain: self._explain,
        }
        reply: Reply = handlers[type(request)](request)
        return reply

    def _recall(self, request: m.Recall) -> list[str]:
        known = _cache(request.source).load_records(list(map(_home_key, request.shards)), bool)
        return [name for name in request.shards if _home_key(name) in known]

    def _open(self, request: m.Open) -> dict[str, m.Loaded]:
        self._indexes = {name: self._indexes[name] for name in request.kept}
        cache = _cache(request.source)
        stored = {shard.name: cache.load_index(shard.key, ShardIndex) for shard in request.shards}
        return {
            name: self._hold(request.source, name, index, m.Loaded([], index.totals, index.skipped))
            for name, index in stored.items()
            if index is not None
        }

    def _load(self, request: m.Load) -> m.Loaded:
        source, name, cache = request.source, request.shard.name, _cache(request.source)
        index, loaded = load_shard(request, cache, self._repository(source))
        if index is not None and source.root is None:
            cache.store_records({_home_key(name): True})
        return loaded if index is None else self._hold(source, name, index, loaded)

    def _hold(self, source: m.Source, name: str, index: ShardIndex, loaded: m.Loaded) -> m.Loaded:
        self._source, self._indexes[name] = source, index
        return structs.replace(loaded, index=index) if source.in_process else loaded

    def _repository(self, source: m.Source) -> Repository | None:
        """A worker on another machine has none."""
        if source.root is None:
            return None
        root = Path(source.root)
        if self._opened is None or self._opened.root != root or self._opened.is_outdated:
            self._opened = Repository(root)
        return self._opened

    def _read_commits(self, request: m.ReadCommits) -> CommitRecords:
        repository = self._repository(request.source)
        assert repository is not None
        return read_commit_records(repository, _cache(request.source), request.commits, request.with_patches)

    def _copy_graphs(self, request: m.CopyGraphs) -> list[ShardIndex]:
        return [self._indexes[name].graph() for name in request.shards]

    def _count_keys(self, request: m.CountKeys) -> Ints:
        self._finder = PhraseFinder(request.phrases)
        order = request.keys.argsort()  # neighbouring searches share their pages
        keys, key_ids, files, sizes = request.keys[order], [], [], []
        for index in map(self._indexes.__getitem__, request.shards):
            (present, _, counts), (phrases, frequencies) = index.count_files(keys), self._finder.count(index)
            key_ids += [order[present], phrases + len(keys)]
            files += [counts, frequencies]
            sizes.append(len(present) + len(phrases))
        places = np.arange(len(sizes)).repeat(sizes)
        return np.column_stack([places, np.concatenate(key_ids), np.concatenate(files)]).astype(np.int32)

    def _find_files(self, request: m.FindFiles) -> list[str]:
        paths: list[str] = []
        for index in map(self._indexes.__getitem__, request.shards):
            key_ids, entities, _ = index.lookup(request.keys)
            files = index.entity_starts.searchsorted(entities, side="right") - 1
            held = np.bincount(files[run_starts(key_ids, files)], minlength=len(index.roles))
            paths += map(index.paths.__getitem__, np.flatnonzero(held == len(request.keys)).tolist())
        return paths

    def _search(self, request: m.Search) -> m.Found:
        found = m.Found([[] for _ in request.retrievals], {})
        # Tests are half of most repositories and have few retrievals, so they get a pass of their own.
        for of_tests in (False, True):
            retrievals = {
                n: r for n, r in enumerate(request.retrievals) if (r.roles == (Role.TEST,)) == of_tests
            }
            roles = sorted({role for retrieval in retrievals.values() for role in retrieval.roles})
            allowed = None if of_tests or request.allowed is None else set(request.allowed)
            query = request.query.limited_to({MAIN, *(one.feature for one in retrievals.values())})
            wanted = {(MAIN, True), *((one.feature, one.of_entities) for one in retrievals.values())}
            for chosen in self._batches(request.shards, among(roles), allowed):
                scope = self._scope_of(chosen, query, wanted)
                files, entities = _features(scope, query)
                for number, retrieval in retrievals.items():
                    features = entities if retrieval.of_entities else files
                    top = _top_candidates(scope, retrieval, features[retrieval.feature])
                    found.tops[number] = leading(found.tops[number] + top, retrieval.limit)
                if not of_tests:
                    # An entity outside the scope has the number -1, and so gets the 0 at the end.
                    relevance = np.append(_lifted(scope, entities[MAIN]), 0).astype(np.float32)
                    for name, part in zip(chosen, scope.parts, strict=True):
                        found.relevance[name] = relevance.take(part.renumber)
        return found

    def _batches(self, shards: list[str], roles: Mask, allowed: set[str] | None) -> Iterator[dict[str, Ints]]:
        """The files with these roles, by shard."""
        batch: dict[str, Ints] = {}
        entities = 0
        for name in shards:
            chosen = roles.take((index := self._indexes[name]).roles)
            if allowed is not None:
                chosen &= np.array([path in allowed for path in index.paths], bool)
            if len(files := chosen.nonzero()[0]):
                batch[name] = files
                entities += len(index.entity_rows)
            if entities > _BATCH_ENTITIES:
                yield batch
                batch, entities = {}, 0
        if batch:
            yield batch

    def _scope(self, files: m.Files, query: Query, wanted: set[tuple[str, bool]] | None = None) -> Scope:
        numbers = {
            name: np.array(list(map(self._indexes[name].number_of, own))) for name, own in files.items()
        }
        return self._scope_of(numbers, query, wanted)

    def _scope_of(self, files: dict[str, Ints], query: Query, wanted: set[tuple[str, bool]] | None) -> Scope:
        if not self._finder.covers(phrases := query.keys[PHRASES].keys):
            self._finder = PhraseFinder(phrases)
        indexes = map(self._indexes.__getitem__, files)
        return Scope(
            [(i, self._finder.hits(i), own) for i, own in zip(indexes, files.values(), strict=True)], wanted
        )

    def _inspect(self, request: m.Inspect) -> m.Features:
        files, entities = _features(self._scope(request.files, request.query), request.query)
        file_names, entity_names = sorted(files), sorted(entities)
        return m.Features(
            file_names,
            np.array([files[name] for name in file_names]),
            entity_names,
            np.array([entities[name] for name in entity_names], np.float32),  # most of a query's bytes
        )

    def _compare(self, request: m.Compare) -> list[tuple[m.EntityId, float]]:
        assert self._source is not None, "a worker is only asked about files that it has loaded"
        ids, passages = zip(*request.passages, strict=True)
        encoder = open_encoder(request.encoder)
        cosines = similarities(encoder, request.issue, passages, _cache(self._source), self._threads)
        return list(zip(ids, cosines.tolist(), strict=True))

    def _explain(self, request: m.Explain) -> m.Reasons:
        scope = self._scope(request.files, request.query, set())
        terms = request.query.keys[TERMS].limited_to([MAIN])
        query = structs.replace(request.query, keys=request.query.keys | {TERMS: terms}, in_detail=False)
        scores = _scores(scope, query)

        def reasons(span: slice) -> list[Reason]:
            return [reason for found in scores for reason in found.reasons(span)]

        spans = {scope.path_of(file): scope.span(file) for file in range(scope.size)}
        rows = [spans[path].start + number for path, number in request.ids]
        return m.Reasons(
            {path: reasons(span) for path, span in spans.items()},
            [(found, reasons(slice(row, row + 1))) for found, row in zip(request.ids, rows, strict=True)],
        )


def _home_key(shard: str) -> str:
    return f"home.{shard}"


def _cache(source: m.Source) -> Cache:
    return Cache((Path(source.cache_root) if source.cache_root else cache_root()) / source.folder)


def _scores(scope: Scope, query: Query) -> list[Scores]:
    return [channel.score(scope, query) for channel in CHANNELS if channel.score]


def _features(scope: Scope, query: Query) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """Of files, and of entities."""
    scores = _scores(scope, query)
    return dict(ChainMap(*(one.files for one in scores))), dict(ChainMap(*(one.entities for one in scores)))


def _lifted(scope: Scope, scores: Floats) -> Floats:
    """A class or module is as relevant as its best member."""
    lifted, rows = scores.copy(), (scores > 0).nonzero()[0]
    modules, own = scope.entity_starts.take(scope.entity_files.take(rows)), scores.take(rows)
    np.maximum.at(lifted, modules + scope.entity_rows[rows, Column.PARENT], own)
    np.maximum.at(lifted, modules, own)
    return lifted


def _top_candidates(scope: Scope, retrieval: Retrieval, scores: Floats) -> list[m.Candidate]:
    rows = (scores > 0).nonzero()[0]
    roles = scope.roles.take(scope.entity_files.take(rows) if retrieval.of_entities else rows)
    rows = rows[among(retrieval.roles).take(roles)]
    if len(rows) > retrieval.limit:
        # Ties at the cut are all kept for now, so that paths decide them, however shards are laid out.
        own = scores.take(rows)
        rows = rows[own >= np.partition(own, -retrieval.limit)[-retrieval.limit]]
    files = scope.entity_files[rows] if retrieval.of_entities else rows
    entities = rows - scope.entity_starts[files] if retrieval.of_entities else np.zeros_like(rows)
    return [
        m.Candidate(score, m.EntityId(scope.path_of(file), entity))
        for score, file, entity in zip(scores[rows].tolist(), files.tolist(), entities.tolist(), strict=True)
    ]


def leading(candidates: Iterable[m.Candidate], limit: int) -> list[m.Candidate]:
    return sorted(candidates, key=lambda candidate: (-candidate.score, candidate.id))[:limit]
