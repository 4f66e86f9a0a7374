"""A new variant or file is absent from a place that lists its siblings, or that earlier ones edited."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from coordinator.findings.diff import Diff
from coordinator.findings.kind import Flaw, Kind
from coordinator.findings.source import Definition, SourceFile
from domain_workers.index.fields import mention_key
from domain_workers.languages import conventions
from domain_workers.languages.path_index import extension_of
from domain_workers.text.tokens import loosely
from partitions.roles import Role

_FEWEST_SIBLINGS, _LISTED_SHARE = 4, 0.9
_MOST_PLACES = 6  # files that are read for one addition
_MOST_ADDITIONS = 30  # a larger change moves or generates code
_MOST_HOLDERS = 60  # a sibling's name that more source files have is a common word
_EARLIER, _FEWEST_EARLIER, _EDITED_SHARE = 10, 4, 0.8  # additions to a folder


def _find(diff: Diff) -> Iterator[Flaw]:
    table, added = diff.after.table, [one for one in diff.added if _is_variant(diff, one)]
    for one in added[:_MOST_ADDITIONS]:
        old = diff.before.file(one.file.path)
        siblings = (
            {
                other.name
                for other in old.definitions
                if other.owner == one.owner and other.entity.kind == "field"
            }
            if old
            else set()
        )
        yield from _lists(diff, one.name, siblings, one.file, f"members of {one.owner}")
    created = [new for old, new in diff.edits if new and not old and diff.role_of(new.path) is Role.SOURCE]
    for file in created if len(created) <= _MOST_ADDITIONS else ():
        folder = file.path.rpartition("/")[0]
        beside = [path for path in diff.before.table.files_in(folder) if _is_alike(diff, path, file.path)]
        stems = {table.stem_of(path) for path in beside if table.module_of(path) != folder}
        yield from _lists(diff, table.stem_of(file.path), stems, file, f"files of {folder}/")
        yield from _earlier_additions(diff, file.path, beside)


def _is_variant(diff: Diff, one: Definition) -> bool:
    is_constant = one.entity.kind == "field" and bool(one.owner) and one.name[0].isupper()
    return is_constant and _is_enumeration(one) and diff.role_of(one.file.path) is Role.SOURCE


def _is_enumeration(member: Definition) -> bool:
    """Tell whether a member's class lists cases. The fields of a record are used wherever the record is."""
    owners = member.file.defining(member.owner)
    return any(
        re.search(r"(?i)\benum\b", one.head) or "Enum" in "".join(one.entity.extends) for one in owners
    )


def _is_alike(diff: Diff, path: str, new: str) -> bool:
    return extension_of(path) == extension_of(new) and diff.role_of(path) is Role.SOURCE


def _lists(diff: Diff, name: str, siblings: set[str], home: SourceFile, group: str) -> Iterator[Flaw]:
    """Yield the files that name nearly all the siblings, and not the new one."""
    if len(siblings) < _FEWEST_SIBLINGS:
        return
    holders = diff.index.pool.holders(np.array(list(map(mention_key, siblings)), np.uint32), _MOST_HOLDERS)
    votes, rare = Counter(holders.files.tolist()), len(set(holders.key_ids.tolist()))
    likely = sorted((-count, file) for file, count in votes.items() if count >= max(_LISTED_SHARE * rare, 2))
    paths = (diff.index.plan.table.paths[file] for _, file in likely[:_MOST_PLACES])
    for file in diff.after.files(path for path in paths if path != home.path and diff.is_own(path)):
        if conventions().is_changelog(file.path) or loosely(name) in loosely(file.text):
            continue
        lines = {
            word: number for number, line in enumerate(file.lines, 1) for word in re.findall(r"[\w-]+", line)
        }
        listed = [lines[sibling] for sibling in siblings if sibling in lines]
        if len(listed) >= _LISTED_SHARE * len(siblings):
            message = f"this file names {len(listed)} of the {len(siblings)} other {group}, but not {name}"
            yield Flaw(file.path, max(listed), "warning", message)


def _earlier_additions(diff: Diff, path: str, beside: list[str]) -> Iterator[Flaw]:
    if (past := diff.past) is None or not beside:
        return
    commits, places = past.changes_to(beside)
    births = np.zeros(len(beside), np.int64)
    np.maximum.at(births, places, commits)
    # The oldest commit that the history has of a file added it, unless the history ends first.
    earlier = np.unique(births[np.unique(places)])[:_EARLIER].tolist()
    edited = Counter(other for commit in earlier for other in past.index.paths_of(commit))
    for other, count in sorted(edited.items()) if len(earlier) >= _FEWEST_EARLIER else ():
        is_open = (
            other not in diff.paths and diff.after.table.has(other) and not conventions().is_changelog(other)
        )
        if is_open and count >= _EDITED_SHARE * len(earlier):
            message = (
                f"{count} of the last {len(earlier)} commits that added a file beside {path} edited this one"
            )
            yield Flaw(other, 1, "warning", message)


KIND = Kind("missing-sibling", "Something new is absent from a place that lists its siblings.", _find)
