"""Support: how each channel would rank the candidates on its own. No fitted weight goes into it."""

from collections.abc import Callable, Sequence

import numpy as np

from coordinator.retrieval.features import FeatureTable
from domain_workers.arrays import Floats, Mask, share_of_best
from domain_workers.channels import CHANNELS
from partitions.roles import FOREIGN_ROLES, Role

_NOT_SOURCE_SHARE = 0.5  # docs repeat an issue's words far more often than they need its fix
# Stated, not fitted: labels leave tests out. A bundle matches whatever its sources match, and its length
# counts for it, so only evidence that no own file has should put it first.
_DEMOTED_SHARE = 0.05
_IS_FOREIGN: Mask = np.array([role in FOREIGN_ROLES for role in Role])
_IS_NO_CODE: Mask = np.array([role in (Role.DOCS, Role.CONFIG) for role in Role])


def best_of_file(features: FeatureTable, entity_scores: Floats) -> Floats:
    return np.maximum.reduceat(entity_scores, features.entity_starts[:-1])


def _is_demoted(features: FeatureTable) -> Mask:
    """Tests, and generated or vendored files, unless the issue names the latter or a trace ends in them."""
    named = (features.file_features.get(name, 0.0) for name in ("symbol.path", "trace.innermost"))
    demoted = _IS_FOREIGN[features.roles] & (sum(named, np.zeros(len(features.paths))) < 1)
    demoted[list(map(features.paths.index, features.unasked_tests))] = True
    return demoted


def is_own_code(features: FeatureTable) -> Mask:
    return ~(_IS_NO_CODE[features.roles] | _is_demoted(features))


def source_share(features: FeatureTable) -> Floats:
    return np.where(is_own_code(features), 1.0, _NOT_SOURCE_SHARE)


def role_share(features: FeatureTable) -> Floats:
    """What is left of each file's odds."""
    return np.where(_is_demoted(features), _DEMOTED_SHARE, 1.0)


def file_support(features: FeatureTable) -> dict[str, Floats]:
    """From 0 to 1, where 1 is the channel's favourite. A file also gets the credit of its best entity."""
    files, entities, share = features.file_features, features.best_entities, source_share(features)
    return _support(
        lambda names: (
            [files[name] * share for name in names if name in files]
            + [entities[name] * share for name in names if name in entities]
        )
    )


def entity_support(features: FeatureTable) -> dict[str, Floats]:
    entities = features.entity_features
    return _support(lambda names: [entities[name] for name in names if name in entities])


def _support(scores_of: Callable[[tuple[str, ...]], Sequence[Floats]]) -> dict[str, Floats]:
    """A channel that saw nothing is left out."""
    sums = {c.name: sum(map(share_of_best, scores_of(c.support)), np.zeros(1)) for c in CHANNELS}
    return {name: share_of_best(scores) for name, scores in sums.items() if scores.any()}
