"""A shard's side of the code graph. Edges are not stored: each end is a name, looked up when needed."""

import numpy as np

from domain_workers.analysis import MODULE_NAME, UNIT_KINDS, Column
from domain_workers.arrays import Floats, Ints
from domain_workers.index import ShardIndex
from domain_workers.messages import Holders, Node, Site


def describe(index: ShardIndex, file: int, unit: int, relevance: Floats) -> Node:
    """`relevance` holds a score for every unit of the index."""
    units = index.units_of(file)
    scores = relevance[index.unit_starts[file] : index.unit_starts[file + 1]]
    entity = index.entity_of(file, unit) if unit else None
    row, parents = units[unit].tolist(), units[:, Column.PARENT]
    parent = row[Column.PARENT]
    callers, names, _ = index.calls_of(file)
    called = set(names[callers == unit].tolist())

    by_name: dict[int, list[int]] = {}
    for other, name in enumerate(units[:, Column.NAME].tolist() if called else ()):
        if name in called:
            by_name.setdefault(name, []).append(other)
    # Of several definitions of a name, those in the caller's own class are meant.
    callees = [
        callee
        for namesakes in by_name.values()
        for callee in [other for other in namesakes if parents[other] == parent] or namesakes
        if callee != unit
    ]
    members = [other for other in (parents == unit).nonzero()[0].tolist() if other]
    return Node(
        site=Site(index.paths[file], unit),
        name=entity.name if entity else MODULE_NAME,
        kind=UNIT_KINDS[row[Column.KIND]],
        start_line=row[Column.START],
        end_line=row[Column.END],
        relevance=float(scores[unit]),
        extends=entity.extends if entity else (),
        implements=entity.implements if entity else (),
        imports=index.imports_of(file),
        foreign_calls=sorted(called - by_name.keys()),
        parent=(parent, float(scores[parent])) if unit else None,
        members=list(zip(members, scores[members].tolist(), strict=True)),
        callees=list(zip(callees, scores[callees].tolist(), strict=True)),
    )


def follow(shards: list[tuple[ShardIndex, Floats]], keys: Ints, limit: int) -> Holders:
    counts = np.zeros(len(keys), np.int64)
    found = []
    for index, relevance in shards:
        if not index.has_source:
            continue
        probes, units, _ = index.lookup(keys)
        if len(probes):
            files = index.unit_starts.searchsorted(units, side="right") - 1
            in_source = index.is_source[files]
            counts += np.bincount(probes[in_source], minlength=len(keys))
            found.append((index, relevance, probes, units, files, in_source))
    holders = []
    for index, relevance, probes, units, files, in_source in found:
        rows = np.flatnonzero(in_source & (counts[probes] <= limit))
        columns = (probes, files, units - index.unit_starts[files], relevance[units])
        for probe, file, unit, score in zip(*(column[rows].tolist() for column in columns), strict=True):
            holders.append((probe, Site(index.paths[file], unit), score))
    return Holders(counts, holders)
