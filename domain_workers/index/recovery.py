"""Analyses from a stored index. It holds all that they did, so the cache need not keep them beside it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from msgspec import Struct

from domain_workers.arrays import offsets
from domain_workers.index.analysis import Analysis
from domain_workers.index.shard import ShardIndex, postings_of_paths
from domain_workers.text.postings import COUNT_BITS, KEY_SHIFT
from io_bounded.cache.store import Cache
from partitions.roles import Role

_WORTH_OPENING = 32  # reading a whole index costs about as much as analysing one in so many of its files


class InIndex(Struct, array_like=True, gc=False, tag=True):
    """The record of a blob whose analysis is part of a stored index."""

    key: str
    file: int


def recover(records: Mapping[str, InIndex], needs_words: set[str], cache: Cache) -> dict[str, Analysis]:
    """Those that are still there. An index has no words of its tests, so their analyses serve only tests."""
    by_index = defaultdict(list)
    for name, record in records.items():
        by_index[record.key].append(name)
    analyses: dict[str, Analysis] = {}
    for key, names in by_index.items():
        index = cache.load_index(key, ShardIndex)
        if index is not None and _WORTH_OPENING * len(names) >= len(index.roles):
            is_test = index.roles == Role.TEST
            usable = [name for name in names if not (is_test[records[name].file] and name in needs_words)]
            files = [records[name].file for name in usable]
            analyses |= zip(usable, analyses_in(index, files), strict=True)
    return analyses


def analyses_in(index: ShardIndex, files: Sequence[int]) -> Iterator[Analysis]:
    """The inverse of `build_index`."""
    postings = (index.keys.astype(np.uint64) << KEY_SHIFT).repeat(np.diff(index.posting_starts))
    postings |= index.posting_entities.astype(np.uint64) << COUNT_BITS | index.posting_counts
    own = np.ones(len(postings), bool)
    own[postings.searchsorted(postings_of_paths(index.paths, index.entity_starts)[0])] = False
    entity_files = np.arange(len(index.roles), dtype=np.int16).repeat(np.diff(index.entity_starts))
    posting_files = entity_files[index.posting_entities[own]]
    postings = postings[own][posting_files.argsort(kind="stable")]
    starts = offsets(np.bincount(posting_files, minlength=len(index.roles)))
    lines = np.stack([np.diff(index.word_starts), index.line_entities], axis=1, dtype=np.int32)
    for file in files:
        first_entity = np.uint64(index.entity_starts[file] << COUNT_BITS)
        first_line, end_line = index.line_starts[file : file + 2]
        yield Analysis(
            entity_rows=index.rows_of(file).tobytes(),
            postings=(postings[starts[file] : starts[file + 1]] - first_entity).tobytes(),
            words=index.words[index.word_starts[first_line] : index.word_starts[end_line]].tobytes(),
            lines=lines[first_line:end_line].tobytes(),
            calls=index.calls[index.call_starts[file] : index.call_starts[file + 1]].tobytes(),
            entities=bytes(index.outline_part(2 * file)),
            imports=bytes(index.outline_part(2 * file + 1)),
            is_generated=bool(index.is_generated[file]),
        )
