"""Why a file of the change set goes with those before it: its most telling link to one of them."""

from collections.abc import Iterator, Sequence
from itertools import filterfalse

import numpy as np

from coordinator.explain.common_words import is_common
from coordinator.retrieval import links
from coordinator.retrieval.features import FeatureTable
from coordinator.retrieval.receivers import Receivers
from domain_workers.arrays import find
from domain_workers.index.analysis import Column, Use
from domain_workers.index.fields import Field
from domain_workers.languages.outline import last_name
from domain_workers.protocol import EntityId
from domain_workers.reasons import Reason

_OFTEN, _RARELY = 0.2, 0.05  # of a file's commits; a smaller share is no reason
_TOLD = 2  # names in a reason
_CHECKED = 6  # names, and callers of each, that are read in the source
_BASES = (Field.EXTENDS, Field.IMPLEMENTS)


def link_reason(
    features: FeatureTable, receivers: Receivers, file: int, earlier: Sequence[int]
) -> Reason | None:
    """Return the reason, unless no link is worth telling."""
    return next(_reasons(features, receivers, file, earlier), None) if earlier else None


def _reasons(
    features: FeatureTable, receivers: Receivers, file: int, earlier: Sequence[int]
) -> Iterator[Reason]:
    """Yield them in the order of how much they tell."""
    path, absent = features.paths[file], np.zeros((len(features.paths),) * 2)

    def strongest(kind: str, towards_file: bool = True) -> tuple[float, str]:
        link = features.links.get(kind, absent)
        strengths = link[list(earlier), file] if towards_file else link[file, list(earlier)]
        return float(strengths.max()), features.paths[earlier[int(strengths.argmax())]]

    def by_names(kind: str, fields: Sequence[Field], using: str, defining: str) -> Iterator[Reason]:
        for tie, is_user in ((using, True), (defining, False)):
            strength, other = strongest(kind, towards_file=not is_user)
            user, definer = (path, other) if is_user else (other, path)
            if strength and (names := _used_names(receivers, user, definer, fields)):
                yield Reason("change.named", (tie, names, other))

    share, companion = strongest(links.CO_CHANGE)
    if share >= _OFTEN:
        yield Reason("change.co_change", (share, companion))
    yield from by_names(links.EXTENDS, _BASES, "graph.extends_it", "graph.base_of_it")
    if (namesake := strongest(links.SAME_STEM))[0]:
        yield Reason("change.plain", ("prior.namesake", namesake[1]))
    yield from by_names(links.CALLS, [Field.CALLS], "graph.calls_focus", "graph.used_by_it")
    if share >= _RARELY:
        yield Reason("change.co_change", (share, companion))
    for tie, towards_file in (("graph.imported_by_it", True), ("graph.imports_it", False)):
        if (importing := strongest(links.IMPORTS, towards_file))[0]:
            yield Reason("change.plain", (tie, importing[1]))


def _used_names(receivers: Receivers, user: str, definer: str, fields: Sequence[Field]) -> tuple[str, ...]:
    """Return the names that one file is known to use of another, the rarest first."""
    code = receivers.code
    uses, defining = code.file(user).structure.uses, code.file(definer)
    keys, uses = defining.rows[:, Column.NAME], uses[np.isin(uses[:, Use.FIELD], fields)]
    entities, places = find(code.names.keys, keys)
    is_meant = np.isin(keys[entities], uses[:, Use.NAME])
    is_meant &= ~np.isin(keys[entities], code.file(user).rows[:, Column.NAME])
    is_meant &= code.names.definers[places] <= (links.MAX_DEFINERS if definer in code.imports[user] else 1)
    rarest = entities[is_meant][code.names.mentions[places[is_meant]].argsort(kind="stable")]

    def is_settled(entity: int) -> bool:
        callers = dict.fromkeys(uses[uses[:, Use.NAME] == keys[entity], Use.ENTITY][:_CHECKED].tolist())
        return any(receivers.settles(EntityId(user, one), EntityId(definer, entity)) for one in callers)

    known = [
        entity for entity in rarest[:_CHECKED].tolist() if Field.CALLS not in fields or is_settled(entity)
    ]
    names = dict.fromkeys(last_name(defining.entities[entity].name) for entity in known)
    return tuple(filterfalse(is_common, names))[:_TOLD]
