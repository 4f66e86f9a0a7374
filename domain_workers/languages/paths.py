"""The paths of a snapshot, for resolving partial paths, dotted modules and imports to files.

A *module* is a file's path without its extension, or its folder's path if the file stands for the folder.
"""

import posixpath
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple, TypeVar, cast

from domain_workers.languages.outline import Import
from domain_workers.languages.path_index import PathIndex, Stems, extension_of, name_of
from domain_workers.text.tokens import loosely
from io_bounded.strings import Groups, Strings
from partitions.manifests.reader import folder_of
from partitions.manifests.workspace import Workspace

_T = TypeVar("_T")

_REMEMBERED = 1 << 14  # look-ups of one kind: far more than one query makes


class ModuleSystem(NamedTuple):
    """How the files of a language, or of a family of languages, find each other."""

    extensions: str  # separated by spaces
    resolve: Callable[["PathTable", str, str, tuple[str, ...]], list[str]]  # folder, module, names
    package_stem: str | None = "index"  # of the file that stands for its folder
    package_marker: str = ""  # a folder with this file is part of its modules' names
    imports_folders: bool = False
    serves_scripts: bool = False  # it resolves the imports of files without an extension too
    resolves_by_file: bool = False  # `resolve` is given the importer in place of its folder
    barrel_stems: tuple[str, ...] = ()  # of the files that commonly hand on what others define

    def own(self, paths: Iterable[str]) -> list[str]:
        extensions = self.extensions.split()
        return [path for path in paths if extension_of(path) in extensions]


_BY_PATH = ModuleSystem("", lambda table, folder, module, _: nearest(folder, table.ending_like(module)))


class PathTable:
    def __init__(self, index: PathIndex, systems: Sequence[ModuleSystem], workspace: Workspace) -> None:
        self.workspace, self.paths = workspace, index.paths
        self._systems = {extension: system for system in systems for extension in system.extensions.split()}
        self._for_scripts = next((system for system in systems if system.serves_scripts), _BY_PATH)
        self._markers = {system.package_marker for system in systems} - {""}
        self._groups: dict[str, dict[str, list[str]]] = {}
        self._derived: dict[object, object] = {}
        self._resolved = cache(self._resolve)
        self._imported = lru_cache(_REMEMBERED)(self._resolve_all)
        self._modules = lru_cache(_REMEMBERED)(self._modules_named)
        stems = Stems(systems)
        self.module_of = cache(stems.module_of)
        self.number_of = lru_cache(_REMEMBERED)(index.paths.number_of)
        self._named = _finder(index.paths, index.by_name, name_of)
        self._with_stem = _finder(index.paths, index.by_stem, lambda path: loosely(self.stem_of(path)))
        self.files_in = _finder(index.paths, index.by_folder, folder_of)
        self.folders_named = _finder(index.folders, index.folders_by_name, name_of)

    def derived(self, build: Callable[..., _T], *arguments: str) -> _T:
        """`build(table, *arguments)`, such as a resolver's own index, worked out on first use."""
        if (key := (build, arguments)) not in self._derived:
            self._derived[key] = build(self, *arguments)
        return cast(_T, self._derived[key])

    def stem_of(self, path: str) -> str:
        return self.module_of(path).rpartition("/")[2]

    def system_of(self, path: str) -> ModuleSystem:
        return self._systems.get(extension_of(path), _BY_PATH)

    def _modules_named(self, stem: str) -> list[tuple[str, str]]:
        """Each module of this loose name, with a leading slash, and its file."""
        found = sorted(self._with_stem(stem), key=name_of) if "/" not in stem else []
        return [(f"/{self.module_of(path)}", path) for path in found]

    def has(self, path: str) -> bool:
        return self.number_of(path) is not None

    def files_under(self, folder: str) -> list[str]:
        if not folder:
            return list(self.paths)
        # "0" is the character after "/".
        return self.paths.between(
            bisect_left(self.paths, f"{folder}/"), bisect_left(self.paths, f"{folder}0")
        )

    def ending_like(self, printed: str) -> list[str]:
        """The files that share the longest ending with a path from elsewhere, if it is long enough."""
        parts = [part for part in printed.split("/") if part not in ("", ".", "..")]
        if len(parts) < 2:
            return self._named(parts[0]) if parts else []
        ending = parts.pop()
        paths, groups = [], self._grouped(ending, self._named(ending))
        while parts and parts[-1] in groups:
            folder = parts.pop()
            paths, ending = groups[folder], f"{folder}/{ending}"
            groups = self._grouped(ending, paths)
        return groups.get("", paths)

    def _grouped(self, ending: str, paths: list[str]) -> dict[str, list[str]]:
        """The files with an ending, by the folder before it. Kept, since thousands may share one name."""
        if paths and ending not in self._groups:
            groups = self._groups[ending] = {}
            for path in paths:
                groups.setdefault(path[: -len(ending)].rstrip("/").rpartition("/")[2], []).append(path)
        return self._groups.get(ending, {})

    def modules_ending(self, parts: Sequence[str]) -> list[str]:
        ending = "/" + "/".join(parts)
        return [path for module, path in self._modules(loosely(parts[-1])) if module.endswith(ending)]

    def modules_at(self, place: str) -> list[str]:
        place = "/" + posixpath.normpath(place)
        place = "/index" if place == "/." else place.removesuffix("/index") or place
        namesakes = self._modules(loosely(place.rpartition("/")[2]))
        return [path for module, path in namesakes if module == place]

    def imported_as(self, path: str, name: str) -> bool:
        """Whether a file is known by this ending of its path: what precedes it is no package."""
        root = path.removesuffix(name).rstrip("/")
        is_package = root and any(self.has(f"{root}/{marker}") for marker in self._markers)
        return f"/{path}".endswith(f"/{name}") and not is_package

    def has_stem(self, stem: str) -> bool:
        return bool(self._modules(loosely(stem)))

    def with_stem(self, stem: str) -> list[str]:
        """The modules of this name, whatever its case and separators."""
        return [path for _, path in self._modules(loosely(stem))]

    def imported(self, importer: str, statements: Iterable[Import]) -> list[str]:
        """The files of this repository that a file's import statements bring in."""
        return list(self._imported(importer, tuple(statements)))

    def _resolve_all(self, importer: str, statements: tuple[Import, ...]) -> list[str]:
        folder, extension = importer.rpartition("/")[0], extension_of(importer)
        folder = importer if self.system_of(importer).resolves_by_file else folder
        found = (self._resolved(folder, s.extension or extension, s.module, s.names) for s in statements)
        return list(dict.fromkeys(path for paths in found for path in paths if path != importer))

    def _resolve(self, folder: str, extension: str, module: str, names: tuple[str, ...]) -> list[str]:
        system = self._systems.get(extension, _BY_PATH) if extension else self._for_scripts
        return system.resolve(self, folder, module, names)


def _finder(strings: Strings, groups: Groups, key_of: Callable[[str], str]) -> Callable[[str], list[str]]:
    """From a key to the strings that have it, in order."""

    @lru_cache(_REMEMBERED)
    def find(key: str) -> list[str]:
        return [found for found in map(strings.__getitem__, groups.candidates(key)) if key_of(found) == key]

    return find


def without_extension(path: str) -> str:
    return path.rpartition(".")[0] if extension_of(path) else path


def joined(folder: str, relative: str) -> str:
    path = posixpath.normpath(posixpath.join(folder, relative))
    return "" if path == "." else path


def ancestors(folder: str) -> Iterator[str]:
    """From the folder itself to the root."""
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""


def nearest(folder: str, paths: list[str]) -> list[str]:
    if len(paths) < 2:
        return paths
    parts = folder.split("/")
    return [min(paths, key=lambda path: (-common_length(parts, path.split("/")), len(path), path))]


def common_length(first: Iterable[str], second: Iterable[str]) -> int:
    length = 0
    for one, other in zip(first, second, strict=False):
        if one != other:
            break
        length += 1
    return length
