"""Findings: the merged candidates of one query, with every raw feature. Fusion needs nothing else.

They do not depend on any fitted weight, so the fit can cache them.
"""

from collections.abc import Collection, Sequence

import numpy as np
from msgspec import Struct, structs

from domain_workers.analysis import Column
from domain_workers.arrays import Floats, Ints, offsets, spans
from domain_workers.channels import channel_of
from domain_workers.messages import Facts, Site


class Findings(Struct):
    paths: list[str]  # [file], sorted
    roles: Ints  # [file]
    unit_starts: Ints  # [file + 1]
    units: Ints  # [unit, Column]
    calls: Ints  # [call, 2]: a unit and the key of a name that it calls; distinct
    files: dict[str, Floats]  # each [file]
    entities: dict[str, Floats]  # each [unit]
    links: dict[str, Floats]  # each [file, file]: how strongly the first leads to the second
    issue: dict[str, float]  # facts about the issue as a whole

    def unit_files(self) -> Ints:
        return np.arange(len(self.paths)).repeat(np.diff(self.unit_starts))

    def units_of(self, file: int) -> Ints:
        return self.units[self.unit_starts[file] : self.unit_starts[file + 1]]

    def parents(self) -> Ints:
        parents: Ints = self.unit_starts[self.unit_files()] + self.units[:, Column.PARENT]
        return parents

    def site(self, unit: int) -> Site:
        file = int(self.unit_starts.searchsorted(unit, side="right")) - 1
        return Site(self.paths[file], int(unit - self.unit_starts[file]))

    def without(self, channels: Collection[str]) -> "Findings":
        """A missing feature counts as 0 everywhere."""

        def kept(features: dict[str, Floats]) -> dict[str, Floats]:
            return {name: values for name, values in features.items() if channel_of(name) not in channels}

        return structs.replace(
            self, files=kept(self.files), entities=kept(self.entities), links=kept(self.links)
        )


def merge_facts(replies: Sequence[Facts]) -> Facts:
    """The workers' replies as one, in path order, which makes all later steps blind to the executor."""
    paths = [path for reply in replies for path in reply.paths]
    files = np.array(sorted(range(len(paths)), key=paths.__getitem__))
    sizes = np.concatenate([np.diff(reply.unit_starts) for reply in replies])
    units = spans(offsets(sizes)[files], sizes[files])
    calls = [file_calls for reply in replies for file_calls in reply.calls]
    imports = [file_imports for reply in replies for file_imports in reply.imports]

    def joined(parts: list[dict[str, Floats]], order: Ints) -> dict[str, Floats]:
        return {name: np.concatenate([part[name] for part in parts])[order] for name in sorted(parts[0])}

    return Facts(
        paths=sorted(paths),
        roles=np.concatenate([reply.roles for reply in replies])[files],
        unit_starts=offsets(sizes[files]),
        units=np.concatenate([reply.units for reply in replies])[units],
        file_features=joined([reply.file_features for reply in replies], files),
        unit_features=joined([reply.unit_features for reply in replies], units),
        calls=[calls[file] for file in files],
        imports=[imports[file] for file in files],
    )
