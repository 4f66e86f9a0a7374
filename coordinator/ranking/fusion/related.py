"""The inputs that a file gets from the other candidates, along their links."""

import numpy as np

from coordinator.retrieval.features import FeatureTable
from coordinator.retrieval.links import DIRECTED
from domain_workers.arrays import Floats
from domain_workers.linear import Inputs

_NEGLIGIBLE = 0.002  # a file with a smaller probability leads nowhere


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
