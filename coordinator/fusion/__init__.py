"""Fusion turns the findings' named features into a chance for each file and each entity."""

from typing import NamedTuple

import numpy as np

from domain_workers.arrays import Floats, Ints

SURVIVING_FILES = 15  # entities are ranked in these only


class Fused(NamedTuple):
    files: Floats  # [file], summing to 1
    units: Ints  # the entities that were ranked
    entities: Floats  # parallel to `units`, summing to 1

    def file_order(self) -> Ints:
        return ranked(self.files)

    def unit_order(self) -> Ints:
        """Places in `units`, best first."""
        return ranked(self.entities)

    def with_files(self, files: Floats, unit_files: Ints) -> "Fused":
        """New chances for the files. Each entity moves with its file."""
        entities = self.entities * (files / self.files)[unit_files[self.units]]
        return Fused(files, self.units, entities / entities.sum())


def ranked(chances: Floats) -> Ints:
    """Best first. Findings are in path order, so ties go to the earlier path."""
    return np.argsort(-chances, kind="stable")


def softmax(scores: Floats) -> Floats:
    weights: Floats = np.exp((scores - scores.max()).clip(-60))
    return weights / float(weights.sum())
