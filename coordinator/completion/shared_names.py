"""The files that share rare names with the anchors, in any domain."""

from collections.abc import Sequence

import numpy as np

from coordinator.cluster.pool import WorkerPool
from coordinator.completion.anchors import Anchor, Probes, field_keys, members_used_in, names_in, text_keys
from domain_workers.arrays import Floats, Ints, best, find, run_starts, total_by
from domain_workers.graph.edges import rare_postings
from domain_workers.index.analysis import Field
from partitions.roles import Role

_MAX_HOLDERS = 50  # a name in more source files ties none of them
_DAMPING = 0.75  # a name's weight is divided by its other holders to this power
_TOLD = 3  # names in a reason


class SharedNames:
    def __init__(self, pool: WorkerPool, anchors: Sequence[Anchor]) -> None:
        keys = {key for anchor in anchors for probes in anchor.probes.values() for key in probes}
        self._keys = np.array(sorted(keys), np.uint32)
        graphs = [
            graph for graph in pool.graphs.values() if graph.has_source or (graph.roles != Role.TEST).any()
        ]
        counts, postings = rare_postings(graphs, self._keys, _MAX_HOLDERS, False)
        self._is_rare = counts <= _MAX_HOLDERS
        # A hit is a key's place, a shard's, and a file's in the shard.
        hits = [np.zeros(0, np.int64)]
        for shard, key_ids, _, files in postings:
            hits.append((key_ids << 40 | shard << 16 | files)[graphs[shard].roles[files] != Role.TEST])
        joined = np.concatenate(hits)
        key_ids, files = np.divmod(joined[run_starts(joined)], 1 << 40)
        held, files = np.unique(files, return_inverse=True)
        paths = [graphs[place >> 16].paths[place & 0xFFFF] for place in held.tolist()]
        self.paths = sorted(paths)
        self.places = {path: place for place, path in enumerate(self.paths)}
        renumbered = np.array(list(map(self.places.__getitem__, paths)), np.int64)
        # Sorted, so that sums are made in one order whichever shards hold the files.
        self._key_ids, self._files = np.divmod(np.sort(key_ids << 32 | renumbered[files]), 1 << 32)
        self._is_changed = np.isin(self._files, [self.places.get(a.path, -1) for a in anchors if a.added])
        self._anchors = anchors
        self.unknown = self._unknown_members()
        self._probes = [anchor.probes | self._beside_unknown(anchor) for anchor in anchors]

    def ties(self, anchor: int) -> dict[str, Floats]:
        """Parallel to `paths`."""
        weights = self._weights(anchor)
        ties = {}
        for tie, probes in self._probes[anchor].items():
            rows = self._hits_of(probes)
            ties[tie] = total_by(self._files[rows], weights[self._key_ids[rows]], len(self.paths))
        return ties

    def names(self, anchor: int, tie: str, path: str) -> tuple[str, ...]:
        """Those behind one tie, the rarest first."""
        probes = self._probes[anchor].get(tie, {})
        rows = self._hits_of(probes)
        key_ids = self._key_ids[rows[self._files[rows] == self.places.get(path, -1)]]
        keys = self._keys[key_ids[best(self._weights(anchor)[key_ids], len(key_ids))]]
        return tuple(dict.fromkeys(probes[key] for key in keys.tolist()))[:_TOLD]

    def _hits_of(self, probes: dict[int, str]) -> Ints:
        asked = np.zeros(len(self._keys), bool)
        asked[find(self._keys, np.array(list(probes), np.uint32))[1]] = True
        return np.flatnonzero(asked[self._key_ids])

    def _weights(self, anchor: int) -> Floats:
        others = self._files != self.places.get(self._anchors[anchor].path, -1)
        weights: Floats = (
            np.maximum(np.bincount(self._key_ids[others], minlength=len(self._keys)), 1) ** -_DAMPING
        )
        return weights

    def _unknown_members(self) -> set[str]:
        """What the added lines use as a member, though no other file has it and they do not define it."""
        lines = [line for anchor in self._anchors for line in anchor.added]
        used = {name for line in lines for name in members_used_in(line)}
        if not used:
            return used
        is_held = np.bincount(self._key_ids[~self._is_changed], minlength=len(self._keys)) > 0
        absent = set(self._keys[self._is_rare & ~is_held].tolist())
        defined = {name for line in lines for name in set(names_in([line])).difference(members_used_in(line))}
        earlier = {key for anchor in self._anchors for key in anchor.probes.get("lexical.diff_kept", ())}
        return {name for key, name in text_keys(sorted(used - defined)).items() if key in absent - earlier}

    def _beside_unknown(self, anchor: Anchor) -> Probes:
        """Whatever is to gain such a member is likely named on the same line."""
        lines = [line for line in anchor.added if not self.unknown.isdisjoint(members_used_in(line))]
        if not lines:
            return {}
        return {"graph.diff_owner": field_keys(names_in(lines), Field.DEFINES, Field.DECLARES)}
