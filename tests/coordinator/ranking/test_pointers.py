"""Probability moves along a trace and through a table, and none is lost."""

import numpy as np
import pytest
from coordinator.ranking.fusion.pointers import along_trace, through_tables

from coordinator.retrieval.features import FeatureTable
from partitions.roles import Role

BEFORE = np.array([0.5, 0.3, 0.15, 0.05])
TRACE = {"trace.present": [1, 0, 1, 0], "trace.innermost": [0, 0, 1, 0]}
TABLE = {"symbol.table_row": [0, 1, 0, 0], "symbol.table": [0, 0, 0, 1]}


def table_of(features, extension="go"):
    none = np.zeros(0, int)
    columns = {name: np.array(values, float) for name, values in features.items()}
    paths = [f"{name}.{extension}" for name in "abcd"]
    return FeatureTable(paths, np.full(4, Role.SOURCE), none, none, none, columns, {}, {}, {})


def test_the_end_of_a_trace_gains_from_its_callers_alone():
    assert along_trace(table_of(TRACE), BEFORE) == pytest.approx([0.26, 0.3, 0.39, 0.05])
    assert along_trace(table_of(TRACE, "py"), BEFORE) == pytest.approx(BEFORE)


@pytest.mark.parametrize(
    ("literal", "after"),
    [([0, 0, 0, 0], [0.5, 0.075, 0.15, 0.275]), ([0, 2, 0, 0], [0.25, 0.075, 0.075, 0.6])],
    ids=["a text", "a route or a code"],
)
def test_a_table_passes_its_probability_on(literal, after):
    assert through_tables(table_of(TABLE | {"symbol.literal": literal}), BEFORE) == pytest.approx(after)
