"""Omissions: given a part of a change, each other file's probability of belonging to it."""

from typing import NamedTuple

import numpy as np

from coordinator.ranking.change_set import MAX_CHANGES, is_proposable
from coordinator.ranking.fusion.inputs import ranks
from coordinator.ranking.fusion.model import OmissionModels
from coordinator.ranking.fusion.support import role_share
from coordinator.ranking.ties import changed_inputs
from coordinator.retrieval.features import FeatureTable
from domain_workers.arrays import Floats
from domain_workers.linear import Inputs, Model, ranked, softmax

USUALLY_WHOLE = 0.6  # the share of the fit's changes that lacked no file
_FINER_FORMS = (" * ", "_alone", "rank")  # they only help to pick an issue's leader
_FEWEST_RIVALS = 10  # the fit saw hardly any shorter list of candidates


class Omissions(NamedTuple):
    probabilities: Floats  # [file], each from 0 to 1
    warned: list[int]  # the files that are likely enough to warn of, best first
    whole: float  # the probability that no file is missing


def order_inputs(features: FeatureTable, own: Inputs, files: Model) -> Inputs:
    """`own` are the files' inputs, which `files` weighs as if nothing had been changed."""
    chances = softmax(files.scores(own))
    inputs = {name: values for name, values in own.items() if not any(f in name for f in _FINER_FORMS)}
    inputs |= {"prior.first_chance": np.log(chances) / 3, "prior.root_chance": np.sqrt(chances)}
    return inputs | changed_inputs(features)


def _facts(features: FeatureTable) -> dict[str, float]:
    return {
        "prior.anchors": np.log(len(features.anchors)),
        "prior.added": np.log1p(features.diff["added"]) / 3,
        "prior.has_diff": float(features.diff["added"] > 0),
        "prior.unknown": np.log1p(features.diff["unknown"]),
        "prior.prose": np.log1p(features.issue["prose"]) / 3,
        "prior.sub_issues": np.log(features.issue["sub_issues"]),
        "prior.files": np.log(features.issue["files"]) / 3,
    }


def _orphaned(features: FeatureTable) -> Floats:
    """A file that alone calls an edited signature and holds a removed name likely calls what is gone."""
    absent = np.zeros((1, len(features.paths)))
    calls, holds = (
        features.ties.get(n, absent) for n in ("graph.diff_calls_signature", "lexical.diff_removed")
    )
    strength: Floats = 2 * np.minimum(calls, holds).max(axis=0).clip(max=1) ** 2
    return strength


def _chances(features: FeatureTable, inputs: Inputs, order: Model) -> Floats:
    """A lone candidate is not a sure one: rivals like the weakest, less its ties, fill a short list."""
    scores = order.scores(inputs) + np.log(role_share(features))
    if len(scores) >= _FEWEST_RIVALS:
        return softmax(scores)
    tied = {name: x for name, x in changed_inputs(features).items() if not name.startswith("prior.")}
    weakest = np.min(scores - order.scores(tied)) if tied else scores.min()
    return softmax(np.append(scores, [weakest] * (_FEWEST_RIVALS - len(scores))))[: len(scores)]


def chance_inputs(features: FeatureTable, inputs: Inputs, order: Model) -> Inputs:
    """The order says which file is missing if one is. Whether one is takes the ties' absolute strength."""
    chances = _chances(features, inputs, order)
    absolute = {name: values for name, values in inputs.items() if name.endswith("/most")}
    absolute |= {name: np.full(len(chances), value) for name, value in _facts(features).items()}
    return absolute | {
        "prior.log_chance": np.log(chances),
        "prior.log_odds": np.log(chances / (1.01 - chances)),
        "graph.orphaned": _orphaned(features),
        "prior.root_chance": np.sqrt(chances),
        "prior.log_rank": np.log(ranks(chances)),
    }


def whole_inputs(features: FeatureTable, probabilities: Floats) -> Inputs:
    facts = _facts(features) | {
        "prior.expected": np.log(probabilities.sum()),
        "prior.likeliest": np.log(probabilities.max()),
    }
    return {name: np.array([value]) for name, value in facts.items()}


def omissions_of(features: FeatureTable, own: Inputs, files: Model, models: OmissionModels) -> Omissions:
    inputs = order_inputs(features, own, files)
    probabilities = models.chance.probabilities(chance_inputs(features, inputs, models.order))
    likely = is_proposable(features) & (probabilities >= models.warn_above)
    warned = [file for file in ranked(probabilities).tolist() if likely[file]][:MAX_CHANGES]
    whole = float(models.whole.probabilities(whole_inputs(features, probabilities))[0])
    return Omissions(probabilities, warned, min(whole, 1 - float(probabilities.max())))
