"""Fits the models for "what else must change?" on omissions."""

from collections.abc import Sequence

import numpy as np

from benchmarks.fit.omissions import Omission
from benchmarks.fit.regression import Listing, Penalty, fit_logistic, fit_softmax
from coordinator.ranking.fusion.inputs import file_inputs
from coordinator.ranking.fusion.model import OmissionModels
from coordinator.ranking.fusion.support import role_share
from coordinator.ranking.omissions import chance_inputs, order_inputs, whole_inputs
from domain_workers.arrays import Floats
from domain_workers.linear import Inputs, Model

_PENALTY, _SPREAD = 5.0, 0.05
_ALONE = "@alone"  # marks the part of a weight that holds only without an issue
_FALSE_ALARMS = 0.08  # of whole changes, which leaves room for other repositories below one in ten
_SPRAWLING_FILES = 8  # a larger omission counts as one of this size


def missing_labels(omission: Omission) -> Floats:
    return np.isin(omission.features.paths, omission.missing).astype(float)


def fit_omission_models(
    omissions: Sequence[Omission], files: Model
) -> tuple[OmissionModels, OmissionModels] | None:
    """Return those with an issue and without. One fit gives both, since few cases have issue and diff."""
    kinds = {(found.has_issue, missing_labels(found).any()) for found in omissions}
    if len(kinds) < 4:
        return None
    inputs = [order_inputs(found.features, file_inputs(found.features), files) for found in omissions]
    listings = [
        Listing.of(
            own if found.has_issue else own | {name + _ALONE: values for name, values in own.items()},
            missing_labels(found),
            len(found.missing) ** -0.5,
            role_share(found.features),
        )
        for found, own in zip(omissions, inputs, strict=True)
        if found.missing
    ]
    both = fit_softmax(listings, Penalty(_PENALTY, _SPREAD)).weights
    names = sorted({name.removesuffix(_ALONE) for name in both})
    with_issue = Model({name: both[name] for name in names if name in both})
    alone = Model({name: round(both.get(name, 0) + both.get(name + _ALONE, 0), 3) for name in names})
    pairs = list(zip(omissions, inputs, strict=True))
    return (
        _calibrated(with_issue, [pair for pair in pairs if pair[0].has_issue]),
        _calibrated(alone, [pair for pair in pairs if not pair[0].has_issue]),
    )


def _calibrated(order: Model, pairs: Sequence[tuple[Omission, Inputs]]) -> OmissionModels:
    cases = [(o, chance_inputs(o.features, own, order)) for o, own in pairs]
    chance = fit_logistic(
        [
            Listing.of(own, missing_labels(o), 1 / max(1, len(o.missing) / _SPRAWLING_FILES))
            for o, own in cases
        ],
        Penalty(_PENALTY),
    )
    said = [(found, chance.probabilities(own)) for found, own in cases]
    whole = fit_logistic(
        [Listing.of(whole_inputs(o.features, p), np.array([not o.missing], float), 1) for o, p in said],
        Penalty(1),
    )
    alarms = [probabilities.max() for found, probabilities in said if not found.missing]
    return OmissionModels(order, chance, whole, round(float(np.quantile(alarms, 1 - _FALSE_ALARMS)), 3))
