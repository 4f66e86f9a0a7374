"""The frames and paths of an issue that point at files which are not searched, or only as vendored."""

from collections.abc import Callable

import numpy as np
from msgspec import structs

from coordinator.cluster.indexer import Index
from coordinator.retrieval.features import FeatureTable
from domain_workers.channels.frames import place_of
from domain_workers.index.origin import MINIFIED
from domain_workers.languages import path_table
from domain_workers.languages.path_index import name_of
from domain_workers.languages.paths import PathTable
from domain_workers.text.clues import Clues, Frame
from io_bounded.snapshot.inventory import NESTED_REPOSITORY, SUBMODULE
from partitions.roles import Role

_MAX_WARNINGS = 3  # the list of skipped files has the rest
_COPIES = ("generated", "vendored", MINIFIED)  # a searched file of the same name may be the original
_CURES = {
    SUBMODULE: "check it out with `git submodule update --init`, or give its repository as --repo,",
    NESTED_REPOSITORY: "give that folder as --repo",
}


def set_aside_unsearched(clues: Clues, index: Index) -> tuple[Clues, list[str]]:
    """Return the clues without these pointers, which would land on namesakes, and warnings that name them."""
    names = _file_names(clues)
    if not names:
        return clues, []
    reasons = {path: reason for path, reason in index.skipped.items() if name_of(path) in names}
    reasons |= _in_other_repositories(clues, names, index)
    if not reasons:
        return clues, []
    # Beside their searched namesakes, so that a path is placed as it would be if nothing were skipped.
    searched = index.plan.table
    namesakes = [path for name in names for path in searched.ending_like(name)]
    table = path_table({*reasons, *namesakes}, searched.workspace)

    def is_unsearched(paths: list[str]) -> bool:
        return bool(paths) and all(path in reasons for path in paths)

    def misleads(paths: list[str]) -> bool:
        if not is_unsearched(paths):
            return False
        return reasons[paths[0]] not in _COPIES or bool(index.plan.snapshot.submodule_of(paths[0]))

    warnings: dict[str, str] = {}
    for how, paths in _pointed_at(clues, table):
        if is_unsearched(paths) and (len(paths) == 1 or misleads(paths)):
            warnings.setdefault(paths[0], f"{how} {paths[0]}, which was not searched: {reasons[paths[0]]}")
    remaining = structs.replace(
        clues,
        frames=tuple(
            _placeless(frame) if misleads(place_of(frame, table).paths) else frame for frame in clues.frames
        ),
        paths=tuple(mention for mention in clues.paths if not misleads(table.ending_like(mention.path))),
    )
    return remaining, list(warnings.values())[:_MAX_WARNINGS]


def _pointed_at(clues: Clues, table: PathTable) -> list[tuple[str, list[str]]]:
    """Return how the trace's end and each named path are worded, with the files that they may mean."""
    failing = sorted((frame for frame in clues.frames if not frame.is_aside), key=lambda frame: frame.depth)
    innermost = next(filter(None, (place_of(frame, table).paths for frame in failing)), [])
    named = (("the issue names", table.ending_like(mention.path)) for mention in clues.paths)
    return [("the trace ends in", innermost), *named]


def with_named_submodules(features: FeatureTable, clues: Clues, index: Index) -> FeatureTable:
    """Return the table, in which a submodule that the issue points into counts as the project's own code."""
    snapshot = index.plan.snapshot
    pointed_at = _pointed_at(clues, index.plan.table) if snapshot.submodules else ()
    if not (
        folders := {snapshot.submodule_of(paths[0]) for _, paths in pointed_at if len(paths) == 1} - {None}
    ):
        return features
    is_inside = np.array([snapshot.submodule_of(path) in folders for path in features.paths])
    roles = np.where(is_inside & (features.roles == Role.VENDORED), Role.SOURCE, features.roles)
    return structs.replace(features, roles=roles)


def _file_names(clues: Clues) -> set[str]:
    names = {name_of(pointer.path) for pointer in clues.frames if pointer.path}
    names |= {name_of(mention.path) for mention in clues.paths}
    for frame in clues.frames:
        if frame.module:
            names |= {f"{name_of(frame.module)}.{extension}" for extension in frame.extensions.split()}
    return names


def _in_other_repositories(clues: Clues, names: set[str], index: Index) -> dict[str, str]:
    """Return the files of submodules and nested repositories that the clues may mean, with the reason."""
    snapshot = index.plan.snapshot
    reasons: dict[str, str] = {}
    printed = [frame.path for frame in clues.frames if frame.origin in ("", "dependency")]
    printed += [mention.path for mention in clues.paths]
    for folder, kind in snapshot.skipped.items():
        if kind in _CURES:
            paths = [path for path in snapshot.repository.paths_in(folder) if name_of(path) in names]
            paths += _spelled_in(folder, printed, index.plan.table.has)
            reasons |= dict.fromkeys(paths, f"it is in the {kind} {folder}; {_CURES[kind]} to search it")
    return reasons


def _spelled_in(folder: str, printed: list[str], is_own: Callable[[str], bool]) -> list[str]:
    """Return the paths that lead through the folder, which need not be checked out for that."""
    inside = (f"/{path}".rpartition(f"/{folder}/") for path in printed)
    # The reporter's checkout may itself be named like the submodule.
    return [f"{folder}/{rest}" for _, found, rest in inside if found and rest and not is_own(rest)]


def _placeless(frame: Frame) -> Frame:
    """Return a frame that still counts as a part of its trace, but points at nothing."""
    return Frame("", 0, "", frame.depth, frame.trace, is_aside=frame.is_aside)
