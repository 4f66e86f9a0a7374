"""The workers' features of files, asked for once in a query however often the candidates change."""

from typing import NamedTuple

import numpy as np

from coordinator.cluster.pool import WorkerPool
from coordinator.retrieval.code_graph import CodeGraph
from domain_workers.arrays import Floats, Ints, offsets
from domain_workers.protocol import Inspect
from domain_workers.query import Query


class Inspected(NamedTuple):
    roles: Ints
    entity_starts: Ints
    entity_rows: Ints  # [entity, Column]
    file_features: dict[str, Floats]
    entity_features: dict[str, Floats]


class Inspector:
    def __init__(self, pool: WorkerPool, query: Query, code: CodeGraph) -> None:
        self._pool, self._query, self._code = pool, query.without_labels(), code
        self._names: tuple[list[str], list[str]] = [], []
        self._columns: dict[str, tuple[Floats, Floats]] = {}  # by path: the file's own, and its entities'

    def features(self, paths: list[str]) -> Inspected:
        """In the order of `paths`, which makes all later steps blind to the executor."""
        unknown = [path for path in paths if path not in self._columns]
        for asked, reply in self._pool.ask_files(unknown, lambda files: Inspect(self._query, files)):
            self._names = reply.file_names, reply.entity_names
            starts = offsets([len(self._code.file(path).rows) for path in asked]).tolist()
            for file, path in enumerate(asked):
                entities = reply.entities[:, starts[file] : starts[file + 1]]
                self._columns[path] = reply.files[:, file : file + 1], entities
        files = list(map(self._code.file, paths))
        tables = zip(*map(self._columns.__getitem__, paths), strict=True)
        features = (
            dict(zip(names, np.concatenate(columns, axis=1, dtype=float), strict=True))
            for names, columns in zip(self._names, tables, strict=True)
        )
        return Inspected(
            np.array([file.role for file in files], np.uint8),
            offsets([len(file.rows) for file in files]),
            np.concatenate([file.rows for file in files]),
            *features,
        )
