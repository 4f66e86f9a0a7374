"""The inputs that tell code which does the work from code that only declares, forwards or documents.

An issue's words are mostly in the latter, and its fix in the former.
"""

import numpy as np

from coordinator.retrieval.features import FeatureTable
from domain_workers.arrays import Ints
from domain_workers.index.analysis import IS_FUNCTION, Column
from domain_workers.linear import Inputs
from partitions.roles import Role


def entity_shapes(rows: Ints) -> Inputs:
    statements, remarks = rows[:, Column.STATEMENTS], rows[:, Column.REMARKS]
    return {
        "prior.statements": np.log1p(statements) / 2,
        "prior.branches": np.log1p(rows[:, Column.BRANCHES]) / 2,
        "prior.remarks": remarks / (remarks + statements + 3),
        "prior.one_statement": (statements <= 1).astype(float),
        "prior.calls": np.log1p(rows[:, Column.CALLEES]) / 2,
    }


def file_shapes(features: FeatureTable) -> Inputs:
    """Return the inputs of source files. They are 0 for any other file."""
    rows, starts = features.entity_rows, features.entity_starts[:-1]
    is_function, branches = IS_FUNCTION[rows[:, Column.KIND]], rows[:, Column.BRANCHES]
    counts = (
        rows[:, Column.STATEMENTS],
        rows[:, Column.REMARKS],
        branches,
        is_function,
        is_function & (branches == 0),
    )
    statements, remarks, all_branches, functions, straight = np.add.reduceat(counts, starts, axis=1)
    shapes = {
        "prior.statements": np.log1p(statements) / 2,
        "prior.branches": np.log1p(all_branches) / 2,
        "prior.remarks": remarks / (remarks + statements + 5),
        "prior.most_branches": np.log1p(np.maximum.reduceat(branches * is_function, starts)) / 2,
        "prior.straight_functions": straight / (functions + 1),
    }
    is_source = features.roles == Role.SOURCE
    return {name: values * is_source for name, values in shapes.items()}
