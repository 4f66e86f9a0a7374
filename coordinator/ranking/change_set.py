"""The change set: the files that must change together."""

import numpy as np

from coordinator.ranking.fusion import Ranking
from coordinator.ranking.fusion.inputs import plain_file_inputs, ranks
from coordinator.ranking.fusion.related import related_inputs
from coordinator.ranking.fusion.support import best_of_file, source_share
from coordinator.retrieval.features import FeatureTable
from domain_workers.arrays import Floats, Ints, Mask, share_of_best
from domain_workers.channels.lexical import SUB_ISSUE
from domain_workers.languages import conventions
from domain_workers.linear import Inputs, ranked

MAX_CHANGES = 12  # more would not fit on a screen
_UNFITTED_SIZE = 3  # without a model, no cut-off beats a fixed number
# Over many issues, a file raises F1 only if its probability is half that F1 or more.
_LEAST_MEMBERSHIP = 0.2
_UNSEEN_FILES = 0.3  # files of the fix that are not among the candidates, on average


def change_inputs(features: FeatureTable, ranking: Ranking) -> Inputs:
    probabilities, size = ranking.file_probabilities, len(ranking.file_probabilities)
    order, place = ranking.file_order(), ranks(ranking.file_probabilities)
    leader_only = np.zeros(size)
    leader_only[order[0]] = 1
    inputs = plain_file_inputs(features) | related_inputs(features, probabilities)
    inputs |= {f"{name}_leader": values for name, values in related_inputs(features, leader_only).items()}

    # How well each file answers a sub-issue, and how much better than the leader does.
    answers = [
        share_of_best(best_of_file(features, scores) * source_share(features))
        for name, scores in features.entity_features.items()
        if name.startswith(SUB_ISSUE)
    ] or [np.zeros(size)]
    inputs["lexical.sub_issues"] = np.mean(answers, axis=0)
    inputs["lexical.sub_issue_gain"] = np.max([(a - a[order[0]]).clip(0) for a in answers], axis=0)
    inputs["lexical.sub_issue_best"] = np.sum([a == 1 for a in answers], axis=0) / len(answers) ** 0.5

    breadth = {f"prior.issue_{name}": np.log1p(value) / 3 for name, value in features.issue.items()}
    breadth["prior.entropy"] = -(probabilities * np.log(probabilities)).sum() / 2
    inputs |= {name: np.full(size, value) for name, value in breadth.items()}
    inputs |= {f"{name}/follower": value * (1 - leader_only) for name, value in breadth.items()}
    return inputs | {
        "prior.log_chance": np.log(probabilities) / 3,
        "prior.root_chance": np.sqrt(probabilities),
        "prior.share_of_leader": share_of_best(probabilities),
        "prior.leader": leader_only,
        "prior.log_rank": np.log(place),
    }


def is_proposable(features: FeatureTable) -> Mask:
    """An answer names the changelog apart."""
    return np.array([not conventions().is_changelog(path) for path in features.paths])


def best_expected_f1(probabilities: Floats) -> Ints:
    """The rows to choose, most likely first. F1 is twice the hits over the sizes of both sets."""
    order = ranked(probabilities)[:MAX_CHANGES]
    sizes = np.arange(1, len(order) + 1)
    expected = 2 * probabilities[order].cumsum() / (sizes + probabilities.sum() + _UNSEEN_FILES)
    return order[: int(expected.argmax()) + 1]


def choose_change_set(features: FeatureTable, ranking: Ranking, members: Floats | None) -> list[int]:
    """Return the files to change, the leader first. `members` are their chances of being in the fix."""
    eligible, order = is_proposable(features), ranking.file_order()
    if members is None:
        chosen = order[eligible[order]][:_UNFITTED_SIZE]
    else:
        chosen = best_expected_f1(members * eligible)
        chosen = chosen[members[chosen] >= _LEAST_MEMBERSHIP]
    return list(dict.fromkeys([int(order[0]), *chosen.tolist()]))
