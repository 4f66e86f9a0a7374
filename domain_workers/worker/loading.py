"""Getting a shard's index: from the cache, or from its blobs' analyses, which are made only once."""

from collections.abc import Callable
from typing import Any

from domain_workers.index.analysis import Analysis, analyse, analysis_key
from domain_workers.index.recovery import InIndex, recover
from domain_workers.index.shard import ShardIndex, build_index
from domain_workers.protocol import Load, Loaded, ShardFiles
from io_bounded.cache.store import Cache
from io_bounded.snapshot.inventory import Unreadable
from io_bounded.snapshot.repository import Repository
from partitions.roles import Role

_RECORD: Any = Analysis | InIndex


def load_shard(
    request: Load, cache: Cache, repository: Repository | None
) -> tuple[ShardIndex | None, Loaded]:
    files, key = request.files, request.shard.key
    if (index := cache.load_index(key, ShardIndex)) is not None:
        return index, Loaded([], index.totals, index.skipped)

    declared = list(map(set(files.hand_written).__contains__, files.paths))
    names = list(map(analysis_key, files.paths, files.blobs, declared))
    analyses = _known_analyses(files, names, cache)
    wanted = [file for file, name in enumerate(names) if name not in analyses]
    if repository is None:
        supplied = request.contents.keys() | request.unreadable.keys()
        if missing := [files.paths[file] for file in wanted if files.paths[file] not in supplied]:
            return None, Loaded(missing)

    read = _reader(request, repository)
    fresh: dict[str, Analysis] = {}
    passing: dict[int, Analysis] = {}  # failures that may not happen next time, and so are never cached
    for file in wanted:
        try:
            if names[file] not in fresh:
                fresh[names[file]] = analyse(files.paths[file], read(file), declared[file])
        except Unreadable as error:
            if error.permanent:
                fresh[names[file]] = Analysis(error.reason)
            else:
                passing[file] = Analysis(error.reason)
    analyses |= fresh
    ordered = [analyses.get(name) or passing[file] for file, name in enumerate(names)]
    index = build_index(list(zip(files.paths, files.roles, ordered, strict=True)))

    records: dict[str, object] = dict(fresh)
    if request.keep and not passing and cache.store_index(key, index):
        index = cache.load_index(key, ShardIndex) or index  # mapped pages can be given back
        indexed = [name for name, analysis in zip(names, ordered, strict=True) if not analysis.skipped]
        records |= {name: InIndex(key, file) for file, name in enumerate(indexed)}
    cache.store_records(records)
    return index, Loaded([], index.totals, index.skipped, len(fresh), cache.trouble, bool(passing))


def _known_analyses(files: ShardFiles, names: list[str], cache: Cache) -> dict[str, Analysis]:
    records = cache.load_records(names, _RECORD)
    elsewhere = {name: record for name, record in records.items() if isinstance(record, InIndex)}
    needs_words = {name for name, role in zip(names, files.roles, strict=True) if role is not Role.TEST}
    whole = {name: record for name, record in records.items() if name not in elsewhere}
    return whole | recover(elsewhere, needs_words, cache)


def _reader(request: Load, repository: Repository | None) -> Callable[[int], bytes]:
    files, on_disk = request.files, set(request.files.on_disk)

    def read(file: int) -> bytes:
        path = files.paths[file]
        if repository is not None:
            return repository.read_blob(path, files.blobs[file], path in on_disk)
        if path in request.unreadable:
            raise Unreadable(path, *request.unreadable[path])
        return request.contents[path]

    return read
