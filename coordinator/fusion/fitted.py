"""Fitted fusion: files, then the entities of the surviving files, then both again given each other."""

import numpy as np

from coordinator.findings import Findings
from coordinator.fusion import Fused, softmax
from coordinator.fusion.inputs import (
    entity_inputs,
    file_inputs,
    lifted_inputs,
    neighbour_inputs,
    related_inputs,
    surviving_units,
)
from coordinator.fusion.model import Weights


def fuse_fitted(findings: Findings, weights: Weights) -> Fused:
    own = file_inputs(findings)
    files = softmax(weights.files.scores(own))

    units = surviving_units(findings, files)
    inputs = entity_inputs(findings, files, units)
    fused = Fused(files, units, softmax(weights.entities.scores(inputs)))
    inputs |= neighbour_inputs(findings, fused) | {"prior.first_chance": np.log(fused.entities) / 3}
    fused = Fused(files, units, softmax(weights.neighbours.scores(inputs)))

    inputs = own | lifted_inputs(findings, fused) | related_inputs(findings, files)
    return Fused(softmax(weights.files_again.scores(inputs)), units, fused.entities)
