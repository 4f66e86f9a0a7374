"""Fusion turns the feature table into a probability for each file and each entity."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from domain_workers.arrays import Floats, Ints, total_by
from domain_workers.linear import Model, ranked

SURVIVING_FILES = 15  # entities are ranked in these only, since each file brings dozens


class Basis(NamedTuple):
    """A model with its inputs, kept so that an answer can say what moved each score."""

    model: Model
    inputs: Mapping[str, Floats]
    shifts: Mapping[str, Floats] = {}  # log-odds that were added to its scores, by their source


class Ranking(NamedTuple):
    file_probabilities: Floats  # [file], summing to 1
    entities: Ints  # the entities that were ranked
    entity_probabilities: Floats  # parallel to `entities`, summing to 1
    file_basis: Basis | None = None
    entity_basis: Basis | None = None  # parallel to `entities`

    def file_order(self) -> Ints:
        return ranked(self.file_probabilities)

    def entity_order(self) -> Ints:
        """Places in `entities`, best first."""
        return ranked(self.entity_probabilities)

    def with_files(self, files: Floats, source: str) -> "Ranking":
        """Return the ranking with new probabilities for the files, and the change credited to a source."""
        basis, shift = self.file_basis, np.log(files / self.file_probabilities)
        basis = basis and basis._replace(shifts={**basis.shifts, source: shift})
        return self._replace(file_probabilities=files, file_basis=basis)

    def led_by_first_file(self, entity_files: Ints) -> "Ranking":
        """Raise the first file's best entity to just above any other, so that there is one place to open."""
        shares = self.entity_probabilities.copy()
        own = np.flatnonzero(entity_files[self.entities] == self.file_order()[0])
        if not len(own) or (best := own[shares[own].argmax()]) == shares.argmax():
            return self
        shares[best] = shares.max() * 1.001
        return self._replace(entity_probabilities=shares / shares.sum())

    def with_entities_moved(self, factors: Floats, entity_files: Ints) -> "Ranking":
        """Within each file, whose own probability stands."""
        shares, owners, count = (
            self.entity_probabilities,
            entity_files[self.entities],
            len(self.file_probabilities),
        )
        moved = shares * factors
        moved *= total_by(owners, shares, count)[owners] / total_by(owners, moved, count)[owners]
        return self._replace(entity_probabilities=moved)
