"""Which candidates of an example the fix changed."""

import numpy as np

from benchmarks.fit.examples import Example, owner_of
from domain_workers.analysis import UNIT_KINDS, Column
from domain_workers.arrays import Floats

_FUNCTIONS = [UNIT_KINDS.index("function"), UNIT_KINDS.index("method")]


def file_labels(example: Example) -> Floats:
    return np.isin(example.findings.paths, example.case.gold_files).astype(float)


def unit_labels(example: Example) -> Floats:
    """The case's own functions, else the patch's. A class or module is the site only if no function is."""
    findings, named = example.findings, set(example.case.gold_functions)
    labels = np.zeros(len(findings.units))
    for path, names in example.names.items():
        file = findings.paths.index(path)
        first, end = findings.unit_starts[file : file + 2]
        if named:
            labels[first:end] = [f"{path}:{name}" in named for name in names]
        else:
            labels[[first + owner_of(findings.units[first:end], n) for n in example.edits.get(path, ())]] = 1
    in_functions = labels * np.isin(findings.units[:, Column.KIND], _FUNCTIONS)
    return in_functions if in_functions.any() else labels
