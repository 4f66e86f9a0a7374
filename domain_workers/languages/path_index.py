"""The paths of a snapshot, grouped in each way that they are looked up. It is stored, and mapped again."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Protocol

from msgspec import Struct

from domain_workers.text.tokens import loosely
from io_bounded.strings import Groups, Strings
from partitions.manifests.reader import folder_of


class _System(Protocol):
    @property
    def extensions(self) -> str: ...
    @property
    def package_stem(self) -> str | None: ...


class Stems:
    """What the files of each module system are called as modules."""

    def __init__(self, systems: Iterable[_System]) -> None:
        self.of_packages = {e: system.package_stem for system in systems for e in system.extensions.split()}

    def module_of(self, path: str) -> str:
        extension = extension_of(path)
        module = path[: -len(extension) - 1] if extension else path
        folder, _, stem = module.rpartition("/")
        return folder if folder and stem == self.of_packages.get(extension, "index") else module

    def key_of(self, path: str) -> str:
        """Its module's name, without case and separators. A file that is no module gets what no name is."""
        is_module = path.rpartition(".")[2] in self.of_packages
        return loosely(self.module_of(path).rpartition("/")[2]) if is_module else "/"


class PathIndex(Struct):
    paths: Strings  # sorted
    by_name: Groups
    by_stem: Groups
    by_folder: Groups
    folders: Strings  # those that hold a file themselves
    folders_by_name: Groups

    @classmethod
    def of(cls, paths: Sequence[str], stems: Stems) -> "PathIndex":
        """`paths` are sorted."""
        folders = list(dict.fromkeys(map(folder_of, paths)))
        return cls(
            Strings.of(paths),
            Groups.of(map(name_of, paths)),
            Groups.of(map(stems.key_of, paths)),
            Groups.of(map(folder_of, paths)),
            Strings.of(folders),
            Groups.of(map(name_of, folders)),
        )


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


@lru_cache(maxsize=1 << 14)
def extension_of(path: str) -> str:
    stem, _, extension = path.rpartition("/")[2].rpartition(".")
    return extension if stem.strip(".") else ""
