"""Edits: which functions some commits changed. Only a patch tells that, and a query reads few of those."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from domain_workers.arrays import Floats, Ints, spans
from domain_workers.history.commits import PatchRecord
from domain_workers.history.index import HistoryIndex

Function = tuple[str, int]  # the history knows one by its path and the key of its last name


def function_keys(index: HistoryIndex, functions: Sequence[Function]) -> Ints:
    """Return one integer for each function: its path's number in the history, and then its name's key."""
    names = np.array([name for _, name in functions], np.int64)
    return index.numbers_of([path for path, _ in functions]) << 32 | names


class Edits(NamedTuple):
    """Parallel arrays, sorted by function and then by commit."""

    functions: Ints  # as `function_keys` gives them
    commits: Ints

    @classmethod
    def of(cls, index: HistoryIndex, patches: Mapping[int, PatchRecord]) -> "Edits":
        commits = np.array([commit for commit, patch in patches.items() for _ in patch.functions], np.int64)
        functions = function_keys(index, [one for patch in patches.values() for one in patch.functions])
        order = np.lexsort((commits, functions))
        return cls(functions[order], commits[order])

    def to(self, functions: Ints) -> tuple[Ints, Ints]:
        """Return each edit to one of these functions: the function's place among them, and the commit."""
        starts = self.functions.searchsorted(functions)
        sizes = self.functions.searchsorted(functions, side="right") - starts
        return np.arange(len(functions)).repeat(sizes), self.commits[spans(starts, sizes)]

    def by_commit(self, functions: Ints, weights: Floats, size: int) -> Floats:
        """Return how much of these weighted functions each commit edited. Editors share the credit."""
        places, commits = self.to(functions)
        editors = np.bincount(places)[places]
        return np.bincount(commits, weights[places] / np.sqrt(editors), size).astype(float)
