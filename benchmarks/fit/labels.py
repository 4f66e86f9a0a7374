"""Which candidates of an example the fix changed."""

import numpy as np

from benchmarks.fit.examples import Example
from coordinator.ranking.change_set import is_proposable
from domain_workers.arrays import Floats
from domain_workers.index.analysis import IS_FUNCTION, Column, owner_of


def file_labels(example: Example) -> Floats:
    """Some sources of cases count the changelog. An answer names it apart, so it is never a right file."""
    features = example.features
    labels: Floats = 1.0 * (np.isin(features.paths, example.case.gold_files) & is_proposable(features))
    return labels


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
            for line in example.frozen.edits.get(path, ()):
                labels[first + owner_of(features.entity_rows[first:end], line)] = 1
    in_functions = labels * IS_FUNCTION[features.entity_rows[:, Column.KIND]]
    return in_functions if in_functions.any() else labels
