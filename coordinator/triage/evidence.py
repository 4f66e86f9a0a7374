"""Commits as evidence: a fix mostly lies in code that changed in the range, or in a cited commit."""

import numpy as np

from coordinator.ranking.fusion import Ranking, softmax
from coordinator.retrieval.features import FeatureTable
from domain_workers.arrays import Mask
from domain_workers.channels.history import PastCommits
from domain_workers.index.analysis import Column

# In log-odds. Stated, not fitted: few cases have a range, and a report's versions may be wrong.
_FILE, _FUNCTION = 1.0, 0.7
_CITED = 1.1  # chosen on the fit's cases that cite a commit


def with_citations(features: FeatureTable, ranking: Ranking, past: PastCommits | None) -> Ranking:
    if past is None or not (changed := _changed_by(past.cited, features.paths, past)).any():
        return ranking
    files = softmax(np.log(ranking.file_probabilities) + _CITED * changed)
    return ranking.with_files(files, features.entity_files(), "history")


def with_range(features: FeatureTable, ranking: Ranking, past: PastCommits | None) -> Ranking:
    if past is None or past.suspected is None:
        return ranking
    owners, changed = features.entity_files(), _changed_by(past.suspected, features.paths, past)
    files = softmax(np.log(ranking.file_probabilities) + _FILE * changed)
    ranking = ranking.with_files(files, owners, "range")
    names = features.entity_rows[ranking.entities, Column.NAME]
    edited = past.edited(past.suspected, features.paths, owners[ranking.entities], names)
    return ranking.with_entities_moved(np.exp(_FUNCTION * edited), owners)


def _changed_by(marked: Mask, paths: list[str], past: PastCommits) -> Mask:
    commits, places = past.changes_to(paths)
    return np.isin(np.arange(len(paths)), places[marked[commits]])
