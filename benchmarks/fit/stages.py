"""Fits each stage in turn, on the inputs that the stages before it give."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np
from msgspec import structs

from benchmarks.fit.corpus import Corpus
from benchmarks.fit.examples import Example
from benchmarks.fit.joins import fit_joins
from benchmarks.fit.labels import entity_labels, file_labels, file_shares
from benchmarks.fit.regression import Listing, fit_logistic, fit_softmax
from coordinator.ranking.change_set import change_inputs, memberships, set_inputs
from coordinator.ranking.fusion import Ranking, ranked, softmax
from coordinator.ranking.fusion.fitted import fuse_fitted, second_entity_inputs, second_file_inputs
from coordinator.ranking.fusion.inputs import Inputs, entity_inputs, file_inputs, surviving_entities
from coordinator.ranking.fusion.model import WEIGHTS_VERSION, Model, Weights
from coordinator.ranking.fusion.rrf import fuse_by_rank
from coordinator.ranking.fusion.support import file_support, role_share
from coordinator.ranking.gate import confidence_inputs, topic_inputs
from coordinator.retrieval.features import FeatureTable
from domain_workers.arrays import Floats, Ints

PENALTY = 5.0
SPREAD = 0.15
_HARD_ROWS = 150  # entities that always stay in a listing; of the others, one in _SAMPLING does
_SAMPLING = 8
_STRAYS_PER_ISSUE = 0.03  # assumed of real use
_SPRAWLING_FILES = 8  # a larger fix counts as one of this size


def case_weights(examples: Sequence[Example]) -> list[float]:
    """A repository's weight grows more slowly than its cases, and a sprawling fix counts for less."""
    sizes = Counter(example.case.repo for example in examples)
    weights = np.array([sizes[e.case.repo] ** -0.25 / len(e.case.gold_files) ** 0.5 for e in examples])
    scaled: list[float] = (weights / weights.mean()).tolist()
    return scaled


def _sampled(inputs: Inputs, labels: Floats, weight: float) -> Listing:
    copies = np.where(np.arange(len(labels)) % _SAMPLING, 0.0, _SAMPLING)
    promise = inputs["prior.file_chance"] + 2 * inputs["lexical.mix/best"] + inputs["graph.reach/best"]
    copies[ranked(promise)[:_HARD_ROWS]] = 1
    copies[labels > 0] = 1
    return Listing.of(inputs, labels, weight, copies)


def _file_listing(inputs: Inputs, example: Example, weight: float) -> Listing:
    return Listing.of(inputs, file_shares(example), weight, role_share(example.features))


def fit_ranking(examples: Sequence[Example]) -> tuple[Model, Model, Model, Model]:
    cases = list(zip(examples, case_weights(examples), strict=True))
    own = [file_inputs(example.features) for example in examples]
    files = fit_softmax(
        [_file_listing(x, e, w) for x, (e, w) in zip(own, cases, strict=True)], PENALTY, SPREAD
    )
    penalties = (np.log(role_share(example.features)) for example in examples)
    probabilities = [softmax(files.scores(x) + penalty) for x, penalty in zip(own, penalties, strict=True)]

    survivors = [
        surviving_entities(e.features, first) for e, first in zip(examples, probabilities, strict=True)
    ]

    def entity_stage(inputs_of: Callable[[FeatureTable, Floats, Ints], Inputs]) -> Model:
        listings = []
        for (example, weight), first, entities in zip(cases, probabilities, survivors, strict=True):
            if (labels := entity_labels(example)[entities]).any():
                listings.append(_sampled(inputs_of(example.features, first, entities), labels, weight))
        return fit_softmax(listings, PENALTY, SPREAD)

    entity_model = entity_stage(entity_inputs)
    neighbours = entity_stage(partial(second_entity_inputs, first=entity_model))
    listings = []
    for (example, weight), inputs, first, entities in zip(cases, own, probabilities, survivors, strict=True):
        features = example.features
        scores = neighbours.scores(second_entity_inputs(features, first, entities, entity_model))
        inputs = inputs | second_file_inputs(features, Ranking(first, entities, softmax(scores)))
        listings.append(_file_listing(inputs, example, weight))
    return files, entity_model, neighbours, fit_softmax(listings, PENALTY, SPREAD)


def _fit_lines(examples: Sequence[Example]) -> Model:
    listings = [
        Listing.of(found.inputs, found.labels, weight / len(example.lines))
        for example, weight in zip(examples, case_weights(examples), strict=True)
        for found in example.lines
    ]
    return fit_softmax(listings, PENALTY / 5)


def _fit_change(examples: Sequence[Example], rankings: Sequence[Ranking]) -> tuple[Model, Model]:
    def fit(inputs: Iterable[Inputs]) -> Model:
        listings = [
            Listing.of(own, file_labels(e), 1 / max(1, len(e.case.gold_files) / _SPRAWLING_FILES))
            for e, own in zip(examples, inputs, strict=True)
        ]
        return fit_logistic(listings, 3 * PENALTY)

    cases = [(example.features, ranking) for example, ranking in zip(examples, rankings, strict=True)]
    first = fit(change_inputs(*case) for case in cases)
    return first, fit(set_inputs(case[0], memberships(*case, [first])) for case in cases)


def _fit_confidence(
    examples: Sequence[Example], rankings: Iterable[Ranking], change: Sequence[Model]
) -> Model:
    listings = []
    for example, ranking in zip(examples, rankings, strict=True):
        features = example.features
        members = memberships(features, ranking, change) if change else None
        inputs = confidence_inputs(features, ranking, file_support(features), members)
        listings.append(Listing.of(inputs, file_labels(example)[ranking.file_order()[:1]], 1))
    return fit_logistic(listings, 4 * PENALTY)


def _fit_topic(corpus: Corpus) -> Model | None:
    """The corpus has far more strays than users have, so the odds are then moved to their rate."""
    if not corpus.strays:
        return None
    listings = [
        Listing.of(topic_inputs(example.features), np.array([label]), 1)
        for examples, label in ((corpus.examples, 1.0), (corpus.strays, 0.0))
        for example in examples
    ]
    model = fit_logistic(listings, PENALTY / 5)
    shift = np.log(len(corpus.strays) / len(corpus.examples) / _STRAYS_PER_ISSUE)
    return Model(model.weights, round(model.bias + float(shift), 3))


def fit_weights(corpus: Corpus) -> Weights:
    examples, unfitted = corpus.examples, Model({})
    staged = Weights(
        WEIGHTS_VERSION, *fit_ranking(examples), _fit_lines(examples), unfitted, unfitted, unfitted
    )
    # Pointers are stated and not fitted, so no weight depends on their shares.
    fused = (fuse_fitted(example.features, staged, follows_pointers=False) for example in examples)
    rankings = [ranking._replace(file_basis=None, entity_basis=None) for ranking in fused]
    change = _fit_change(examples, rankings)
    joins, joins_alone = fit_joins(corpus.omissions, staged.files)
    return structs.replace(
        staged,
        change=change[0],
        change_again=change[1],
        confidence=_fit_confidence(examples, rankings, change),
        rrf_confidence=_fit_confidence(examples, (fuse_by_rank(e.features) for e in examples), ()),
        on_topic=_fit_topic(corpus),
        joins=joins,
        joins_alone=joins_alone,
    )
