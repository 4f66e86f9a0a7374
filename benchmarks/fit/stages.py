"""Fits each stage in turn, on the inputs that the stages before it give."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from msgspec import structs

from benchmarks.fit.examples import Example
from benchmarks.fit.labels import file_labels, unit_labels
from benchmarks.fit.regression import Listing, fit_logistic, fit_softmax
from coordinator.change_set import change_inputs
from coordinator.findings import Findings
from coordinator.fusion import Fused, ranked, softmax
from coordinator.fusion.fitted import fuse_fitted, second_entity_inputs, second_file_inputs
from coordinator.fusion.inputs import Inputs, entity_inputs, file_inputs, surviving_units
from coordinator.fusion.model import WEIGHTS_VERSION, Model, Weights
from coordinator.fusion.opinions import file_opinions
from coordinator.fusion.rrf import fuse_by_rank
from coordinator.gate import confidence_inputs
from domain_workers.arrays import Floats, Ints

PENALTY = 5.0
SPREAD = 0.12
_HARD_ROWS = 150  # entities that always stay in a listing; of the others, one in _SAMPLING does
_SAMPLING = 8
_SPRAWLING_FILES = 8  # a larger fix counts as one of this size


def case_weights(examples: Sequence[Example]) -> list[float]:
    """A repository's weight grows more slowly than its cases, and a sprawling fix counts for less."""
    sizes = Counter(example.case.repo for example in examples)
    weights = np.array(
        [e.weight * sizes[e.case.repo] ** -0.25 / len(e.case.gold_files) ** 0.5 for e in examples]
    )
    scaled: list[float] = (weights / weights.mean()).tolist()
    return scaled


def _sampled(inputs: Inputs, labels: Floats, weight: float) -> Listing:
    copies = np.where(np.arange(len(labels)) % _SAMPLING, 0.0, _SAMPLING)
    promise = inputs["prior.file_chance"] + 2 * inputs["lexical.mix/best"] + inputs["graph.reach/best"]
    copies[ranked(promise)[:_HARD_ROWS]] = 1
    copies[labels > 0] = 1
    return Listing.of(inputs, labels, weight, copies)


def fit_ranking(examples: Sequence[Example]) -> tuple[Model, Model, Model, Model]:
    cases = list(zip(examples, case_weights(examples), strict=True))
    own = [file_inputs(example.findings) for example in examples]
    files = fit_softmax(
        [Listing.of(x, file_labels(e), w) for x, (e, w) in zip(own, cases, strict=True)], PENALTY, SPREAD
    )
    chances = [softmax(files.scores(inputs)) for inputs in own]

    survivors = [surviving_units(e.findings, first) for e, first in zip(examples, chances, strict=True)]

    def entity_stage(inputs_of: Callable[[Findings, Floats, Ints], Inputs]) -> Model:
        listings = []
        for (example, weight), first, units in zip(cases, chances, survivors, strict=True):
            if (labels := unit_labels(example)[units]).any():
                listings.append(_sampled(inputs_of(example.findings, first, units), labels, weight))
        return fit_softmax(listings, PENALTY, SPREAD)

    entities = entity_stage(entity_inputs)
    neighbours = entity_stage(partial(second_entity_inputs, first=entities))
    listings = []
    for (example, weight), inputs, first, units in zip(cases, own, chances, survivors, strict=True):
        findings = example.findings
        scores = neighbours.scores(second_entity_inputs(findings, first, units, entities))
        inputs = inputs | second_file_inputs(findings, Fused(first, units, softmax(scores)))
        listings.append(Listing.of(inputs, file_labels(example), weight))
    return files, entities, neighbours, fit_softmax(listings, PENALTY, SPREAD)


def fit_weights(examples: Sequence[Example], commits: Sequence[Example]) -> Weights:
    """Commits are easier than issues, so they help to rank but would spoil the calibration."""
    weights = case_weights(examples)
    unfitted = Model({})
    lines = [
        Listing.of(found.inputs, found.labels, weight / len(example.lines))
        for example, weight in zip(examples, weights, strict=True)
        for found in example.lines
    ]
    stages = fit_ranking([*examples, *commits])
    ranking = Weights(WEIGHTS_VERSION, *stages, unfitted, unfitted, unfitted, unfitted)
    rankings = [fuse_fitted(example.findings, ranking) for example in examples]
    changes = [
        Listing.of(
            change_inputs(example.findings, fused),
            file_labels(example),
            1 / max(1, len(example.case.gold_files) / _SPRAWLING_FILES),
        )
        for example, fused in zip(examples, rankings, strict=True)
    ]
    return structs.replace(
        ranking,
        lines=fit_softmax(lines, PENALTY / 5) if lines else unfitted,
        change=fit_logistic(changes, 3 * PENALTY),
        confidence=_fit_confidence(examples, rankings),
        rrf_confidence=_fit_confidence(examples, [fuse_by_rank(example.findings) for example in examples]),
    )


def _fit_confidence(examples: Sequence[Example], rankings: Sequence[Fused]) -> Model:
    listings = []
    for example, fused in zip(examples, rankings, strict=True):
        inputs = confidence_inputs(example.findings, fused, file_opinions(example.findings))
        listings.append(Listing.of(inputs, file_labels(example)[fused.file_order()[:1]], example.weight))
    return fit_logistic(listings, 2.0)
