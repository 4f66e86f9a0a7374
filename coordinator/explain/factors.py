"""Factors: a candidate's log-odds, divided among the sources that made them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from coordinator.ranking.fusion import Basis
from domain_workers.arrays import Floats
from domain_workers.reasons import channel_of

_ALONG_LINKS = ("/from", "/to")


def factors_of(basis: Basis | None, rows: Sequence[int]) -> list[dict[str, float]]:
    """Return each row's factors, against the mean of all rows. They differ as the rows' log-odds do."""
    if basis is None:
        return [{} for _ in rows]
    model, inputs, shifts = basis
    parts: dict[str, Floats] = dict(shifts)
    for source, names in _by_source(tuple(name for name in model.weights if name in inputs)).items():
        values = np.array([inputs[name] for name in names], float)
        values *= np.array([model.weights[name] / len(_sources(name)) for name in names])[:, None]
        parts[source] = parts.get(source, 0.0) + values.sum(axis=0)
    centred = {
        source: own[list(rows)] - own.mean() for source, own in sorted(parts.items()) if np.ptp(own) > 1e-9
    }
    return [
        {source: round(float(own[n]), 2) + 0.0 for source, own in centred.items()} for n in range(len(rows))
    ]


@cache
def _by_source(names: tuple[str, ...]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name in names:
        for source in _sources(name):
            groups[source].append(name)
    return groups


@cache
def _sources(name: str) -> tuple[str, ...]:
    """A product's weight is shared among its sides, but for a fact that all files share."""
    if name.endswith(_ALONG_LINKS):
        return ("ties",)
    return tuple(source for source in map(channel_of, name.split(" * ")) if source != "repository")
