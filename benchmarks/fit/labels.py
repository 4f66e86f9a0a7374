"""Which candidates of an example the fix changed."""

import numpy as np

from benchmarks.fit.examples import Example
from domain_workers.arrays import Floats
from domain_workers.index.analysis import ENTITY_KINDS, Column, owner_of

_FUNCTIONS = [ENTITY_KINDS.index("function"), ENTITY_KINDS.index("method")]


def file_labels(example: Example) -> Floats:
    return np.isin(example.features.paths, example.case.gold_files).astype(float)


def file_shares(example: Example) -> Floats:
    """A file that holds more of the fix should rank higher."""
    edited = [1 + len(example.frozen.edits.get(path, ())) for path in example.features.paths]
    shares: Floats = file_labels(example) * np.sqrt(edited)
    return shares


def entity_labels(example: Example) -> Floats:
    """The case's own functions, else the patch's. A class or module is the entity only if no function is."""
    features, named = example.features, set(example.case.gold_functions)
    labels = np.zeros(len(features.entity_rows))
    for path, names in example.frozen.names.items():
        file = features.paths.index(path)
        first, end = features.entity_starts[file : file + 2]
        if named:
            labels[first:end] = [f"{path}:{name}" in named for name in names]
        else:
            labels[
                [
                    first + owner_of(features.entity_rows[first:end], n)
                    for n in example.frozen.edits.get(path, ())
                ]
            ] = 1
    in_functions = labels * np.isin(features.entity_rows[:, Column.KIND], _FUNCTIONS)
    return in_functions if in_functions.any() else labels
