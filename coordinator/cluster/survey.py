"""A survey: a snapshot's workspace, roles, domains and shards, as arrays that are mapped from the cache.

It holds until a path, or a file that it read, changes.
"""

import zlib
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from domain_workers.arrays import Ints, offsets
from domain_workers.index.shard import MAX_SHARD_FILES
from domain_workers.languages import conventions, manifest_readers, module_systems
from domain_workers.languages.path_index import PathIndex, Stems
from io_bounded.cache.store import digest
from io_bounded.snapshot.inventory import Unreadable
from io_bounded.snapshot.repository import Snapshot
from io_bounded.strings import Groups
from partitions.config import Config
from partitions.manifests.joining import read_workspace
from partitions.manifests.reader import Files
from partitions.manifests.workspace import Workspace
from partitions.partition import Partition, partition
from partitions.roles import Role, purpose_of

# Raise this with any change to what a survey holds, or to the rules for manifests, roles or domains.
SURVEY_VERSION = 3


class Part(NamedTuple):
    """A shard, whatever its files hold."""

    name: str
    domain: str
    key: str  # of its paths and their roles


class Survey(Struct, frozen=True):
    """Its files are those to index, numbered in the order of their paths."""

    key: str  # of the snapshot's paths and the rules
    consulted: dict[str, str]  # the blob of each file that was read
    workspace: Workspace
    warnings: list[str]
    skipped: dict[str, str]  # the snapshot's other paths, with the reason
    paths: PathIndex
    roles: Ints  # [file]
    hand_written: Ints  # [file]: 1 if it is declared so
    tests: Ints  # the files that are
    by_subject: Groups  # their places there, by the stem of the file that each is named after
    parts: list[Part]  # by domain
    part_of: Ints  # [file]
    part_starts: Ints  # [part + 1]
    members: Ints  # the files, part by part
    listed: Ints  # parallel to `members`: the place in the snapshot's listing

    def holds_for(self, key: str, snapshot: Snapshot) -> bool:
        return self.key == key and all(snapshot.blobs[path] == blob for path, blob in self.consulted.items())


def survey_of(snapshot: Snapshot, config: Config, previous: Survey | None, keep: bool) -> Survey:
    readers, stems = manifest_readers(), Stems(module_systems())
    rules = SURVEY_VERSION, config, [reader.names for reader in readers], conventions().fingerprint
    key = digest(repr((rules, stems.of_packages)), snapshot.listing.paths_key, *snapshot.submodules)
    if previous and previous.holds_for(key, snapshot):
        return previous
    cache = snapshot.repository.cache
    slot = f"survey.{key[0]}"  # one of sixteen, or the paths of every snapshot ever seen would pile up
    if keep and (stored := cache.load_index(slot, Survey)) and stored.holds_for(key, snapshot):
        return stored
    consulted: dict[str, str] = {}

    def read(path: str) -> bytes:
        consulted[path] = snapshot.blobs[path]
        try:
            return snapshot.read(path)
        except Unreadable as error:
            if not error.permanent:
                consulted[path] = ""  # no blob, so that the next survey tries again
            raise ValueError(error.reason) from None

    files = Files(list(snapshot.blobs), read)
    workspace = read_workspace(files, readers, purpose_of)
    divided = partition(files, config, conventions(), workspace, snapshot.submodules)
    listed = [place for place, path in enumerate(files.paths) if path not in divided.skipped]
    paths, declared = [files.paths[place] for place in listed], set(divided.hand_written)
    numbers = {path: file for file, path in enumerate(paths)}
    parts = _parts(divided, declared)
    members = np.array([numbers[path] for own in parts.values() for path in own], np.int32)
    tests = [file for file, path in enumerate(paths) if divided.roles[path] is Role.TEST]
    sizes = list(map(len, parts.values()))
    survey = Survey(
        key,
        consulted,
        workspace,
        divided.warnings,
        divided.skipped,
        PathIndex.of(paths, stems),
        roles=np.array([divided.roles[path] for path in paths], np.uint8),
        hand_written=np.array([path in declared for path in paths], np.uint8),
        tests=np.array(tests, np.int32),
        by_subject=Groups.of(conventions().tested_stem(paths[file]) for file in tests),
        parts=list(parts),
        part_of=np.arange(len(parts), dtype=np.int32).repeat(sizes)[members.argsort()],
        part_starts=offsets(sizes),
        members=members,
        listed=np.array(listed, np.int32)[members],
    )
    if keep:
        cache.store_index(slot, survey)
    return survey


def _parts(divided: Partition, declared: set[str]) -> dict[Part, list[str]]:
    parts = {}
    for domain, members in divided.domains.items():
        for number, paths in _split(members).items():
            roles = bytes(divided.roles[path] for path in paths).hex()
            key = digest(roles, *paths, *sorted(declared.intersection(paths)))
            parts[Part(f"{domain}#{number}", domain, key)] = paths
    return parts


def _split(paths: list[str], number: int = 0) -> dict[int, list[str]]:
    """Halve the sorted paths until they fit in shards, which are numbered like the nodes of a binary heap.

    Neighbouring files lie together in git's packs and share their words, so they are quicker to index
    together. A hash picks each cut, so that a new file seldom moves one and the other shards stay valid.
    """
    if len(paths) <= MAX_SHARD_FILES:
        return {number: paths}
    margin = len(paths) * 2 // 5
    cut = min(range(margin, len(paths) - margin), key=lambda place: zlib.crc32(paths[place].encode()))
    return _split(paths[:cut], 2 * number + 1) | _split(paths[cut:], 2 * number + 2)
