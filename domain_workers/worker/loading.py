"""Getting a shard's word index: from the cache, or from its last version and the files that have changed."""

import hashlib

from domain_workers.index.shard import SHARD_VERSION, ShardIndex, build_index
from domain_workers.index.words import FileWords, read_words
from domain_workers.protocol import File, Load, Loaded
from domain_workers.worker.reading import Reader
from io_bounded.cache.store import Cache
from io_bounded.snapshot.inventory import Unreadable

_NO_STAMP = 0  # of a file that could not be read this time, so that the next shard tries again


def latest_key(shard: str) -> str:
    """Return the name of the record that holds the key of a shard's latest stored index."""
    return f"latest.{SHARD_VERSION}.{shard}"


def load_shard(
    request: Load, cache: Cache, reader: Reader, earlier: ShardIndex | None = None
) -> tuple[ShardIndex | None, Loaded]:
    """Return the index, or None and the paths that must be supplied. `earlier` is the one that was held."""
    files, shard = request.files, request.shard
    if (index := cache.load_index(shard.key, ShardIndex)) is not None:
        return index, Loaded([], index.totals, index.skipped)
    if earlier is None:
        for key in cache.load_records([latest_key(shard.name)], str).values():
            earlier = cache.load_index(key, ShardIndex)
    known, stamps = earlier.entries() if earlier else {}, list(map(_stamp, files))
    unknown = [place for place, stamp in enumerate(stamps) if stamp not in known]
    if missing := reader.missing(files[place] for place in unknown):
        return None, Loaded(missing)

    entries = [known.get(stamp, FileWords(file.role)) for file, stamp in zip(files, stamps, strict=True)]
    for place in unknown:
        file = files[place]
        try:
            entries[place] = read_words(file.path, reader.read(file), file.role, file.hand_written)
        except Unreadable as error:
            entries[place] = FileWords(file.role, error.reason)
            if not error.permanent:
                stamps[place] = _NO_STAMP
    index, is_provisional = build_index([file.path for file in files], stamps, entries), _NO_STAMP in stamps
    key = f"{shard.key}.provisional" if is_provisional else shard.key
    if request.keep and cache.store_index(key, index):
        cache.store_records({latest_key(shard.name): key})
        index = cache.load_index(key, ShardIndex) or index  # mapped pages can be given back
    return index, Loaded([], index.totals, index.skipped, len(unknown), cache.trouble, is_provisional)


def _stamp(file: File) -> int:
    identity = f"{file.blob} {file.role:d} {file.hand_written} {file.path}"
    return int.from_bytes(hashlib.blake2b(identity.encode(), digest_size=8).digest())
