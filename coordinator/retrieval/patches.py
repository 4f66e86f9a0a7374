"""The patches that one query reads, to tell which functions changed. Each costs a few milliseconds, once."""

from collections.abc import Sequence

import numpy as np

from domain_workers.arrays import best
from domain_workers.channels import history
from domain_workers.channels.history import PastCommits
from domain_workers.history.index import PATCH_DEPTH

_BY_WEIGHT = {history.SIMILAR: 20, history.SIMILAR_RECENT: 10, history.LATEST: 20, history.CITED: 6}
_IN_RANGE = 48
_OF_ANCHORS = 60


def telling_commits(past: PastCommits, paths: Sequence[str]) -> list[int]:
    """Return the commits whose patches say most about which functions of these files must change."""
    touches = np.zeros(len(past.known), bool)
    touches[past.changes_to(paths)[0]] = True
    chosen = [
        best(past.commit_weights[name][:PATCH_DEPTH] * touches[:PATCH_DEPTH], limit)
        for name, limit in _BY_WEIGHT.items()
    ]
    if past.suspected is not None:
        chosen.append(best(past.suspicion() * touches, _IN_RANGE))
    commits: list[int] = np.concatenate(chosen).tolist()
    return commits


def latest_commits(past: PastCommits, paths: Sequence[str]) -> list[int]:
    """Return the latest commits to these files."""
    commits = np.unique(past.changes_to(paths)[0])
    latest: list[int] = commits[commits < PATCH_DEPTH][:_OF_ANCHORS].tolist()
    return latest
