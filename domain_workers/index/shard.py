"""The word index of a shard: its files' keys, inverted into flat arrays.

A *shard* is a domain, or one part of a domain too large for one worker. Its files are in path order, and
a skipped file keeps its place. Each `*_starts` array marks the runs of another.
"""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct

from domain_workers.arrays import Ints, Mask, find, offsets, run_lengths, run_starts, spans
from domain_workers.index.words import FileWords, Sizes
from domain_workers.query import Totals
from domain_workers.text.postings import COUNT_BITS, KEY_SHIFT, MAX_COUNT, documents_of
from domain_workers.text.tokens import Keys
from partitions.roles import Role

# Raise this with any change to what a shard holds, tokens and hints included.
SHARD_VERSION = 8
MAX_SHARD_FILES = 1024  # an edit sorts the postings of its whole shard again


class ShardIndex(Struct, dict=True):
    names: bytes  # the paths, each followed by a NUL; most shards are opened only to be counted in
    totals: Totals
    skipped: dict[str, str]  # by path: the reason
    stamps: Ints  # [file]: a digest of all that its entry follows from, so that a later shard can reuse it
    roles: Ints  # [file]
    sizes: Ints  # [file, the fields of `Sizes`]
    keys: Keys  # [key], sorted
    key_files: Ints  # [key, 2]: how many files hold it, and how many of those are source
    posting_starts: Ints  # [key + 1]
    posting_files: Ints  # [posting], by key and then by file
    posting_counts: Ints
    word_starts: Ints  # [file + 1]
    words: Keys

    @cached_property
    def paths(self) -> list[str]:
        return self.names.decode().split("\0")[:-1]

    @cached_property
    def is_source(self) -> Mask:
        is_source: Mask = self.roles == Role.SOURCE
        return is_source

    def number_of(self, path: str) -> int | None:
        file = bisect_left(self.paths, path)
        return file if self.paths[file : file + 1] == [path] else None

    def count_files(self, keys: Ints) -> tuple[Ints, Ints]:
        """Return the places in `keys` of those that the shard holds, and their rows of `key_files`."""
        present, places = find(self.keys, keys)
        return present, self.key_files.take(places, axis=0)

    def lookup(self, keys: Ints) -> tuple[Ints, Ints, Ints]:
        """Return each posting of `keys` as the key's place among them, the file and the count."""
        present, places = find(self.keys, keys)
        starts = self.posting_starts.take(places)
        sizes = self.posting_starts.take(places + 1) - starts
        rows = spans(starts, sizes)
        return present.repeat(sizes), self.posting_files.take(rows), self.posting_counts.take(rows)

    def entries(self) -> dict[int, FileWords]:
        """Return what the shard was built from, by stamp."""
        postings = (self.keys.astype(np.uint64) << KEY_SHIFT).repeat(np.diff(self.posting_starts))
        postings = (postings | self.posting_counts).take(self.posting_files.argsort(kind="stable"))
        starts = offsets(np.bincount(self.posting_files, minlength=len(self.roles))).tolist()
        word_starts, roles = self.word_starts.tolist(), list(Role)
        rows = zip(self.stamps.tolist(), self.paths, self.roles.tolist(), self.sizes.tolist(), strict=True)
        return {
            stamp: FileWords(
                roles[role],
                self.skipped.get(path, ""),
                postings[starts[file] : starts[file + 1]],
                self.words[word_starts[file] : word_starts[file + 1]],
                Sizes(*sizes),
            )
            for file, (stamp, path, role, sizes) in enumerate(rows)
        }


def build_index(paths: Sequence[str], stamps: Sequence[int], entries: Sequence[FileWords]) -> ShardIndex:
    """Invert the entries of some files, which are sorted by path. There must be at least one."""
    files = np.arange(len(entries), dtype=np.uint64) << COUNT_BITS
    postings = np.concatenate([entry.postings for entry in entries])
    postings |= files.repeat([len(entry.postings) for entry in entries])
    postings.sort()
    posting_keys = (postings >> KEY_SHIFT).astype(np.uint32)
    posting_files = documents_of(postings).astype(np.uint16)
    key_starts = run_starts(posting_keys)

    roles = np.array([entry.role for entry in entries], np.uint8)
    sizes = np.array([entry.sizes for entry in entries], np.int32)
    skipped = {path: entry.skipped for path, entry in zip(paths, entries, strict=True) if entry.skipped}
    is_source = (roles == Role.SOURCE) & np.array([not entry.skipped for entry in entries])
    in_source = np.add.reduceat(is_source.take(posting_files), key_starts, dtype=np.int16)
    whole = Sizes(*sizes.sum(axis=0).tolist())
    return ShardIndex(
        names="\0".join([*paths, ""]).encode(),
        totals=Totals(
            files=len(paths) - len(skipped),
            text_length=whole.text_length,
            path_length=whole.path_length,
            source_files=int(is_source.sum()),
            source_length=int(sizes[is_source, 0].sum()),
            definitions=whole.definitions,
            name_length=whole.name_length,
        ),
        skipped=skipped,
        stamps=np.array(stamps, np.uint64),
        roles=roles,
        sizes=sizes,
        keys=posting_keys[key_starts],
        key_files=np.stack([run_lengths(key_starts, len(postings)), in_source], axis=1).astype(np.int16),
        posting_starts=np.append(key_starts, len(postings)).astype(np.int32),
        posting_files=posting_files,
        posting_counts=postings.astype(np.uint16) & MAX_COUNT,
        word_starts=offsets([len(entry.words) for entry in entries]),
        words=np.concatenate([entry.words for entry in entries]),
    )
