"""The inputs that a file gets from the other candidates, along their links."""

import numpy as np

from coordinator.ranking.fusion.shapes import work_share
from coordinator.ranking.fusion.support import role_share
from coordinator.retrieval.features import FeatureTable
from coordinator.retrieval.links import CALLS, DIRECTED, IMPORTS, SAME_STEM
from domain_workers.arrays import Floats
from domain_workers.channels.graph import FACADE, FACADE_LEAD
from domain_workers.linear import Inputs

_NEGLIGIBLE = 0.002  # a file with a smaller probability leads nowhere


def related_inputs(features: FeatureTable, files: Floats) -> Inputs:
    """Return, for each file, how the other files' probabilities lead to it."""
    inputs: Inputs = {}
    for name, link in features.links.items():
        inputs[f"{name}/from"] = _along(link, files)
        if name in DIRECTED:
            inputs[f"{name}/to"] = _along(link.T, files)
    return inputs


def second_pass_inputs(features: FeatureTable, files: Floats) -> Inputs:
    """Return the `related_inputs`, and what entry points and facades hand on to the code behind them."""
    inputs, work = related_inputs(features, files), work_share(features)
    for name in (IMPORTS, CALLS, SAME_STEM):
        if name in features.links:
            inputs[f"{name}/behind"] = _along(features.links[name], files * (1 - work)) * work
    if FACADE in features.links:
        handed_on = (features.links[FACADE] * (files / role_share(features))[:, None]).max(axis=0)
        inputs[FACADE_LEAD] = np.log(np.maximum(handed_on / files, 1))
    return inputs


def _along(link: Floats, files: Floats) -> Floats:
    likely = np.flatnonzero(files > _NEGLIGIBLE)
    reached: Floats = np.sqrt((files[likely, None] * link[likely]).sum(axis=0))
    return reached
