"""How every file of the history has changed with one that the user changed."""

from collections.abc import Sequence

import numpy as np

from domain_workers.arrays import Floats
from domain_workers.channels import history
from domain_workers.channels.history import PastCommits


def history_ties(
    past: PastCommits, path: str, functions: Sequence[int], neighbours: Sequence[str]
) -> dict[str, Floats]:
    """Return the ties of every path to this file, to its functions by their keys, and to its neighbours."""
    weights = past.commit_weights

    def touching(paths: Sequence[str]) -> Floats:
        touched = np.zeros(len(past.known))
        touched[past.changes_to(paths)[0]] = 1
        return touched

    def share(commits: Floats, doubt: float = 1.0) -> Floats:
        return past.by_path(commits) / float(commits.sum() + doubt)

    own, churn = touching([path]), weights[history.CHURN]
    together = past.by_path(own * churn)
    return {
        "history.with_it": share(own * churn),
        "history.only_with_it": together / (past.by_path(churn) + 1),
        "history.often_with_it": together,
        "history.lately_with_it": share(own * weights[history.RECENT], 0.5),
        "history.just_with_it": share(own * weights[history.MONTH], 0.5),
        "history.alike_with_it": share(own * (weights[history.SIMILAR] + weights[history.CLOSEST]), 0.3),
        "history.with_its_functions": share(past.editing({(path, name): 1.0 for name in functions}), 0.5),
        "history.with_its_folder": share(touching(neighbours) * weights[history.RECENT]),
    }
