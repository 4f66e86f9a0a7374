"""A diff, with the repository's tree before it and after it. The index may be that of either."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from coordinator.cluster.indexer import Index
from coordinator.completion.changes import Changes
from coordinator.findings.applying import both_sides
from coordinator.findings.source import Definition, SourceFile
from domain_workers.channels.history import PastCommits
from domain_workers.index.fields import mention_key
from domain_workers.languages import conventions, path_table
from domain_workers.languages.outline import Import
from domain_workers.languages.paths import PathTable
from io_bounded.git.patches import FilePatch
from io_bounded.snapshot.inventory import Unreadable
from partitions.roles import FOREIGN_ROLES, Role

_MAX_ANCESTORS = 40  # classes above one class


class Lineage(NamedTuple):
    """Some types and their ancestors."""

    names: set[str]
    files: list[SourceFile]  # that define them
    is_known: bool  # the tree defines every one, so none can bring members from a library


class Tree:
    """The indexed snapshot, with other versions of some files. A version of None means that it is absent."""

    def __init__(
        self, index: Index, versions: dict[str, SourceFile | None], shared: dict[str, SourceFile]
    ) -> None:
        self._index, self._versions, self._shared = index, versions, shared
        self._holders: dict[tuple[str, ...], list[str]] = {}
        self._classes: dict[tuple[str, str], list[Definition]] = {}

    @cached_property
    def table(self) -> PathTable:
        table = self._index.plan.table
        if all(table.has(path) == (file is not None) for path, file in self._versions.items()):
            return table
        kept = (path for path in table.paths if path not in self._versions)
        return path_table([*kept, *(path for path, file in self._versions.items() if file)], table.workspace)

    def file(self, path: str) -> SourceFile | None:
        if path in self._versions:
            return self._versions[path]
        if path not in self._shared:
            with suppress(Unreadable):
                self._shared[path] = SourceFile(path, _text_of(self._index, path))
        return self._shared.get(path)

    def files(self, paths: Iterable[str]) -> list[SourceFile]:
        return list(filter(None, map(self.file, paths)))

    def holders(self, *names: str) -> list[str]:
        """Return the paths of the files that may spell all the names, by the word index."""
        if names not in self._holders:
            indexed = self._index.pool.files_holding(set(map(mention_key, names)) - {0})
            paths = {path for path in indexed if path not in self._versions}
            for path, file in self._versions.items():
                if file and all(name in file.text for name in names):
                    paths.add(path)
            self._holders[names] = sorted(paths)
        return self._holders[names]

    def spelling(self, family: str, name: str, *others: str) -> list[SourceFile]:
        """Return a family's files whose code has a name, and whose text has the others too."""
        paths = filter(conventions().is_code, self.holders(name, *others))
        return [file for file in self.files(paths) if file.family == family and file.offsets(name)]

    def targets(self, importer: SourceFile, statements: Iterable[Import]) -> list[str]:
        return self.table.imported(importer.path, statements)

    def classes(self, family: str, name: str) -> list[Definition]:
        if (family, name) not in self._classes:
            files = [file for file in self.spelling(family, name) if file.may_define_type(name)]
            found = [one for file in files for one in file.defining(name) if one.entity.kind == "class"]
            self._classes[family, name] = found
        return self._classes[family, name]

    def lineage(self, family: str, types: Iterable[str]) -> Lineage:
        names, files, is_known = list(dict.fromkeys(types)), [], True
        for name in names:  # the list grows as ancestors are found
            found = self.classes(family, name) if len(names) <= _MAX_ANCESTORS else []
            bases = [base for _, entity in found for base in entity.extends + entity.implements]
            # A class may extend a namesake from a library.
            is_known &= bool(found) and name not in bases
            files += [file for file, _ in found]
            names += dict.fromkeys(
                base for base in bases if base not in names and base not in ("object", "ABC")
            )
        return Lineage(set(names), files, is_known)


class Edit(NamedTuple):
    """One file in both trees. A moved file has two paths."""

    before: SourceFile | None
    after: SourceFile | None

    def replacements(self) -> Iterator[tuple[list[str], range]]:
        """Yield each run of lines that is gone, with the numbers of the lines in its place."""
        old, new = (file.lines if file else [] for file in self)
        for tag, first, end, new_first, new_end in SequenceMatcher(None, old, new).get_opcodes():
            if tag != "equal":
                yield old[first:end], range(new_first + 1, new_end + 1)


class Diff:
    def __init__(self, index: Index, changes: Changes, past: PastCommits | None) -> None:
        self.index, self.past, self.paths = index, past, set(changes.patches)
        sides = (_edit_of(index, path, patch) for path, patch in sorted(changes.patches.items()) if patch)
        self.edits = [edit for edit in sides if edit]
        absent = {file.path: None for edit in self.edits for file in edit if file}
        self.paths |= absent.keys()
        shared: dict[str, SourceFile] = {}
        self.before = Tree(index, absent | {old.path: old for old, _ in self.edits if old}, shared)
        self.after = Tree(index, absent | {new.path: new for _, new in self.edits if new}, shared)

    def role_of(self, path: str) -> Role:
        plan = self.index.plan
        return plan.role_of(path) if plan.table.has(path) else conventions().role_of(path)

    def is_own(self, path: str) -> bool:
        """Tell whether the project's people write a file, so that a finding in it is theirs to mend."""
        return self.role_of(path) not in FOREIGN_ROLES

    @cached_property
    def code_edits(self) -> list[Edit]:
        return [edit for edit in self.edits if all(file.is_code for file in edit if file)]

    @cached_property
    def removed(self) -> list[Definition]:
        """The definitions that their file no longer has. A moved file has lost them all."""
        return [one for old, new in self.code_edits if old for one in _only_in(old, new)]

    @cached_property
    def added(self) -> list[Definition]:
        return [one for old, new in self.code_edits if new for one in _only_in(new, old)]


def _only_in(file: SourceFile, other: SourceFile | None) -> list[Definition]:
    shared = {one.entity.name for one in other.definitions} if other and other.path == file.path else set()
    own = {one.entity.name: one for one in file.definitions if one.entity.name not in shared}
    return [one for one in own.values() if one.name.isidentifier()]


def _text_of(index: Index, path: str) -> str:
    return index.plan.snapshot.read(path).decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _edit_of(index: Index, path: str, patch: FilePatch) -> Edit | None:
    """Return both versions of a file, unless it is one that is not read, such as an image."""
    try:
        text = _text_of(index, path)
    except Unreadable:
        if path in index.plan.snapshot.blobs or path in index.plan.snapshot.skipped:
            return None
        text = None
    before, after = both_sides(patch, text)
    return Edit(
        None if before is None else SourceFile(patch.old, before),
        None if after is None else SourceFile(patch.new, after),
    )
