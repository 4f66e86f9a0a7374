"""The ties that paths and imports alone give: header and source, siblings, a test and its subject."""

from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from coordinator.retrieval.path_facts import facts_of
from coordinator.retrieval.path_features import columns
from domain_workers.arrays import Floats
from domain_workers.languages import conventions
from domain_workers.languages.path_index import extension_of
from domain_workers.languages.paths import PathTable, common_length
from domain_workers.text.tokens import loosely, term_keys
from partitions.manifests.workspace import Package
from partitions.roles import Role

_MAX_NAMESAKES = 6  # a stem that more files have, such as `utils`, ties none of them
_MAX_SIBLINGS = 400  # of a larger folder, only so many are compared


def subject_of(path: str, table: PathTable) -> str:
    """The stem that a file shares with its header, its source or its test."""
    is_test = conventions().role_of(path) is Role.TEST
    return loosely(conventions().tested_stem(path) if is_test else table.stem_of(path).partition(".")[0])


def lookalikes(anchor: str, table: PathTable, limit: int) -> list[str]:
    """Its namesakes, and the files beside it whose names are most like its own."""
    namesakes, own = table.with_stem(subject_of(anchor, table)), set(term_keys(table.stem_of(anchor)))
    siblings = table.files_in(anchor.rpartition("/")[0])[:_MAX_SIBLINGS]
    overlaps = [(-_overlap(own, set(term_keys(table.stem_of(p)))), p) for p in siblings if p != anchor]
    is_close = "/" in anchor and len(siblings) <= limit + 1  # the files of a small folder, but the root's
    alike = [path for overlap, path in sorted(overlaps)[:limit] if overlap or is_close]
    return namesakes * (len(namesakes) <= _MAX_NAMESAKES) + alike


class _Looks(NamedTuple):
    folders: list[str]
    stem: str  # up to its first dot
    extension: str
    stem_terms: frozenset[int]
    path_terms: frozenset[int]
    member: Package | None


def _looks(table: PathTable, path: str) -> _Looks:
    facts = facts_of(path, table)
    return _Looks(
        path.split("/")[:-1],
        loosely(table.stem_of(path).partition(".")[0]),
        extension_of(path),
        frozenset(facts.stem_terms),
        frozenset(key for part in path.rpartition(".")[0].split("/") for key in term_keys(part)),
        facts.member,
    )


def path_ties(
    anchor: str, paths: Sequence[str], imported: Mapping[str, Set[str]], table: PathTable
) -> dict[str, Floats]:
    """`imported` has the files that each path and the anchor import."""
    it, subject, its_imports = table.derived(_looks, anchor), subject_of(anchor, table), imported[anchor]
    rarity = max(len(table.with_stem(subject)) - 1, 1) ** -0.5
    crowd = max(len(table.files_in("/".join(it.folders))) - 1, 1) ** -0.5

    def row(path: str) -> dict[str, float]:
        (folders, stem, extension, stem_terms, path_terms, member), own = (
            table.derived(_looks, path),
            imported[path],
        )
        is_inside = (
            stem != subject and (stem in subject or subject in stem) and min(len(stem), len(subject)) > 3
        )
        return {
            "graph.imported_by_it": path in its_imports and len(its_imports) ** -0.25,
            "graph.imports_it": anchor in own and len(own) ** -0.25,
            "graph.same_imports": _overlap(its_imports, own),
            "prior.namesake": rarity * (stem == subject),
            "prior.counterpart": rarity * (stem == subject and extension != it.extension),
            "prior.name_inside": is_inside,
            "prior.name_overlap": _overlap(it.stem_terms, stem_terms),
            "prior.path_overlap": _overlap(it.path_terms, path_terms),
            "prior.sibling": folders == it.folders,
            "prior.close_sibling": crowd * (folders == it.folders),
            "prior.nearness": 1
            / (1 + len(it.folders) + len(folders) - 2 * common_length(it.folders, folders)),
            "prior.same_type": extension == it.extension,
            "prior.same_package": member is it.member,
        }

    return columns(list(map(row, paths)))


def _overlap(one: Set[object], other: Set[object]) -> float:
    shared = len(one & other)
    return shared and shared / (len(one) + len(other) - shared)
