"""A plan: a snapshot divided into domains, and the domains into shards that a worker can index."""

import hashlib
from collections import Counter
from dataclasses import dataclass, replace

from coordinator.cluster.configuration import own_config
from coordinator.cluster.survey import Part, Survey, survey_of
from domain_workers.index.analysis import ANALYSIS_VERSION
from domain_workers.languages import module_systems
from domain_workers.languages.paths import PathTable
from domain_workers.protocol import Shard, ShardFiles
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
        return self.shards[int(self.survey.part_of[self._number(path)])].domain

    def role_of(self, path: str) -> Role:
        role: Role = _ROLES[self.survey.roles[self._number(path)]]
        return role

    def _number(self, path: str) -> int:
        if (file := self.table.number_of(path)) is None:
            raise KeyError(path)
        return file

    def domain_sizes(self) -> dict[str, int]:
        sizes: Counter[str] = Counter()
        for shard in self.shards:
            sizes[shard.domain] += shard.size
        return sizes

    def files_of(self, shard: Shard) -> ShardFiles:
        survey, span = self.survey, slice(shard.first, shard.first + shard.size)
        files = survey.members[span]
        paths = list(map(self.table.paths.__getitem__, files.tolist()))
        return ShardFiles(
            paths,
            hex_ids(self.snapshot.listing.ids[survey.listed[span]]),
            [_ROLES[role] for role in survey.roles[files].tolist()],
            [path for path in paths if path in self.snapshot.on_disk],
            [paths[place] for place in survey.hand_written[files].nonzero()[0]],
        )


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
        key = hashlib.sha256(f"{ANALYSIS_VERSION} {part.key}".encode() + ids[first:end].tobytes())
        return Shard(part.name, part.domain, key.hexdigest()[:32], first, end - first)

    shards = list(map(shard, survey.parts, starts, starts[1:]))
    return Plan(snapshot, config, warnings + survey.warnings, survey, table, shards)
