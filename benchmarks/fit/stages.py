"""Fits each model in turn, on the inputs that the models before it give."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from benchmarks.fit.corpus import Corpus
from benchmarks.fit.examples import Example
from benchmarks.fit.joins import fit_omission_models
from benchmarks.fit.labels import entity_labels, file_labels, file_shares
from benchmarks.fit.regression import Listing, Penalty, fit_logistic, fit_softmax
from coordinator.ranking.change_set import change_inputs
from coordinator.ranking.fusion import Ranking
from coordinator.ranking.fusion.inputs import entity_inputs, file_inputs, surviving_entities
from coordinator.ranking.fusion.model import WEIGHTS_VERSION, Weights, priors, shipped_weights
from coordinator.ranking.fusion.related import second_pass_inputs
from coordinator.ranking.fusion.support import role_share
from coordinator.ranking.gate import confidence_inputs, topic_inputs
from domain_workers.arrays import Floats
from domain_workers.linear import Inputs, Model, ranked, softmax

PENALTY = 5.0
SPREAD = 0.05
_HARD_ROWS = 150  # entities that always stay in a listing; of the others, one in _SAMPLING does
_SAMPLING = 8
_OFF_TOPIC_SHARE = 0.03  # of the issues in real use, by assumption
_SPRAWLING_FILES = 8  # a larger fix counts as one of this size


def case_weights(examples: Sequence[Example]) -> list[float]:
    """A repository's weight grows more slowly than its cases, and a sprawling fix counts for less."""
    sizes = Counter(example.case.repo for example in examples)
    weights = np.array([sizes[e.case.repo] ** -0.25 / len(e.case.gold_files) ** 0.5 for e in examples])
    scaled: list[float] = (weights / weights.mean()).tolist()
    return scaled


def file_listings(examples: Sequence[Example]) -> dict[str, Listing]:
    """Return the files' inputs by case. They follow from no weight, so all folds share them."""
    return {
        one.case.instance_id: Listing.of(
            file_inputs(one.features), file_shares(one), 1, role_share(one.features)
        )
        for one in examples
    }


def fit_weights(corpus: Corpus, listings: Mapping[str, Listing] | None = None) -> Weights:
    """Fit every model. Without omissions to learn from, those for a given change stay as they are shipped."""
    examples, start = corpus.examples, shipped_weights()
    listings, weights = listings or file_listings(examples), case_weights(examples)
    of_files = [
        replace(listings[e.case.instance_id], weight=w) for e, w in zip(examples, weights, strict=True)
    ]
    files = fit_softmax(of_files, Penalty(PENALTY, SPREAD, priors("file")), start.files)
    of_files = [
        listing.with_inputs(second_pass_inputs(example.features, softmax(listing.scores(files))))
        for example, listing in zip(examples, of_files, strict=True)
    ]
    files_again = fit_softmax(of_files, Penalty(PENALTY, SPREAD, priors("file")), files)
    chances = [softmax(listing.scores(files_again)) for listing in of_files]
    entities, rankings = _fit_entities(examples, chances, start)

    of_members = [
        Listing.of(
            change_inputs(e.features, r),
            file_labels(e),
            1 / max(1, len(e.case.gold_files) / _SPRAWLING_FILES),
        )
        for e, r in zip(examples, rankings, strict=True)
    ]
    change = fit_logistic(of_members, Penalty(3 * PENALTY), start.change)
    of_leaders = []
    for example, ranking, listing in zip(examples, rankings, of_members, strict=True):
        leader, members = (
            int(ranking.file_order()[0]),
            1 / (1 + np.exp(-listing.scores(change) - change.bias)),
        )
        inputs = confidence_inputs(example.features, ranking, leader, members)
        of_leaders.append(Listing.of(inputs, listing.labels[[leader]], 1))
    confidence = fit_logistic(of_leaders, Penalty(4 * PENALTY))

    lines, on_topic = _fit_lines(examples), _fit_topic(corpus)
    fitted = Weights(WEIGHTS_VERSION, files, files_again, entities, lines, change, confidence, on_topic)
    joins, joins_alone = fit_omission_models(corpus.omissions, files) or (start.joins, start.joins_alone)
    return structs.replace(fitted, joins=joins, joins_alone=joins_alone)


def _fit_entities(
    examples: Sequence[Example], files: Sequence[Floats], start: Weights
) -> tuple[Model, list[Ranking]]:
    """Return the model, and each example's ranking given these probabilities of its files."""
    whole, sampled, survivors = [], [], []
    for example, chances, weight in zip(examples, files, case_weights(examples), strict=True):
        survivors.append(entities := surviving_entities(example.features, chances))
        inputs, labels = (
            entity_inputs(example.features, chances, entities),
            entity_labels(example)[entities],
        )
        whole.append(Listing.of(inputs, labels, weight))
        copies = _copies(inputs, labels)
        kept = np.flatnonzero(copies)
        sampled.append(
            Listing(whole[-1].names, whole[-1].rows[kept], labels[kept], weight, np.log(copies[kept]))
        )
    model = fit_softmax(sampled, Penalty(PENALTY, SPREAD, priors("entity")), start.entities)
    return model, list(map(Ranking, files, survivors, (softmax(listing.scores(model)) for listing in whole)))


def _copies(inputs: Inputs, labels: Floats) -> Floats:
    """Return how many entities each stands for. A right or a promising one stands for itself."""
    copies = np.where(np.arange(len(labels)) % _SAMPLING, 0.0, _SAMPLING)
    promise = Model({"prior.file_chance": 1, "lexical.mix/best": 2, "graph.reach/best": 1}).scores(inputs)
    copies[ranked(promise)[:_HARD_ROWS]] = 1
    copies[labels > 0] = 1
    return copies


def _fit_lines(examples: Sequence[Example]) -> Model:
    listings = [
        Listing.of(found.inputs, found.labels, weight / len(example.lines))
        for example, weight in zip(examples, case_weights(examples), strict=True)
        for found in example.lines
    ]
    return fit_softmax(listings, Penalty(PENALTY / 5, priors=priors("line")), shipped_weights().lines)


def _fit_topic(corpus: Corpus) -> Model | None:
    """The corpus has far more off-topic issues than users have, so the odds are then moved to their rate."""
    if not (corpus.off_topic and topic_inputs(corpus.off_topic[0].features)):
        return None
    listings = [
        Listing.of(topic_inputs(example.features), np.array([label]), 1)
        for examples, label in ((corpus.examples, 1.0), (corpus.off_topic, 0.0))
        for example in examples
    ]
    model = fit_logistic(listings, Penalty(PENALTY / 5))
    shift = np.log(len(corpus.off_topic) / len(corpus.examples) / _OFF_TOPIC_SHARE)
    return Model(model.weights, round(model.bias + float(shift), 3))
