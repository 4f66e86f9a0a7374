"""A query: the clues of an issue as keys to look up, with the statistics of the whole snapshot.

Every worker scores with the same statistics, which makes scores from different domains comparable.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
from msgspec import Struct, structs

from domain_workers.arrays import Floats, Ints
from domain_workers.reasons import Reason
from domain_workers.text.clues import Frame
from io_bounded.coverage import FileSpectrum
from partitions.roles import Role


class QueryKeys(Struct, frozen=True):
    """Keys to look up. A *view* weighs them for one feature: the title's terms, say."""

    keys: Ints  # [key], sorted
    labels: list[str]  # the text behind each key
    views: dict[str, Floats]  # each [key]
    files: Ints  # [key, 2]: how many files hold it, and how many of those are source
    routing: tuple[str, ...] = ()  # a rare key of these views always gets its domain searched
    hints: Ints | None = None  # [key]: what the word index has for it, if only an analysis may have the key

    @property
    def word_keys(self) -> Ints:
        """The keys to count and to retrieve by."""
        return self.keys if self.hints is None else self.hints

    @classmethod
    def of(
        cls,
        labels: Mapping[int, str],
        views: Mapping[str, Mapping[int, float]],
        routing: tuple[str, ...] = (),
        dtype: type[np.integer] = np.uint32,
    ) -> "QueryKeys":
        """Build the keys from their labels and each view's weights, before any file is counted."""
        keys = sorted(labels)
        return cls(
            keys=np.array(keys, dtype),
            labels=[labels[key] for key in keys],
            views={name: np.array([view.get(key, 0.0) for key in keys]) for name, view in views.items()},
            files=np.zeros((len(keys), 2), np.int64),
            routing=routing,
        )

    def counted(self, files: Ints) -> "QueryKeys":
        """Return the keys with their document frequencies, and without those that no file can hold."""
        if self.hints is not None:
            return structs.replace(self, files=files)
        held = np.flatnonzero(files[:, 0])
        views = {name: view[held] for name, view in self.views.items()}
        return QueryKeys(self.keys[held], [self.labels[n] for n in held], views, files[held], self.routing)

    def limited_to(self, features: Collection[str]) -> "QueryKeys":
        """A feature's name starts with the name of its view."""
        needed = [name for name in self.views if any(feature.startswith(name) for feature in features)]
        return structs.replace(self, views={name: self.views[name] for name in needed})


class Reference(Struct, frozen=True):
    """A place that the issue points at, by a stack frame, a path, a module's name or a link."""

    feature: str
    weight: float
    reason: Reason
    path: str
    line: int = 0
    function: str = ""
    code: str = ""
    frame: Frame | None = None  # given while a frame of the issue is still to be placed by its function


class Totals(Struct, frozen=True):
    """Sizes of everything indexed. Lengths are in terms."""

    files: int = 0
    text_length: int = 0
    path_length: int = 0
    source_files: int = 0  # only these have hints, from which the sizes of entities are estimated
    source_length: int = 0
    definitions: int = 0
    name_length: int = 0

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(*(a + b for a, b in zip(structs.astuple(self), structs.astuple(other), strict=True)))


class Retrieval(NamedTuple):
    """A ranking of files by one feature of the word index, whose top joins the pool."""

    feature: str
    limit: int
    roles: tuple[Role, ...] = (Role.SOURCE,)


class Query(Struct, frozen=True):
    keys: dict[str, QueryKeys]  # under the names that the channels gave them
    references: list[Reference] = []
    spectra: dict[str, FileSpectrum] = {}
    failing_tests: int = 0
    without: tuple[str, ...] = ()  # the channels that are switched off
    totals: Totals = Totals()
    shards: list[str] = []  # to search

    def limited_to(self, features: Collection[str]) -> "Query":
        """The same query, which computes fewer features."""
        keys = {name: keys.limited_to(features) for name, keys in self.keys.items()}
        return structs.replace(self, keys=keys)

    def without_labels(self) -> "Query":
        """Only reasons need them."""
        keys = {name: structs.replace(keys, labels=[]) for name, keys in self.keys.items()}
        return structs.replace(self, keys=keys)
