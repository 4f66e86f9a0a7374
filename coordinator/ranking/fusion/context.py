"""The inputs of the second passes: what the first probabilities of the others say about each one."""

import numpy as np

from coordinator.ranking.fusion import Ranking
from coordinator.ranking.fusion.inputs import Inputs
from coordinator.ranking.fusion.support import best_of_file
from coordinator.retrieval.features import FeatureTable
from domain_workers.arrays import Floats, find, share_of_best, total_by
from domain_workers.index.analysis import Column

FIRST_PASS, FIRST_PASS_SCALE = "prior.first_chance", 3


def neighbour_inputs(features: FeatureTable, ranking: Ranking) -> Inputs:
    """For each ranked entity: the probability held by its callers, callees, namesakes and siblings."""
    entities, own, count = ranking.entities, ranking.entity_probabilities, len(ranking.entities)
    files, parents = features.entity_files()[entities], entities.searchsorted(features.parents()[entities])
    names, groups = np.unique(features.entity_rows[entities, Column.NAME], return_inverse=True)
    namesakes, by_name = np.bincount(groups), total_by(groups, own, len(names))
    inputs: Inputs = {
        "prior.siblings_chance": total_by(parents, own, count)[parents] - own,
        "prior.adjacent_chance": np.append(own[1:], 0) + np.append(0, own[:-1]),
        "prior.namesakes": np.log(namesakes[groups]) / 2,
        "prior.namesakes_chance": np.sqrt((by_name[groups] - own).clip(0)),
    }
    if "graph.reach" not in features.entity_features:
        return inputs
    ranked_calls, callers = find(entities, features.calls[:, 0])
    resolved, callees = find(names, features.calls[ranked_calls, 1])
    callers = callers[resolved]
    share = 1 / np.sqrt(namesakes[callees] * np.bincount(callers, minlength=count)[callers])
    # The same again within one file, where a name is far less ambiguous.
    local_names, in_file = np.unique(files * len(names) + groups, return_inverse=True)
    local, local_callees = find(local_names, files[callers] * len(names) + callees)
    size, local_callers = len(local_names), callers[local]
    uses, by_local_name = np.bincount(local_callees, minlength=size), total_by(in_file, own, size)
    # A helper with one caller is as good as a part of it.
    helped = total_by(local_callees, own[local_callers] / uses[local_callees], size)
    return inputs | {
        "graph.helper_chance": np.sqrt(helped[in_file]),
        "graph.local_callees_chance": np.sqrt(total_by(local_callers, by_local_name[local_callees], count)),
        "graph.local_callers": np.log1p(uses[in_file]) / 2,
        "graph.callers_chance": np.sqrt(total_by(callees, own[callers] * share, len(names))[groups]),
        "graph.callees_chance": np.sqrt(total_by(callers, by_name[callees] * share, count)),
        "graph.local_callers_chance": np.sqrt(total_by(local_callees, own[local_callers], size)[in_file]),
        "graph.callers": np.log1p(np.bincount(callees, minlength=len(names)) / namesakes)[groups] / 2,
    }


def related_inputs(features: FeatureTable, files: Floats) -> Inputs:
    """For each file: how the other files' probabilities lead to it."""
    inputs: Inputs = {}
    for name, link in features.links.items():
        others = link.astype(float)
        np.fill_diagonal(others, 0)
        inputs[f"{name}/from"] = np.sqrt((files[:, None] * others).sum(axis=0))
        if name in ("graph.imports", "history.co_change"):
            inputs[f"{name}/to"] = np.sqrt((others * files).sum(axis=1))
    return inputs


def lifted_inputs(features: FeatureTable, ranking: Ranking) -> Inputs:
    """For each file: what its entities' probabilities say."""
    probabilities = np.zeros(len(features.entity_rows))
    probabilities[ranking.entities] = ranking.entity_probabilities
    total = np.add.reduceat(probabilities, features.entity_starts[:-1])
    return {
        FIRST_PASS: np.log(ranking.file_probabilities) / FIRST_PASS_SCALE,
        "prior.entities_chance": np.log(total + 1e-4) / 3,
        "prior.best_entity_chance": np.log(best_of_file(features, probabilities) + 1e-4) / 3,
        "prior.best_entity_share": share_of_best(best_of_file(features, probabilities)),
    }
