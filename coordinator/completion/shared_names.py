"""The files that share rare names with the anchors, in any domain.

The word index finds the files that spell a name. For candidates, their outlines then say how they use it.
"""

from collections.abc import Sequence

import numpy as np

from coordinator.cluster.pool import WorkerPool
from coordinator.completion.anchors import Anchor, Probes, field_keys, members_used_in, names_in, text_keys
from domain_workers.arrays import Floats, Ints, Mask, best, find, total_by
from domain_workers.index.fields import Field
from domain_workers.protocol import Confirm
from domain_workers.text.tokens import key_of

_MAX_HOLDERS = 50  # a name in more source files ties none of them
_DAMPING = 0.75  # a name's weight is divided by its other holders to this power
_TOLD = 3  # names in a reason
_FIELDS = {field.value: field for field in Field}


class SharedNames:
    def __init__(
        self, anchors: Sequence[Anchor], keys: Ints, is_rare: Mask, hits: list[tuple[int, str]]
    ) -> None:
        """Each hit is the place of one of the anchors' `keys`, which are sorted, and a file that holds it."""
        self.anchors, self.keys, self.is_rare, self.hits = anchors, keys, is_rare, hits
        self.paths = sorted({path for _, path in hits})
        self.places = {path: place for place, path in enumerate(self.paths)}
        # Sorted, so that sums are made in one order whichever shards hold the files.
        pairs = np.sort(np.array([key << 32 | self.places[path] for key, path in hits], np.int64))
        self._key_ids, self._files = np.divmod(pairs, 1 << 32)
        self._is_changed = np.isin(self._files, [self.places.get(a.path, -1) for a in anchors if a.added])
        self.unknown = self._unknown_members()
        self._probes = [anchor.probes | self._beside_unknown(anchor) for anchor in anchors]

    def ties(self, anchor: int) -> dict[str, Floats]:
        """Return each kind of tie to one anchor, parallel to `paths`."""
        weights = self._weights(anchor)
        ties = {}
        for tie, probes in self._probes[anchor].items():
            rows = self._hits_of(probes)
            ties[tie] = total_by(self._files[rows], weights[self._key_ids[rows]], len(self.paths))
        return ties

    def names(self, anchor: int, tie: str, path: str) -> tuple[str, ...]:
        """Return the names behind one tie, the rarest first."""
        probes = self._probes[anchor].get(tie, {})
        rows = self._hits_of(probes)
        key_ids = self._key_ids[rows[self._files[rows] == self.places.get(path, -1)]]
        keys = self.keys[key_ids[best(self._weights(anchor)[key_ids], len(key_ids))]]
        return tuple(dict.fromkeys(probes[key] for key in keys.tolist()))[:_TOLD]

    def _hits_of(self, probes: dict[int, str]) -> Ints:
        asked = np.zeros(len(self.keys), bool)
        asked[find(self.keys, np.array(list(probes), np.uint32))[1]] = True
        return np.flatnonzero(asked[self._key_ids])

    def _weights(self, anchor: int) -> Floats:
        others = self._files != self.places.get(self.anchors[anchor].path, -1)
        weights: Floats = (
            np.maximum(np.bincount(self._key_ids[others], minlength=len(self.keys)), 1) ** -_DAMPING
        )
        return weights

    def _unknown_members(self) -> set[str]:
        """Return the members that the added lines use, though neither they nor another file have them."""
        lines = [line for anchor in self.anchors for line in anchor.added]
        used = {name for line in lines for name in members_used_in(line)}
        if not used:
            return used
        is_held = np.bincount(self._key_ids[~self._is_changed], minlength=len(self.keys)) > 0
        absent = set(self.keys[self.is_rare & ~is_held].tolist())
        defined = {name for line in lines for name in set(names_in([line])).difference(members_used_in(line))}
        earlier = {key for anchor in self.anchors for key in anchor.probes.get("lexical.diff_kept", ())}
        return {name for key, name in text_keys(sorted(used - defined)).items() if key in absent - earlier}

    def _beside_unknown(self, anchor: Anchor) -> Probes:
        """Whatever is to gain such a member is likely named on the same line."""
        lines = [line for line in anchor.added if not self.unknown.isdisjoint(members_used_in(line))]
        if not lines:
            return {}
        return {"graph.diff_owner": field_keys(names_in(lines), Field.DEFINES, Field.DECLARES)}


def find_shared_names(pool: WorkerPool, anchors: Sequence[Anchor]) -> SharedNames:
    names = {
        key: name for anchor in anchors for probes in anchor.probes.values() for key, name in probes.items()
    }
    keys = sorted(names)
    holders = pool.holders(np.array([_hint(key, names[key]) for key in keys], np.uint32), _MAX_HOLDERS)
    paths = map(pool.plan.table.paths.__getitem__, holders.files.tolist())
    hits = list(zip(holders.key_ids.tolist(), paths, strict=True))
    return SharedNames(anchors, np.array(keys, np.uint32), holders.counts[:, 1] <= _MAX_HOLDERS, hits)


def confirmed(names: SharedNames, pool: WorkerPool, candidates: list[str]) -> SharedNames:
    """Return the same, with what the candidates' outlines hold in place of what the word index suggested."""
    rare, outlined = np.flatnonzero(names.is_rare), set(candidates)
    hits = [hit for hit in names.hits if hit[1] not in outlined]
    for paths, held in pool.ask_files(candidates, lambda files: Confirm(names.keys[rare], files=files)):
        hits += zip(rare[held[:, 0]].tolist(), map(paths.__getitem__, held[:, 1].tolist()), strict=True)
    return SharedNames(names.anchors, names.keys, names.is_rare, hits)


def _hint(key: int, name: str) -> int:
    """Return the word index's key for a probe. One without a field is a term already."""
    field = _FIELDS.get(key ^ key_of(name), Field.TEXT)
    return key if field is Field.TEXT else field.hint(name)
