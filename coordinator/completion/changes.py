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
        return snapshot, changes_of(snapshot, paths, patches) if paths or patches else None
    repository = snapshot.repository
    base = repository.snapshot(repository.merge_base(question.diff_base, question.rev or "HEAD"))
    named = changes_of(snapshot, paths, ()).patches
    if not (found := named | changes_of(base, (), patches_between(base, snapshot)).patches):
        cause = f"nothing has changed since {question.diff_base!r}, unless in skipped files"
        raise WherefixError(f"{cause}: name an earlier revision")
    return base, Changes(found)


def changes_of(snapshot: Snapshot, paths: Sequence[str], patches: Sequence[FilePatch]) -> Changes:
    def is_known(path: str) -> bool:
        return path in snapshot.blobs or path in snapshot.skipped

    found: dict[str, FilePatch | None] = {}
    for given in paths:
        relative = given.removeprefix(f"{snapshot.repository.root}/")
        path = next(filter(is_known, (given, posixpath.normpath(relative.replace("\\", "/")))), None)
        if path is None:
            raise WherefixError(f"no file {given!r} in the repository: give its path from the root")
        found[path] = None
    for patch in patches:
        # Other tools and settings put another folder before each path than git's `a/` and `b/`.
        sides = (patch.old, patch.new)
        path = next(
            filter(is_known, (*sides, *(side.partition("/")[2] for side in sides if all(sides)))), None
        )
        if path is None and patch.old and patch.new:
            raise WherefixError(
                f"the diff edits {patch.old!r}, which is not in the repository: make it with `git diff` "
                "at the root, or name its revision with --rev"
            )
        if path and path not in sides:
            patch = FilePatch(patch.old.partition("/")[2], patch.new.partition("/")[2], patch.runs)
        found[path or patch.new or patch.old] = patch
    return Changes(found)


def clues_of(changes: Changes, snapshot: Snapshot) -> Clues:
    """In place of an issue: the files' names are its title, and their changed lines its code."""
    paths, lines = changes.anchored(), []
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
