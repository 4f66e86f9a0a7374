"""A linear model over named inputs, which is what every fitted stage is. Applying one needs only numpy."""

from collections.abc import Mapping

import numpy as np
from msgspec import Struct

from domain_workers.arrays import Floats, Ints

Inputs = dict[str, Floats]


class Model(Struct, frozen=True):
    """A weighted sum of named inputs. An input that is absent, or has no weight, counts for nothing."""

    weights: dict[str, float]
    bias: float = 0.0

    def scores(self, inputs: Mapping[str, Floats]) -> Floats:
        size, names = len(next(iter(inputs.values()))), [name for name in self.weights if name in inputs]
        rows = np.array([inputs[name] for name in names], float).reshape(len(names), size)
        # Not a matrix product, whose order of adding depends on the processor.
        rows *= np.array([self.weights[name] for name in names])[:, None]
        total: Floats = rows.sum(axis=0) + self.bias
        return total

    def probabilities(self, inputs: Mapping[str, Floats]) -> Floats:
        """Return each row's own probability, from 0 to 1."""
        probabilities: Floats = 1 / (1 + np.exp(-self.scores(inputs).clip(-30, 30)))
        return probabilities


def ranked(scores: Floats) -> Ints:
    """Return the rows, best first. Candidates are in path order, so ties go to the earlier path."""
    return np.argsort(-scores, kind="stable")


def softmax(scores: Floats) -> Floats:
    weights: Floats = np.exp((scores - scores.max()).clip(-60))
    return weights / float(weights.sum())
