"""Reciprocal-rank fusion: every ranking has one vote, and nothing is fitted."""

from collections.abc import Iterable

import numpy as np

from coordinator.ranking.fusion import Ranking
from coordinator.ranking.fusion.inputs import ranks, surviving_entities
from coordinator.ranking.fusion.support import entity_support, file_support, role_share, source_share
from coordinator.retrieval.features import FeatureTable
from domain_workers.arrays import Floats
from domain_workers.index.analysis import IS_FUNCTION, Column

_K = 5  # the usual 60 suits lists of thousands; here only the first few places are informative
_FLOOR = 1e-6  # keeps the logarithm of a probability finite
_CONTAINER_SHARE = 0.5  # most fixes are inside a function


def _votes(rankings: Iterable[Floats], size: int) -> Floats:
    return sum(((scores > 0) / (_K + ranks(scores)) for scores in rankings), np.full(size, _FLOOR))


def _file_votes(features: FeatureTable) -> Floats:
    share, own = source_share(features), features.file_features
    extra = [own[name] * share for name in ("lexical.mix", "history.year") if name in own]
    files = _votes([*file_support(features).values(), *extra], len(features.paths)) * share
    files *= role_share(features)
    return files


def fuse_by_rank(features: FeatureTable) -> Ranking:
    files = _file_votes(features)
    entities = surviving_entities(features, files)
    votes = _votes((scores[entities] for scores in entity_support(features).values()), len(entities))
    votes *= files[features.entity_files[entities]]
    is_function = IS_FUNCTION[features.entity_rows[entities, Column.KIND]]
    votes *= np.where(is_function, 1.0, _CONTAINER_SHARE)
    return Ranking(files / files.sum(), entities, votes / votes.sum())
