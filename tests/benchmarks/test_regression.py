"""The solver finds the weights that made the data, and keeps a prior where the data say little."""

import numpy as np
import pytest

from benchmarks.fit.regression import Listing, Penalty, fit_logistic, fit_softmax
from domain_workers.linear import Model, softmax

TRUE = Model({"common": 2.0, "against": -1.0})


def lists(count, rare_every=0):
    generator = np.random.default_rng(0)
    for number in range(count):
        inputs = {name: generator.normal(size=8) for name in TRUE.weights}
        labels = np.eye(8)[generator.choice(8, p=softmax(TRUE.scores(inputs)))]
        rare = {"rare": np.eye(8)[0]} if rare_every and number % rare_every == 0 else {}
        yield Listing.of(inputs | rare, labels, 1.0)


@pytest.mark.parametrize("start", [None, Model({"common": -5.0})], ids=["cold", "misled"])
def test_a_softmax_recovers_its_weights_from_any_start(start):
    assert fit_softmax(list(lists(2000)), Penalty(0.1), start).weights == pytest.approx(
        TRUE.weights, abs=0.15
    )


def test_a_common_feature_is_learned_and_a_rare_or_unseen_one_keeps_its_prior():
    penalty = Penalty(0.1, priors={"common": 1.0, "rare": 3.0, "unseen": 0.7})
    weights = fit_softmax(list(lists(3000, rare_every=500)), penalty).weights
    assert weights == pytest.approx({"common": 2.0, "against": -1.0, "rare": 3.0, "unseen": 0.7}, abs=0.2)


def test_a_logistic_recovers_its_weights_and_bias():
    generator, true = np.random.default_rng(0), Model(TRUE.weights, bias=-1.5)
    inputs = {name: generator.normal(size=20_000) for name in true.weights}
    labels = (generator.random(20_000) < true.probabilities(inputs)).astype(float)
    fitted = fit_logistic([Listing.of(inputs, labels, 1.0)], Penalty(0.1))
    assert fitted.weights | {"bias": fitted.bias} == pytest.approx(true.weights | {"bias": -1.5}, abs=0.1)
