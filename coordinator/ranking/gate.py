"""The gate: how likely the leading file is to be right, and whether that is sure enough to ask no model."""

import numpy as np

from coordinator.ranking.fusion import Ranking
from coordinator.ranking.fusion.inputs import Inputs
from coordinator.ranking.fusion.model import Model
from coordinator.ranking.fusion.support import best_of_file, file_support
from coordinator.result import Gate
from coordinator.retrieval.features import FeatureTable
from domain_workers.arrays import Floats
from domain_workers.channels.coverage import RAN
from domain_workers.channels.trace import DEPTH
from domain_workers.reasons import channel_of

_BACKS = 0.7  # the leader's share of a channel's top score; chosen on `dev`
SURE = 0.75  # in cross-validation on `train2`, about a quarter of the cases reach it
_FEWEST_FILES = 30  # the fit saw hardly any smaller repository
# These four were chosen on real issues, on other repositories' issues and on texts about other things.
_ALWAYS_WEAK, _NEVER_WEAK = 0.1, 0.35  # confidences
_ON_TOPIC = 0.95  # the fit assumes that 97% of issues are, so less is evidence against
_FEW_KNOWN = 0.25  # the share of the issue's terms that the repository holds
_NAMED = ("symbol.defined", "symbol.title_name", "symbol.stem_title")  # a definition or a file, by name
_TOPICAL = {"lexical", "symbol"}
# The features whose raw scores, unlike their shares of the best, tell a good match from the least bad.
_ABSOLUTE = (
    "lexical.mix",
    "lexical.title",
    "symbol.defined",
    "symbol.title",
    "symbol.qualified",
    "symbol.path",
    "symbol.stem_title",
)


def _breadth(features: FeatureTable) -> dict[str, float]:
    """The sizes of the issue's parts, and of the repository."""
    sizes = {
        f"prior.{name}": np.log1p(features.issue[name]) / 3
        for name in ("prose", "code", "mentions", "frames")
    }
    return sizes | {
        "prior.sub_issues": np.log(features.issue["sub_issues"]),
        "prior.files": np.log(max(features.issue["files"], _FEWEST_FILES)) / 3,
    }


def _known(features: FeatureTable) -> dict[str, float]:
    """How much of the issue the repository knows."""
    return {
        name: np.log1p(v) / 2 if name.endswith("_limit") else v for name, v in features.vocabulary.items()
    }


def _matched(features: FeatureTable, leader: int) -> dict[str, float]:
    """How much of the issue the leader matches, and how rare those matches are."""
    facts = {}
    lifted = {
        name: best_of_file(features, s)
        for name in _ABSOLUTE
        if (s := features.entity_features.get(name)) is not None
    }
    own = {name: scores for name in _ABSOLUTE if (scores := features.file_features.get(name)) is not None}
    for form, found in (("raw", own), ("raw_entity", lifted)):
        for name, scores in found.items():
            facts[f"{name}/{form}"] = np.log1p(scores[leader]) / 2
            if limit := features.vocabulary.get(f"{name}_limit"):
                facts[f"{name}/{form}_matched"] = min(scores[leader] / limit, 2)
    return facts


def topic_inputs(features: FeatureTable) -> Inputs:
    """How well any file matches the issue's words and names. Empty if either channel is off.

    Also empty if the repository's own tests fail, which settles the matter. The history and the graph are
    left out, since a repository may have neither.
    """
    best = {name: own.max() for name, own in features.file_features.items() if channel_of(name) in _TOPICAL}
    if set(map(channel_of, best)) != _TOPICAL or features.file_features.get(RAN, np.zeros(1)).any():
        return {}
    values = {f"{name}/most": np.log1p(most) / 2 for name, most in best.items()}
    return _row(values | _known(features) | _breadth(features))


def confidence_inputs(
    features: FeatureTable, ranking: Ranking, support: dict[str, Floats], members: Floats | None
) -> Inputs:
    order, owners = ranking.file_order(), features.entity_files()[ranking.entities]
    # The rule of succession: a leader is no surer than the number of its rivals can show.
    probabilities = np.append(ranking.file_probabilities[order], 0).clip(max=len(order) / (len(order) + 1))
    leader = order[0]
    values = {f"{channel}.support": scores[leader] for channel, scores in support.items()} | {
        "prior.log_odds": np.log(probabilities[0] / (1.001 - probabilities[0])),
        "prior.lead": probabilities[0] - probabilities[1],
        "prior.entities": ranking.entity_probabilities[owners == leader].sum(),
    }
    if members is not None:
        values["prior.membership"] = np.log((members[leader] + 0.001) / (1.001 - members[leader]))
    return _row(values | _matched(features, leader) | _known(features) | _breadth(features))


def _row(values: dict[str, float]) -> Inputs:
    return {name: np.array([value], float) for name, value in values.items()}


def backers(support: dict[str, Floats], leader: int, is_sure: bool) -> tuple[list[str], list[str]]:
    """The channels that back the leader, and those that contradict it."""
    against = [] if is_sure else [name for name, own in support.items() if own[leader] < 1]
    return [name for name, own in support.items() if own[leader] >= _BACKS and name not in against], against


def decide(
    features: FeatureTable,
    ranking: Ranking,
    model: Model,
    on_topic: Model | None = None,
    members: Floats | None = None,
) -> Gate:
    leader, support = ranking.file_order()[0], file_support(features)
    probabilities = model.probabilities(confidence_inputs(features, ranking, support, members))
    if on_topic and (inputs := topic_inputs(features)):
        # The fit saw no issue that shares only a few terms with its repository, so that bound is stated.
        known = features.known_terms
        probabilities = (probabilities * on_topic.probabilities(inputs)).clip(max=known / (known + 2))
    confidence = round(float(probabilities[0]), 3)
    backing, contradicting = backers(support, int(leader), confidence >= SURE)
    agreed = len(backing) >= 2 and confidence >= SURE
    return Gate("agree" if agreed else "disagree", confidence, False, backing, contradicting)


def is_weak_match(features: FeatureTable, confidence: float, on_topic: Model | None) -> bool:
    """Tell whether the text seems to be about nothing in the repository, so that no place is worth naming."""

    def any_file_has(*names: str) -> bool:
        return any(features.file_features[name].any() for name in names if name in features.file_features)

    if confidence >= _NEVER_WEAK or any_file_has(DEPTH, RAN, "symbol.path"):
        return False
    if on_topic is None or not (inputs := topic_inputs(features)):
        return False
    known = max(features.vocabulary[f"lexical.{part}_known"] for part in ("title", "prose"))
    is_foreign = known < _FEW_KNOWN and not any_file_has(*_NAMED)
    return confidence < _ALWAYS_WEAK or is_foreign or on_topic.probabilities(inputs)[0] < _ON_TOPIC
