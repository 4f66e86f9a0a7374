"""What the user has changed so far, checked against the snapshot, and the clues that it gives alone."""

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from coordinator.completion.anchors import names_in
from coordinator.settings import Question
from domain_workers.languages import conventions
from domain_workers.languages.paths import without_extension
from domain_workers.text.clues import Clues
from io_bounded.credentials.files import credential_files
from io_bounded.errors import WherefixError
from io_bounded.git.patches import FilePatch
from io_bounded.reads import lines_of
from io_bounded.snapshot.differences import patches_between
from io_bounded.snapshot.inventory import Unreadable
from io_bounded.snapshot.repository import Snapshot
from partitions.roles import Role

MAX_ANCHORS = 20  # changed files whose ties are followed; each costs a few milliseconds
_STAND_IN_NAMES = 30  # of a file without a diff, the most frequent speak for it
_MAX_CODE = 20_000  # characters of the diff that are searched for, as of an issue's script


class Changes(NamedTuple):
    patches: dict[str, FilePatch | None]  # by the path in the snapshot; None for a file named without a diff

    def in_order(self) -> list[str]:
        """Source before the rest, and the largest edits first."""

        def order(path: str) -> tuple[bool, int, str]:
            patch = self.patches[path]
            size = sum(len(run.removed) + len(run.added) for run in patch.runs) if patch else 0
            return conventions().role_of(path) is not Role.SOURCE, -size, path

        return sorted(self.patches, key=order)

    def anchored(self) -> list[str]:
        return self.in_order()[:MAX_ANCHORS]


def read_changes(snapshot: Snapshot, question: Question) -> tuple[Snapshot, Changes | None]:
    """With the snapshot to search. A branch's is where it began, so that its commits are not the history."""
    paths, patches = question.changed, question.patches
    if question.diff_base is None:
        is_given = paths or patches is not None
        return snapshot, changes_of(snapshot, paths, patches or ()) if is_given else None
    base = snapshot.repository.base_of(snapshot, question.diff_base)
    named = changes_of(snapshot, paths, ()).patches
    return base, Changes(named | changes_of(base, (), patches_between(base, snapshot)).patches)


def changes_of(snapshot: Snapshot, paths: Sequence[str], patches: Sequence[FilePatch]) -> Changes:
    def is_known(path: str) -> bool:
        return path in snapshot.blobs or path in snapshot.skipped

    def from_root(given: str) -> str:
        return posixpath.normpath(given.removeprefix(f"{snapshot.repository.root}/").replace("\\", "/"))

    found: dict[str, FilePatch | None] = {}
    for given in paths:
        path = next(filter(is_known, (given, from_root(given))), None)
        if path is None:
            raise WherefixError(f"no file {given!r} in the repository: give its path from the root")
        found[path] = None
    for patch in patches:
        spellings = [patch.old, patch.new]
        if patch.old == patch.new:  # `diff -u` names a file as it was typed, perhaps from the folder above
            spellings += [from_root(patch.old), patch.old.partition("/")[2]]
        path = next(filter(is_known, spellings), None)
        if path is None and bool(patch.old) == bool(patch.new):
            raise WherefixError(
                f"the diff edits {patch.old!r}, which is not in the repository: make it with `git diff` "
                "at the root, or name its revision with --rev"
            )
        if path and patch.old == patch.new:
            patch = FilePatch(path, path, patch.runs)
        path = path or patch.new or patch.old
        found[path] = None if credential_files([path]) else patch  # no snapshot has these lines either
    return Changes(found)


def clues_of(changes: Changes, snapshot: Snapshot) -> Clues:
    """In place of an issue: the files' names are its title, and their changed lines its code."""
    paths, lines = changes.anchored(), []
    if not paths:
        return Clues("", headline="What else must change?")
    for path in paths:
        if patch := changes.patches[path]:
            lines += [line for run in patch.runs for line in run.removed + run.added]
        else:
            with suppress(Unreadable):
                lines += names_in(lines_of(snapshot, path))[:_STAND_IN_NAMES]
    title = " ".join(without_extension(path).rpartition("/")[2] for path in paths)
    more = f" and {len(changes.patches) - 1} more" * (len(changes.patches) > 1)
    headline = f"What else must change with {paths[0]}{more}?"
    return Clues(title, code="\n".join(lines)[:_MAX_CODE], sub_issues=(title,), headline=headline)
