"""The inputs that a file gets from the other candidates, along their links."""

import numpy as np

from coordinator.ranking.fusion.support import role_share
from coordinator.retrieval.features import FeatureTable
from coordinator.retrieval.links import DIRECTED
from domain_workers.arrays import Floats
from domain_workers.channels import declared_features
from domain_workers.channels.graph import FACADE
from domain_workers.linear import Inputs

_NEGLIGIBLE = 0.002  # a file with a smaller probability leads nowhere
_MARGIN = 2.0  # times as likely as the file that it leads from, which a whole lead makes a pointer's file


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


def second_pass_inputs(features: FeatureTable, files: Floats) -> Inputs:
    """Return the `related_inputs`, and by how much each pointer's file trails the files that lead to it."""

    def lead(handed_on: Floats) -> Floats:
        return np.log(np.maximum(_MARGIN * handed_on / files, 1))

    inputs, columns = related_inputs(features, files), features.file_features
    for name, source in ((one.name, one.leads_from) for one in declared_features() if one.leads_from):
        if name in columns:
            inputs[f"{name}/lead"] = columns[name].clip(max=1) * lead((files * (columns[source] > 0)).max())
    if FACADE in features.links:  # generated code hands on what it would have without its penalty
        facades = files / role_share(features)
        inputs[f"{FACADE}/lead"] = lead((features.links[FACADE] * facades[:, None]).max(axis=0))
    return inputs
