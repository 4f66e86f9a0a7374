"""The gate: how likely the first file is, and whether the whole fix is sure enough to ask no model."""

import numpy as np
from msgspec import structs

from coordinator.ranking.fusion import Ranking
from coordinator.ranking.fusion.model import Weights
from coordinator.ranking.fusion.support import file_support
from coordinator.result import Gate
from coordinator.retrieval.features import FeatureTable
from domain_workers.arrays import Floats
from domain_workers.channels import declared_features
from domain_workers.channels.coverage import RAN
from domain_workers.linear import Inputs, Model
from domain_workers.reasons import channel_of

_BACKS = 0.7  # the leader's share of a channel's top score; chosen on `dev`
SURE = 0.75  # in cross-validation on `train2`, about a quarter of the cases reach it
# A fix often edits several entities, so one is right more often than its share says. Chosen on `train2`.
_SHARE_POWER = 0.6
_FEWEST_FILES = 30  # the fit saw hardly any smaller repository
# These three were chosen on real issues, on other repositories' issues and on texts about other things.
_NEVER_WEAK = 0.35  # a confidence
_ON_TOPIC = 0.9  # the fit assumes that 97% of issues are, so less is evidence against
_FEW_KNOWN = 0.25  # the share of the issue's terms that the repository holds
_TOPICAL = {"lexical", "symbol"}


def _breadth(features: FeatureTable) -> dict[str, float]:
    """Return the sizes of the issue's parts, and of the repository."""
    sizes = {
        f"prior.{name}": np.log1p(features.issue[name]) / 3
        for name in ("prose", "code", "mentions", "frames")
    }
    return sizes | {
        "prior.sub_issues": np.log(features.issue["sub_issues"]),
        "prior.files": np.log(max(features.issue["files"], _FEWEST_FILES)) / 3,
    }


def _known(features: FeatureTable) -> dict[str, float]:
    """Return how much of the issue the repository knows."""
    return {
        name: np.log1p(v) / 2 if name.endswith("_limit") else v for name, v in features.vocabulary.items()
    }


def topic_inputs(features: FeatureTable) -> Inputs:
    """Return how well any file matches the issue's words and names. Empty if either channel is off.

    Also empty if the repository's own tests fail, which settles the matter. The history and the graph are
    left out, since a repository may have neither.
    """
    best = {name: own.max() for name, own in features.file_features.items() if channel_of(name) in _TOPICAL}
    if set(map(channel_of, best)) != _TOPICAL or features.file_features.get(RAN, np.zeros(1)).any():
        return {}
    values = {f"{name}/most": np.log1p(most) / 2 for name, most in best.items()}
    return _row(values | _known(features) | _breadth(features))


def confidence_inputs(features: FeatureTable, ranking: Ranking, leader: int, members: Floats) -> Inputs:
    files, owners = ranking.file_probabilities, features.entity_files[ranking.entities]
    # The rule of succession: a leader is no surer than the number of its rivals can show.
    chance = min(files[leader], len(files) / (len(files) + 1))
    values = {
        "prior.log_odds": np.log(chance / (1.001 - chance)),
        "prior.lead": chance - np.delete(files, leader).max(initial=0),
        "prior.entities": ranking.entity_probabilities[owners == leader].sum(),
        "prior.membership": np.log((members[leader] + 0.001) / (1.001 - members[leader])),
    }
    return _row(values | _breadth(features))


def entity_confidence(features: FeatureTable, ranking: Ranking, confidence: float) -> float:
    """Return the probability that the first file's best entity must change, given that of the file."""
    is_own = features.entity_files[ranking.entities] == ranking.file_order()[0]
    shares = ranking.entity_probabilities[is_own]
    return round(confidence * float(shares.max() / shares.sum()) ** _SHARE_POWER, 3) if len(shares) else 0.0


def _row(values: dict[str, float]) -> Inputs:
    return {name: np.array([value], float) for name, value in values.items()}


def backers(support: dict[str, Floats], leader: int, is_sure: bool) -> tuple[list[str], list[str]]:
    """Return the channels that back the leader, and those that contradict it."""
    against = [] if is_sure else [name for name, own in support.items() if own[leader] < 1]
    return [name for name, own in support.items() if own[leader] >= _BACKS and name not in against], against


def decide(features: FeatureTable, ranking: Ranking, leader: int, members: Floats, weights: Weights) -> Gate:
    """Return the gate for the first file alone, which agrees if that is sure and two channels back it."""
    probabilities = weights.confidence.probabilities(confidence_inputs(features, ranking, leader, members))
    if (on_topic := weights.on_topic) and (inputs := topic_inputs(features)):
        # The fit saw no issue that shares only a few terms with its repository, so that bound is stated.
        known = features.known_terms
        probabilities = (probabilities * on_topic.probabilities(inputs)).clip(max=known / (known + 2))
    confidence = round(float(probabilities[0]), 3)
    backing, contradicting = backers(file_support(features), leader, confidence >= SURE)
    agreed = len(backing) >= 2 and confidence >= SURE
    return Gate("agree" if agreed else "disagree", confidence, False, backing, contradicting)


def for_whole_fix(gate: Gate, members: Floats, change_set: list[int], agree_at: float) -> Gate:
    """Withdraw an agreement unless the change set's expected F1 score is above `agree_at`.

    `members` are the files' probabilities of being in the fix. A doubtful file lowers the score, whether it
    is in the set or not.
    """
    expected = 2 * members[change_set].sum() / (len(change_set) + members.sum())
    return gate if expected > agree_at else structs.replace(gate, decision="disagree")


def is_weak_match(features: FeatureTable, confidence: float, on_topic: Model | None) -> bool:
    """Tell whether the text seems to be about nothing in the repository, so that no place is worth naming."""

    columns = features.file_features
    held = [one for one in declared_features() if one.name in columns and columns[one.name].any()]
    if confidence >= _NEVER_WEAK or any(feature.points_at_place for feature in held):
        return False
    if on_topic is None or not (inputs := topic_inputs(features)):
        return False
    known = max(features.vocabulary[f"lexical.{part}_known"] for part in ("title", "prose"))
    is_foreign = known < _FEW_KNOWN and not any(feature.names_place for feature in held)
    return is_foreign or bool(on_topic.probabilities(inputs)[0] < _ON_TOPIC)
