"""A worker holds the word indexes of some shards, outlines their files on demand, and scores them.

The same class runs in the calling process and inside a Ray actor.
"""

from collections.abc import Callable, Iterator, Set
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from msgspec import structs

from domain_workers import protocol as m
from domain_workers.arrays import Ints, Mask
from domain_workers.channels.lexical import MAIN
from domain_workers.channels.phrases import PHRASES, PhraseFinder
from domain_workers.channels.semantic import similarities
from domain_workers.history.commits import CommitRecords, read_commit_records
from domain_workers.index.analysis import Structure
from domain_workers.index.scope import OutlinedScope, Part, Scope, among
from domain_workers.index.shard import ShardIndex
from domain_workers.query import Query
from domain_workers.text.encoder import open_encoder
from domain_workers.text.postings import lookup_postings
from domain_workers.worker import scoring
from domain_workers.worker.analyses import Analyses
from domain_workers.worker.loading import latest_key, load_shard
from domain_workers.worker.reading import Reader
from io_bounded.cache.store import Cache, cache_root
from io_bounded.snapshot.repository import Repository
from partitions.roles import Role

Reply = TypeVar("Reply")

_BATCH_FILES = 8_000  # searched at once, so that their hits stay in the processor's cache


class Worker:
    def __init__(self, threads: int = 1) -> None:
        self._threads = threads  # for the encoder, the only work here that releases Python's lock
        self._indexes: dict[str, ShardIndex] = {}
        self._analyses = Analyses()
        self._finder = PhraseFinder(np.zeros(0, np.uint64))  # it saves a query's later requests a scan
        self._source = m.Source("", None, None)  # of the last shard loaded
        self._opened: Repository | None = None

    def handle(self, request: m.Request[Reply]) -> Reply:
        handlers: dict[type, Any] = {
            m.Recall: self._recall,
            m.Open: self._open,
            m.Load: self._load,
            m.ReadCommits: self._read_commits,
            m.CountKeys: self._count_keys,
            m.FindHolders: self._find_holders,
            m.FindFiles: self._find_files,
            m.Search: self._search,
            m.Analyse: lambda _: None,
            m.GetStructures: self._get_structures,
            m.Confirm: self._confirm,
            m.Inspect: self._inspect,
            m.Compare: self._compare,
            m.Explain: self._explain,
        }
        handler = handlers[type(request)]
        if isinstance(request, m.AboutFiles):
            handler = partial(self._once_analysed, handler)
        reply: Reply = handler(request)
        return reply

    def _once_analysed(
        self, answer: Callable[[Any], Reply], request: m.AboutFiles[Reply]
    ) -> m.Analysed[Reply]:
        reader = Reader(self._repository(self._source), request.supplied)
        analysed = self._analyses.prepare(request.files, _cache(self._source), reader, request.fatal)
        return analysed if analysed.missing else structs.replace(analysed, answer=answer(request))

    def _recall(self, request: m.Recall) -> list[str]:
        known = _cache(request.source).load_records(list(map(latest_key, request.shards)), str)
        return [name for name in request.shards if latest_key(name) in known]

    def _open(self, request: m.Open) -> dict[str, m.Loaded]:
        # An outdated index stays until it is loaded again, which reuses its unchanged files.
        kept = {*request.kept, *(shard.name for shard in request.shards)}
        self._indexes = {name: index for name, index in self._indexes.items() if name in kept}
        self._source, cache, opened = request.source, _cache(request.source), {}
        for shard in request.shards:
            if (index := cache.load_index(shard.key, ShardIndex)) is not None:
                self._indexes[shard.name] = index
                opened[shard.name] = m.Loaded([], index.totals, index.skipped)
        return opened

    def _load(self, request: m.Load) -> m.Loaded:
        self._source, name = request.source, request.shard.name
        reader = Reader(self._repository(request.source), request.supplied)
        index, loaded = load_shard(request, _cache(request.source), reader, self._indexes.get(name))
        if index is not None:
            self._indexes[name] = index
        return loaded

    def _repository(self, source: m.Source) -> Repository | None:
        """Return the repository, which a worker on another machine does not have."""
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

    def _count_keys(self, request: m.CountKeys) -> Ints:
        self._finder = PhraseFinder(request.phrases)
        order = request.keys.argsort()  # neighbouring searches share their pages
        keys, key_ids, files, sizes = request.keys[order], [], [], []
        for index in map(self._indexes.__getitem__, request.shards):
            (present, counts), (phrases, frequencies) = index.count_files(keys), self._finder.count(index)
            key_ids += [order[present], phrases + len(keys)]
            files += [counts, frequencies]
            sizes.append(len(present) + len(phrases))
        places = np.arange(len(sizes)).repeat(sizes)
        return np.column_stack([places, np.concatenate(key_ids), np.concatenate(files)]).astype(np.int32)

    def _find_holders(self, request: m.FindHolders) -> m.HeldKeys:
        indexes = list(map(self._indexes.__getitem__, request.shards))
        order = request.keys.argsort()  # neighbouring searches share their pages
        found = (index.count_files(request.keys[order]) for index in indexes)
        counted = [(order[present], files) for present, files in found]
        counts = np.zeros((len(request.keys), 2), np.int64)
        for present, files in counted:
            counts[present] += files
        is_rare, hits = counts[:, 1] <= request.limit, [np.zeros((0, 4), np.int32)]
        is_rare[request.listed :] = False
        for place, (index, (present, _)) in enumerate(zip(indexes, counted, strict=True)):
            if len(rare := present[is_rare[present]]):
                key_ids, files, _ = index.lookup(request.keys[rare])
                rows = np.column_stack(
                    [rare[key_ids], np.full(len(files), place), files, index.is_source[files]]
                )
                hits.append(rows[index.roles[files] != Role.TEST])
        return m.HeldKeys(counts, np.concatenate(hits, dtype=np.int32))

    def _find_files(self, request: m.FindFiles) -> list[str]:
        paths: list[str] = []
        for index in map(self._indexes.__getitem__, request.shards):
            held = np.bincount(index.lookup(request.keys)[1], minlength=len(index.roles))
            holding = map(index.paths.__getitem__, np.flatnonzero(held == len(request.keys)).tolist())
            paths += [path for path in holding if path not in index.skipped]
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
            wanted = {MAIN, *(retrieval.feature for retrieval in retrievals.values())}
            query = request.query.limited_to(wanted)
            for batch in self._batches(request.shards, among(roles), allowed):
                scope = Scope(self._parts(batch, query), wanted)
                features = scoring.file_features(scope, query)
                for number, retrieval in retrievals.items():
                    top = scoring.top_candidates(scope, retrieval, features[retrieval.feature])
                    found.tops[number] = scoring.leading(found.tops[number] + top, retrieval.limit)
                first = 0
                for name, files in () if of_tests else batch.items():
                    found.relevance[name] = np.zeros(len(self._indexes[name].roles), np.float32)
                    found.relevance[name][files] = features[MAIN][first : first + len(files)]
                    first += len(files)
        return found

    def _batches(self, shards: list[str], roles: Mask, allowed: set[str] | None) -> Iterator[dict[str, Ints]]:
        """Yield the files with these roles, by shard."""
        batch: dict[str, Ints] = {}
        size = 0
        for name in shards:
            chosen = roles.take((index := self._indexes[name]).roles)
            if allowed is not None:
                chosen &= np.array([path in allowed for path in index.paths], bool)
            if len(files := chosen.nonzero()[0]):
                batch[name] = files
                size += len(files)
            if size > _BATCH_FILES:
                yield batch
                batch, size = {}, 0
        if batch:
            yield batch

    def _parts(self, files: dict[str, Ints], query: Query) -> list[Part]:
        if not self._finder.covers(phrases := query.keys[PHRASES].keys):
            self._finder = PhraseFinder(phrases)
        indexes = map(self._indexes.__getitem__, files)
        return [
            Part(index, self._finder.occurrences(index), numbers)
            for index, numbers in zip(indexes, files.values(), strict=True)
        ]

    def _outlined(self, files: list[m.File], query: Query, wanted: Set[str] | None = None) -> Scope:
        numbers = {
            shard: np.array([self._indexes[shard].number_of(file.path) for file in members])
            for shard, members in groupby(files, lambda file: file.shard)
        }
        return OutlinedScope(self._parts(numbers, query), self._analyses.of(files), wanted)

    def _get_structures(self, request: m.GetStructures) -> list[Structure]:
        return [analysis.structure for analysis in self._analyses.of(request.files)]

    def _confirm(self, request: m.Confirm) -> Ints:
        analyses = self._analyses.of(request.files)
        held = [np.unique(lookup_postings(analysis.postings, request.keys)[0]) for analysis in analyses]
        return np.column_stack([np.concatenate(held), np.arange(len(held)).repeat(list(map(len, held)))])

    def _inspect(self, request: m.Inspect) -> m.Features:
        return scoring.all_features(self._outlined(request.files, request.query), request.query)

    def _compare(self, request: m.Compare) -> list[tuple[m.EntityId, float]]:
        ids, passages = zip(*request.passages, strict=True)
        encoder = open_encoder(request.encoder)
        cosines = similarities(encoder, request.issue, passages, _cache(self._source), self._threads)
        return list(zip(ids, cosines.tolist(), strict=True))

    def _explain(self, request: m.Explain) -> m.Explained:
        return scoring.explain(self._outlined(request.files, request.query, wanted=set()), request)


def _cache(source: m.Source) -> Cache:
    return Cache((Path(source.cache_root) if source.cache_root else cache_root()) / source.folder)
