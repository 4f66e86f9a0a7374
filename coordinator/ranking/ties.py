"""Ties as inputs: how strongly each candidate goes with the anchors."""

import numpy as np

from coordinator.retrieval.features import FeatureTable
from domain_workers.arrays import Floats, share_of_best


def _shares(ties: Floats) -> Floats:
    """Return each tie as a share of its anchor's strongest."""
    shares: Floats = ties / np.maximum(ties.max(axis=1, keepdims=True), 1e-9)
    return shares


def changed_inputs(features: FeatureTable) -> dict[str, Floats]:
    """The anchors are known to change. One strong tie counts, and so do several weak ones."""
    inputs = {}
    for name, ties in features.ties.items():
        inputs[f"{name}/most"] = np.log1p(ties.max(axis=0))
        inputs[f"{name}/mean"] = np.sqrt(_shares(ties).mean(axis=0))
        inputs[f"{name}/share"] = share_of_best(ties.sum(axis=0))
    return inputs
