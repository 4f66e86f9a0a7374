"""The lexical channel's phrases: runs of two and of four words that the issue shares with a file.

Runs of four find pasted code and quoted messages. Pairs find a message whose format string is mostly
placeholders. Indexes keep their words in order, so one scan finds them all.
"""

import numpy as np

from domain_workers.arrays import Floats, Ints, find, run_starts
from domain_workers.channels.channel import Scores
from domain_workers.index.scope import Occurrences, Scope
from domain_workers.index.shard import ShardIndex
from domain_workers.query import Query, QueryKeys
from domain_workers.text.clues import Clues
from domain_workers.text.tokens import STOP_WORDS, word_key, words_of

PHRASES = "phrases"
ERROR_PAIRS = "lexical.error_pairs"  # it only finds the files whose literals are compared with the errors
_MAX_WORDS = 1500  # of each part of the issue; more would fill the filter
_MAX_PARTS = 8  # of one error, counted from its cause
_FILTER_BITS = 18  # the filter of first words stays in the processor's cache
_BLOCK = 1 << 14  # words, whose temporary arrays do so too
_MIXER = 0x9E3779B1  # Fibonacci hashing
_RUN_BIT = 1 << 63  # clear in the key of a run of four; a pair starts with a word key, which sets it
_RUNS = ("lexical.runs", "lexical.message_runs")


def _pair_keys(first: Ints, second: Ints) -> Ints:
    keys: Ints = first.astype(np.uint64) << 32 | second.astype(np.uint64)
    return keys


def _run_keys(first_pair: Ints, second_pair: Ints) -> Ints:
    keys: Ints = (first_pair * np.uint64(_MIXER) + second_pair) & np.uint64(_RUN_BIT - 1)
    return keys


def _slots(first: Ints, second: Ints) -> Ints:
    """Word keys are hashes already."""
    slots: Ints = first << 1
    slots ^= second
    slots &= (1 << _FILTER_BITS) - 1
    return slots


def query_phrases(clues: Clues) -> QueryKeys:
    labels: dict[int, str] = {}

    def phrases(*texts: str, telling_words: int = 2) -> tuple[dict[int, float], dict[int, float]]:
        pairs: dict[int, float] = {}
        runs: dict[int, float] = {}
        for text in texts:
            words = words_of(text)[:_MAX_WORDS]
            keys = np.array([word_key(word) for word in words], np.uint32)
            telling = [len(word) > 1 and word.lower() not in STOP_WORDS for word in words]
            pair_keys = _pair_keys(keys[:-1], keys[1:])
            for start, key in enumerate(pair_keys.tolist()):
                labels.setdefault(key, " ".join(words[start : start + 2]))
                if telling[start] + telling[start + 1] >= telling_words:
                    pairs[key] = 1.0
            for start, key in enumerate(_run_keys(pair_keys[:-2], pair_keys[2:]).tolist()):
                if sum(telling[start : start + 4]) >= 2:
                    labels.setdefault(key, " ".join(words[start : start + 4]))
                    runs[key] = 1.0
        return pairs, runs

    message_pairs, message_runs = phrases(*clues.messages)
    prose_pairs, prose_runs = phrases(clues.title, clues.prose)
    code_pairs, code_runs = phrases(clues.code)
    error_pairs: dict[int, float] = {}
    for chain in clues.chains:
        # A short part counts as much as a long one, and the cause more than its wrappers.
        for depth, part in enumerate(reversed(chain[-_MAX_PARTS:])):
            pairs = phrases(part, telling_words=1)[0]
            error_pairs = dict.fromkeys(pairs, 1 / (len(pairs) + 1) / (depth + 1)) | error_pairs
    views = {
        ERROR_PAIRS: error_pairs,
        "lexical.title_pairs": phrases(clues.title)[0],
        "lexical.prose_pairs": prose_pairs,
        "lexical.code_pairs": code_pairs,
        "lexical.message_pairs": message_pairs,
        "lexical.runs": prose_runs | code_runs | phrases(clues.printed)[1],
        "lexical.message_runs": message_runs,
    }
    return QueryKeys.of(labels, views, (*_RUNS, ERROR_PAIRS), np.uint64)


def pair_starts(keys: Ints, words: Ints) -> Ints:
    """Return where in `words` one of the pairs among `keys` starts."""
    return find(keys, _pair_keys(words[:-1], words[1:]))[0]


def phrase_starts(keys: Ints, words: Ints, starts: Ints | None = None) -> tuple[Ints, Ints]:
    """Return where in `words` a phrase starts, of all places or of `starts`, and its place in `keys`."""
    starts = np.arange(max(len(words) - 1, 0)) if starts is None else starts
    pairs = _pair_keys(words[starts], words[starts + 1])
    fits = starts + 3 < len(words)
    runs = _run_keys(pairs[fits], _pair_keys(words[starts[fits] + 2], words[starts[fits] + 3]))
    found, key_ids = find(keys, np.concatenate([pairs, runs]))
    return np.concatenate([starts, starts[fits]])[found], key_ids


class PhraseFinder:
    """Finds some phrases, and scans each shard only once."""

    def __init__(self, keys: Ints) -> None:
        self._keys = keys
        pairs = keys[keys >= _RUN_BIT]
        self._may_start = np.zeros(1 << _FILTER_BITS, bool)
        self._may_start[_slots((pairs >> 32).astype(np.uint32), pairs.astype(np.uint32))] = True
        self._scanned: dict[int, tuple[ShardIndex, Occurrences]] = {}  # by the identity of the index

    def covers(self, keys: Ints) -> bool:
        return len(find(self._keys, keys)[0]) == len(keys)

    def occurrences(self, index: ShardIndex) -> Occurrences:
        if id(index) not in self._scanned:
            self._scanned[id(index)] = index, self._scan(index)
        return self._scanned[id(index)][1]

    def count(self, index: ShardIndex) -> tuple[Ints, Ints]:
        """Return the places of the keys that the shard holds, and their rows like those of `key_files`."""
        keys, files, _ = self.occurrences(index)
        if not len(keys):
            return files, files.reshape(0, 2)
        pairs = np.sort(self._keys.searchsorted(keys) << 32 | files)
        key_ids, files = np.divmod(pairs[run_starts(pairs)], 1 << 32)
        starts = run_starts(key_ids)
        counts = np.ones((len(files), 2), np.int64)
        counts[:, 1] = index.is_source[files]
        return key_ids[starts], np.add.reduceat(counts, starts)

    def _scan(self, index: ShardIndex) -> Occurrences:
        words, likely = index.words, [np.zeros(0, np.int64)]
        for start in range(0, len(words) - 1, _BLOCK):
            block = words[start : start + _BLOCK + 1]
            slots = _slots(block[:-1], block[1:]).astype(np.intp)
            likely.append(self._may_start.take(slots, mode="wrap").nonzero()[0] + start)  # unchecked
        if not len(possible := np.concatenate(likely)):
            return Occurrences(self._keys[:0], possible, possible)
        starts, key_ids = phrase_starts(self._keys, words, possible)
        keys = self._keys[key_ids]
        files = index.word_starts.searchsorted(starts, side="right") - 1
        # A phrase that ran on into the next file would depend on how files fall into shards.
        whole = starts + np.where(keys >= _RUN_BIT, 2, 4) <= index.word_starts[files + 1]
        return Occurrences(keys[whole], files[whole], (starts - index.word_starts[files])[whole])


def score_phrases(scope: Scope, query: Query) -> Scores:
    phrases = query.keys[PHRASES]
    hits = scope.phrase_hits(phrases.keys)
    # Docs quote the source freely, so only other source files make a phrase less telling there.
    places = np.maximum(phrases.files[:, 1], 1) + 0.2 * (phrases.files[:, 0] - phrases.files[:, 1])
    weights: dict[str, Floats] = {
        view: weight / (places if view in (*_RUNS, ERROR_PAIRS) else np.sqrt(places))
        for view, weight in phrases.views.items()
    }

    return Scores(*scope.totals(hits, weights))
