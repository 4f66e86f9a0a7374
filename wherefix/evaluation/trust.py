"""Fitting the trust in a model on cases whose fixes are known."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coordinator.ranking.rerank.blend import blended, confidence_of, log_odds, votes
from coordinator.ranking.rerank.prompt import Shortlist
from coordinator.settings import Reading, Trust
from domain_workers.arrays import Floats, Mask

FEWEST_CASES = 20  # with fewer replies, a fit would be noise
_FOLDS = 5
_WEIGHTS = np.arange(0, 12.5, 0.5)  # the largest overturns any lead that a shortlist holds
_PULL = 1.0  # towards the default calibration, as of a few cases


class Judged(NamedTuple):
    """One reply. The last row stands for all the files outside the shortlist."""

    probabilities: Floats
    votes: Floats
    is_right: Mask

    @classmethod
    def of(cls, shortlist: Shortlist, reading: Reading, gold: set[str]) -> "Judged":
        paths, own = list(shortlist.probabilities), list(shortlist.probabilities.values())
        probabilities = np.array([*own, 1 - sum(own)]).clip(1e-12)
        return cls(
            probabilities,
            votes([*paths, None], reading.files),
            np.array([*map(gold.__contains__, paths), False]),
        )

    def leader(self, weight: float) -> tuple[float, bool]:
        after = blended(self.probabilities, self.votes, weight)[:-1]
        return float(after.max()), bool(self.is_right[after.argmax()])


def fit_trust(cases: Sequence[Judged]) -> Trust:
    """No weight, unless the model mends more first files than it breaks, by more than chance does."""

    def likelihood(weight: float) -> float:
        found = (blended(c.probabilities, c.votes, weight)[c.is_right] for c in cases if c.is_right.any())
        return sum(float(np.log(own.sum())) for own in found)

    weight = float(max(_WEIGHTS, key=likelihood))
    leaders, is_right = np.array([case.leader(weight) for case in cases]).T
    gains = is_right - [case.leader(0)[1] for case in cases]
    if gains.sum() <= np.sqrt(np.abs(gains).sum()):
        return Trust(weight=0)
    inputs = np.stack([log_odds(leaders), np.ones(len(cases))], axis=1)
    fitted = usual = np.array([Trust().slope, Trust().bias])
    for _ in range(20):  # Newton's method
        sure = confidence_of(leaders, Trust(weight, *fitted))
        curvature = (inputs.T * sure * (1 - sure)) @ inputs + _PULL * np.eye(2)
        step = np.linalg.solve(curvature, inputs.T @ (sure - is_right) + _PULL * (fitted - usual))
        fitted = fitted - step.clip(-1, 1)
    return Trust(weight, *fitted.round(3).tolist())


def left_out_trusts(cases: Sequence[Judged]) -> list[Trust]:
    """For each case, a trust that was fitted without it."""
    fits = [fit_trust([c for n, c in enumerate(cases) if n % _FOLDS != fold]) for fold in range(_FOLDS)]
    return [fits[number % _FOLDS] for number in range(len(cases))]
