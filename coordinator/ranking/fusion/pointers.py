"""Pointers: a trace or a table leads from where the issue's words are to one file.

The files on the way hold more of those words than the one at the end, so probability is moved along.
The shares are stated, since the fit has too few such cases. docs/accuracy.md has their effect.
"""

import numpy as np

from coordinator.retrieval.features import FeatureTable
from domain_workers.arrays import Floats
from domain_workers.channels import symbol
from partitions.roles import Role

_INNERMOST_ODDS = 5  # against the trace's other files
_PASSED_ON = 0.75  # of a table's own probability
_LISTED = 0.5  # of everyone's, if code lists the route or code and names one definition for it


def along_trace(features: FeatureTable, files: Floats) -> Floats:
    """Python's tracebacks are left alone, where this costs accuracy."""
    if (innermost := features.file_features.get("trace.innermost")) is None or not innermost.any():
        return files
    if features.paths[innermost.argmax()].endswith(".py"):
        return files
    tilted, traced = (
        files * _INNERMOST_ODDS ** innermost.clip(max=1),
        features.file_features["trace.present"] > 0,
    )
    return np.where(traced, tilted * files[traced].sum() / tilted[traced].sum(), files)


def through_tables(features: FeatureTable, files: Floats) -> Floats:
    own = features.file_features
    if (ends := own.get(symbol.TABLE)) is None or not ends.any():
        return files
    is_table = own[symbol.ROW] > 0
    lists_it = (own[symbol.ROW] >= 1) & (own[symbol.LITERAL] > 0) & (features.roles == Role.SOURCE)
    moved = files * np.maximum(_PASSED_ON * is_table, _LISTED * (lists_it.any() and ends.max() >= 1))
    shifted: Floats = files - moved + moved.sum() * ends / ends.sum()
    return shifted
