"""A plan: a snapshot divided into domains, and the domains into shards that a worker can index."""

import hashlib
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from coordinator.cluster.configuration import own_config
from coordinator.cluster.survey import Part, Survey, survey_of
from domain_workers.arrays import Ints
from domain_workers.index.shard import SHARD_VERSION
from domain_workers.languages import module_systems
from domain_workers.languages.paths import PathTable
from domain_workers.protocol import File, Shard, Supplied
from io_bounded.snapshot.inventory import Unreadable
from io_bounded.snapshot.listings import hex_ids
from io_bounded.snapshot.repository import Snapshot
from partitions.config import Config
from partitions.roles import Role

_ROLES = list(Role)


@dataclass(frozen=True)
class Plan:
    snapshot: Snapshot
    config: Config
    warnings: list[str]
    # These follow from the paths and a few files, and so outlive most edits.
    survey: Survey
    table: PathTable  # of the files to index
    shards: list[Shard]  # parallel to the survey's parts

    def shard_of(self, path: str) -> Shard | None:
        file = self.table.number_of(path)
        return None if file is None else self.shards[self.survey.part_of[file]]

    def domain_of(self, path: str) -> str:
        return self.shards[int(self.survey.part_of[self.number_of(path)])].domain

    def role_of(self, path: str) -> Role:
        role: Role = _ROLES[self.survey.roles[self.number_of(path)]]
        return role

    def number_of(self, path: str) -> int:
        if (file := self.table.number_of(path)) is None:
            raise KeyError(path)
        return file

    def domain_sizes(self) -> dict[str, int]:
        sizes: Counter[str] = Counter()
        for shard in self.shards:
            sizes[shard.domain] += shard.size
        return sizes

    def shard_named(self, name: str) -> Shard:
        """Return a shard as this plan places it. One that was loaded earlier may have had another `first`."""
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, Shard]:
        return {shard.name: shard for shard in self.shards}

    def numbers_in(self, shard: Shard) -> Ints:
        return self.survey.members[shard.first : shard.first + shard.size]

    def files_of(self, shard: Shard) -> list[File]:
        listed = self.survey.listed[shard.first : shard.first + shard.size]
        blobs = hex_ids(self.snapshot.listing.ids[listed])
        numbers = self.numbers_in(shard).tolist()
        return [self._file(n, self.table.paths[n], blob) for n, blob in zip(numbers, blobs, strict=True)]

    def file(self, path: str) -> File:
        return self._file(self.number_of(path), path, self.snapshot.blobs[path])

    def _file(self, number: int, path: str, blob: str) -> File:
        survey, on_disk = self.survey, path in self.snapshot.on_disk
        shard, role = self.shards[survey.part_of[number]].name, _ROLES[survey.roles[number]]
        return File(shard, path, blob, role, on_disk, bool(survey.hand_written[number]))

    def supply(self, paths: list[str]) -> Supplied:
        """Return the files that a node asked for. It gets their masked text, and never git's objects."""
        supplied = Supplied({}, {})
        for path in paths:
            try:
                supplied.contents[path] = self.snapshot.read(path)
            except Unreadable as error:
                supplied.unreadable[path] = error.reason, error.permanent
        return supplied


def make_plan(
    snapshot: Snapshot,
    previous: Plan | None = None,
    given: tuple[Config, list[str]] | None = None,
    keep: bool = True,
) -> Plan:
    """Divide a snapshot into shards. Without `keep`, no cache is used.

    A `given` configuration, which comes with its warnings, takes the place of the snapshot's own.
    """
    config, warnings = given or own_config(snapshot)
    if previous and previous.snapshot.listing is snapshot.listing and previous.config == config:
        return replace(previous, snapshot=snapshot, warnings=warnings + previous.survey.warnings)
    survey = survey_of(snapshot, config, previous.survey if previous else None, keep)
    if previous and previous.survey is survey:
        table = previous.table
    else:
        table = PathTable(survey.paths, module_systems(), survey.workspace)
    ids, starts = snapshot.listing.ids.take(survey.listed), survey.part_starts.tolist()

    def shard(part: Part, first: int, end: int) -> Shard:
        key = hashlib.sha256(f"{SHARD_VERSION} {part.key}".encode() + ids[first:end].tobytes())
        return Shard(part.name, part.domain, key.hexdigest()[:32], first, end - first)

    shards = list(map(shard, survey.parts, starts, starts[1:]))
    return Plan(snapshot, config, warnings + survey.warnings, survey, table, shards)
