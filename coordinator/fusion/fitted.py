"""Fitted fusion: files, then the entities of the surviving files, then both again given each other."""

import numpy as np

from coordinator.findings import Findings
from coordinator.fusion import Fused, softmax
from coordinator.fusion.context import lifted_inputs, neighbour_inputs, related_inputs
from coordinator.fusion.inputs import Inputs, coverage_inputs, entity_inputs, file_inputs, surviving_units
from coordinator.fusion.model import Model, Weights
from domain_workers.arrays import Floats, Ints, total_by

# How far the entities of a file go towards sharing out its final chance; chosen by log-loss.
_FOLLOWING = 0.75


def fuse_fitted(findings: Findings, weights: Weights) -> Fused:
    own = file_inputs(findings)
    first_scores = weights.files.scores(own)
    # Few cases come with failing tests, so coverage is fitted apart, as a shift of the other scores.
    file_shift = weights.covered_files.scores(coverage_inputs(findings.files, len(findings.paths)))
    unit_shift = weights.covered_entities.scores(coverage_inputs(findings.entities, len(findings.units)))

    files, units = softmax(first_scores), surviving_units(findings, first_scores + file_shift)
    entity_scores = weights.neighbours.scores(second_entity_inputs(findings, files, units, weights.entities))
    entities = softmax(entity_scores)
    inputs = own | second_file_inputs(findings, Fused(files, units, entities))
    file_scores = weights.files_again.scores(inputs)
    owners = findings.unit_files()[units]
    held = total_by(owners, entities, len(files))[owners]
    entity_scores += _FOLLOWING * np.log(softmax(file_scores)[owners] / held)
    return Fused(softmax(file_scores + file_shift), units, softmax(entity_scores + unit_shift[units]))


def second_entity_inputs(findings: Findings, files: Floats, units: Ints, first: Model) -> Inputs:
    inputs = entity_inputs(findings, files, units)
    return inputs | neighbour_inputs(findings, Fused(files, units, softmax(first.scores(inputs))))


def second_file_inputs(findings: Findings, fused: Fused) -> Inputs:
    return lifted_inputs(findings, fused) | related_inputs(findings, fused.files)
