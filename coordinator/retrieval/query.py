"""The query: what each channel looks up, the statistics that workers share, and the domains to search."""

from itertools import compress
from typing import NamedTuple

import numpy as np
from msgspec import structs

from coordinator.cluster.indexer import Index
from coordinator.cluster.pool import WorkerPool
from domain_workers.arrays import Ints, Mask, offsets
from domain_workers.channels import CHANNELS
from domain_workers.channels.lexical import MAIN, TERMS, TITLE
from domain_workers.channels.phrases import PHRASES
from domain_workers.index.fields import Field
from domain_workers.languages.paths import PathTable
from domain_workers.protocol import CountKeys
from domain_workers.query import Query
from domain_workers.text.bm25 import idf
from domain_workers.text.clues import Clues

_ROUTING_SHARE = 0.45  # of the best domain's promise; on `dev` it costs no accuracy
_RARE_FREQUENCY = 3  # a name or phrase that so few source files hold always gets its domain searched
_ANY, _SOURCE = 0, 1  # the columns of a count


class _Counts(NamedTuple):
    totals: Ints  # [key, 2]: how many files hold it, and how many of those are source
    present: Mask  # [domain, key, 2]


def build_query(clues: Clues, table: PathTable, without: tuple[str, ...]) -> Query:
    """Keys are prepared even for a channel that is off, since the others build on them."""
    references = [c.references(clues, table) for c in CHANNELS if c.references and c.name not in without]
    return Query(
        keys={name: prepare(clues) for channel in CHANNELS for name, prepare in channel.keys.items()},
        references=[reference for found in references for reference in found],
        spectra=clues.spectrum.files if clues.spectrum else {},
        failing_tests=len(clues.spectrum.failing) if clues.spectrum else 0,
        without=without,
    )


def with_statistics(index: Index, query: Query, routing: bool) -> Query:
    pool = index.pool
    domains = list(dict.fromkeys(shard.domain for shard in index.plan.shards))
    counts = _count(pool, query, domains)
    searched = set(domains)
    if routing:
        pointed_at = {reference.path for reference in query.references} | query.spectra.keys()
        chosen = {shard.domain for shard in map(index.plan.shard_of, pointed_at) if shard}
        is_chosen = _route(
            query, counts, pool.totals.files, np.array([name in chosen for name in domains], bool)
        )
        searched = set(compress(domains, is_chosen))
    return structs.replace(
        query,
        keys={name: keys.counted(counts[name].totals) for name, keys in query.keys.items()},
        totals=pool.totals,
        shards=sorted(name for name, held in pool.held.items() if held.shard.domain in searched),
    )


def _count(pool: WorkerPool, query: Query, domains: list[str]) -> dict[str, _Counts]:
    # Phrases have no postings: they are scanned for.
    posted = {name: keys.word_keys for name, keys in query.keys.items() if name != PHRASES}
    posted["paths"] = posted[TERMS] ^ np.uint32(Field.PATH)
    keys, phrases = np.concatenate(list(posted.values())), query.keys[PHRASES].keys
    numbers, size = {name: number for number, name in enumerate(domains)}, len(keys) + len(phrases)
    totals, present = np.zeros((size, 2), np.int64), np.zeros((len(domains), size, 2), bool)
    for shards, hits in pool.ask_shards(pool.held, lambda shards: CountKeys(shards, keys, phrases)):
        owners = np.array([numbers[pool.held[name].shard.domain] for name in shards])[hits[:, 0]]
        for column in (_ANY, _SOURCE):
            files = hits[:, 2 + column]
            totals[:, column] += np.bincount(hits[:, 1], files, size).astype(np.int64)
            present[owners[files > 0], hits[files > 0, 1], column] = True
    ends = offsets([len(own) for own in posted.values()])[1:]
    split = map(_Counts, np.split(totals, ends), np.split(present, ends, axis=1))
    counts = dict(zip([*posted, PHRASES], split, strict=True))
    # A term that no text holds may still name a file, so it is counted in paths instead.
    in_text = counts[TERMS].totals[:, :1] > 0
    either = (np.where(in_text, *both) for both in zip(counts[TERMS], counts["paths"], strict=True))
    return counts | {TERMS: _Counts(*either)}


def _route(query: Query, counts: dict[str, _Counts], files: int, chosen: Mask) -> Mask:
    """Return the domains to search, including those already chosen."""
    terms = counts[TERMS]
    for view in (MAIN, TITLE):
        # The weight of the terms that a domain holds at all bounds the BM25 score of its files.
        weights = query.keys[TERMS].views[view] * idf(terms.totals[:, _ANY], files)
        for column in (_ANY, _SOURCE):  # apart, or the tests and docs could outbid the only source
            promise = (terms.present[:, :, column] * weights).sum(axis=1)
            chosen = chosen | (promise >= _ROUTING_SHARE * promise.max(initial=0)) & (promise > 0)
    for name, keys in query.keys.items():
        for view in keys.routing:
            rare = (keys.views[view] > 0) & (counts[name].totals[:, _SOURCE] <= _RARE_FREQUENCY)
            chosen |= counts[name].present[:, rare, _SOURCE].any(axis=1)
    matching = np.any([own.present[:, :, _SOURCE].any(axis=1) for own in counts.values()], axis=0)
    return chosen if (chosen & matching).any() else chosen | matching
