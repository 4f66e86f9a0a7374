"""The inputs that an entity or a file gets from its neighbours."""

import numpy as np

from coordinator.retrieval.features import FeatureTable
from coordinator.retrieval.links import DIRECTED
from domain_workers.arrays import Floats, Ints, find, total_by
from domain_workers.index.analysis import Column
from domain_workers.linear import Inputs, Model, softmax

_NEGLIGIBLE = 0.002  # a file with a smaller probability leads nowhere
# A rough probability of each entity, which only says how much its neighbours should make of it.
_ROUGH = Model(
    {
        "prior.file_chance": 1.5,
        "prior.long": 1.0,
        "prior.length": 1.0,
        "lexical.mix/best": 2.0,
        "lexical.title_local/best": 1.0,
        "lexical.mix_name_local/best": 1.0,
        "symbol.defined/root": 1.0,
        "trace.depth": 2.0,
        "prior.module": -1.0,
        "prior.class": -1.0,
    }
)


def neighbour_inputs(features: FeatureTable, entities: Ints, own_inputs: Inputs) -> Inputs:
    """Return the probability that each ranked entity's callers, callees, namesakes and siblings hold."""
    own, count = softmax(_ROUGH.scores(own_inputs)), len(entities)
    files, parents = features.entity_files[entities], entities.searchsorted(features.parents[entities])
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
    """Return, for each file, how the other files' probabilities lead to it."""
    inputs: Inputs = {}
    likely = np.flatnonzero(files > _NEGLIGIBLE)
    chances = files[likely, None]
    for name, link in features.links.items():
        inputs[f"{name}/from"] = np.sqrt((chances * link[likely]).sum(axis=0))
        if name in DIRECTED:
            inputs[f"{name}/to"] = np.sqrt((chances * link.T[likely]).sum(axis=0))
    return inputs
