"""Similar fixes: past commits to the suspect files whose message has much of the report's title."""

from collections.abc import Sequence

import numpy as np

from coordinator.triage.suspects import Suspect
from domain_workers.arrays import best
from domain_workers.channels.history import PastCommits
from domain_workers.reasons import Reason

_MAX_FIXES = 3
_SHARE = 0.5  # of the title, by idf
_LEAST_IDF = 1.5  # times that of a word which one commit has, so that one shared word is never enough


def similar_fixes(past: PastCommits, paths: Sequence[str]) -> list[Suspect]:
    count = len(past.known)
    commits, places = past.changes_to(paths)
    share, shared = past.title_overlap()
    is_strong = past.known & (share >= _SHARE) & (shared >= _LEAST_IDF * np.log(max(count, 2) / 1.5))
    scores = np.zeros(count)
    scores[commits] = (is_strong * past.matches.title)[commits]
    return [
        Suspect(
            commit,
            past.index.id_of(commit),
            [Reason("commit.similar", (paths[places[commits == commit].min()],))],
        )
        for commit in best(scores, _MAX_FIXES).tolist()
    ]
