"""Fitted fusion: files, then the entities of the surviving files, then both again given each other."""

from coordinator.findings import Findings
from coordinator.fusion import Fused, softmax
from coordinator.fusion.inputs import (
    Inputs,
    entity_inputs,
    file_inputs,
    lifted_inputs,
    neighbour_inputs,
    related_inputs,
    surviving_units,
)
from coordinator.fusion.model import Model, Weights
from domain_workers.arrays import Floats


def fuse_fitted(findings: Findings, weights: Weights) -> Fused:
    own = file_inputs(findings)
    files = softmax(weights.files.scores(own))
    entities = softmax(weights.neighbours.scores(second_entity_inputs(findings, files, weights.entities)))
    fused = Fused(files, surviving_units(findings, files), entities)
    return fused._replace(
        files=softmax(weights.files_again.scores(own | second_file_inputs(findings, fused)))
    )


def second_entity_inputs(findings: Findings, files: Floats, first: Model) -> Inputs:
    units = surviving_units(findings, files)
    inputs = entity_inputs(findings, files, units)
    fused = Fused(files, units, softmax(first.scores(inputs)))
    return inputs | neighbour_inputs(findings, fused)


def second_file_inputs(findings: Findings, fused: Fused) -> Inputs:
    return lifted_inputs(findings, fused) | related_inputs(findings, fused.files)
