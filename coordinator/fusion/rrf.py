"""Reciprocal-rank fusion: every ranking has one vote, and nothing is fitted."""

from collections.abc import Iterable

import numpy as np

from coordinator.findings import Findings
from coordinator.fusion import Fused
from coordinator.fusion.inputs import ranks, surviving_units
from coordinator.fusion.opinions import file_opinions, source_share, unit_opinions
from domain_workers.analysis import UNIT_KINDS, Column
from domain_workers.arrays import Floats

_K = 5  # the usual 60 suits lists of thousands; here only the first few places are informative
_FLOOR = 1e-6
_CONTAINER_SHARE = 0.5  # most fixes are inside a function


def _votes(rankings: Iterable[Floats], size: int) -> Floats:
    return sum(((scores > 0) / (_K + ranks(scores)) for scores in rankings), np.full(size, _FLOOR))


def fuse_by_rank(findings: Findings) -> Fused:
    share = source_share(findings)
    extra = [
        findings.files[name] * share for name in ("lexical.mix", "history.year") if name in findings.files
    ]
    files = _votes([*file_opinions(findings).values(), *extra], len(findings.paths)) * share
    units = surviving_units(findings, files)
    entities = _votes((scores[units] for scores in unit_opinions(findings).values()), len(units))
    entities *= files[findings.unit_files()[units]]
    is_function = np.isin(
        findings.units[units, Column.KIND], [UNIT_KINDS.index(k) for k in ("function", "method")]
    )
    entities *= np.where(is_function, 1.0, _CONTAINER_SHARE)
    return Fused(files / files.sum(), units, entities / entities.sum())
