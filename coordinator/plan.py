"""A plan: a snapshot divided into domains, and the domains into shards that a worker can index."""

import zlib
from dataclasses import dataclass
from functools import cached_property

from domain_workers.analysis import ANALYSIS_VERSION
from domain_workers.index import MAX_SHARD_FILES
from domain_workers.messages import Shard
from domain_workers.paths import PathTable
from io_bounded.cache import digest
from io_bounded.snapshot import Snapshot
from partitions.config import CONFIG_FILE, Config, parse_config
from partitions.domains import Layout, partition


class Division:
    """All that follows from the paths alone, and so outlives an edit."""

    def __init__(self, paths: list[str], config: Config) -> None:
        self.paths, self.config = paths, config
        self.layout: Layout = partition(paths, config)
        self.domain_of = {path: name for name, members in self.layout.domains.items() for path in members}
        self.parts = {
            (domain, number): part
            for domain, members in self.layout.domains.items()
            for number, part in enumerate(_split(members))
        }

    @cached_property
    def table(self) -> PathTable:
        return PathTable(self.domain_of)


@dataclass(frozen=True)
class Plan:
    snapshot: Snapshot
    division: Division
    shards: list[Shard]


def make_plan(snapshot: Snapshot, previous: Plan | None = None) -> Plan:
    if (
        previous
        and previous.snapshot.blobs == snapshot.blobs
        and previous.snapshot.on_disk == snapshot.on_disk
    ):
        return Plan(snapshot, previous.division, previous.shards)
    config = (
        parse_config(snapshot.read(CONFIG_FILE, any_encoding=True))
        if CONFIG_FILE in snapshot.blobs
        else Config()
    )
    paths = list(snapshot.blobs)
    if previous and (previous.division.paths, previous.division.config) == (paths, config):
        division = previous.division
    else:
        division = Division(paths, config)
    shards = []
    for (domain, number), part in division.parts.items():
        blobs = [snapshot.blobs[path] for path in part]
        roles = [division.layout.roles[path] for path in part]
        key = digest(str(ANALYSIS_VERSION), bytes(roles).hex(), *part, *blobs)
        on_disk = [path for path in part if path in snapshot.on_disk]
        shards.append(Shard(f"{domain}#{number}", domain, key, part, blobs, roles, on_disk))
    return Plan(snapshot, division, shards)


def _split(paths: list[str]) -> list[list[str]]:
    """By a hash of the path, so that a new file changes one shard and leaves the others' indexes valid."""
    parts, depth = [paths], 0
    while max(map(len, parts)) > MAX_SHARD_FILES:
        depth += 1
        parts = [[] for _ in range(1 << depth)]
        for path in paths:
            parts[zlib.crc32(path.encode()) % len(parts)].append(path)
    return [part for part in parts if part]
