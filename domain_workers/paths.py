"""The paths of a snapshot, for resolving partial paths, dotted modules and imports to files."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import cache, cached_property, lru_cache

from domain_workers.analysis import loosely
from domain_workers.parsing.outline import Import

_SCRIPTS = frozenset({"js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte"})
_PYTHON = frozenset({"py", "pyi", "pyx"})
_MODULE_EXTENSIONS = _SCRIPTS | _PYTHON | {"java", "rs", "go"}
# The stem of the file that stands for its folder, by extension. For scripts and docs it is "index".
_PACKAGE_STEMS = dict.fromkeys(_PYTHON, "__init__") | {"rs": "mod", "java": None, "go": None}
_MAX_PACKAGE_FILES = 30
_REMEMBERED_IMPORTERS = 4096


@lru_cache(maxsize=1 << 14)
def extension_of(path: str) -> str:
    stem, _, extension = path.rpartition("/")[2].rpartition(".")
    return extension if stem.strip(".") else ""


def _without_extension(path: str) -> str:
    return path.rpartition(".")[0] if extension_of(path) else path


@lru_cache(maxsize=1 << 14)
def module_of(path: str) -> str:
    """The path without its extension, or the folder's path for a file that stands for its folder."""
    module = _without_extension(path)
    folder, _, stem = module.rpartition("/")
    return folder if folder and stem == _PACKAGE_STEMS.get(extension_of(path), "index") else module


@lru_cache(maxsize=1 << 14)
def stem_of(path: str) -> str:
    return module_of(path).rpartition("/")[2]


def _common_length(first: Iterable[str], second: Iterable[str]) -> int:
    length = 0
    for one, other in zip(first, second, strict=False):
        if one != other:
            break
        length += 1
    return length


class PathTable:
    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._resolved = cache(self._resolve)
        self._imported = lru_cache(_REMEMBERED_IMPORTERS)(self._resolve_all)
        self._absolute_module = cache(self._absolute_python_module)
        for path in sorted(paths):
            self._by_name[path.rpartition("/")[2]].append(path)
        self._python_packages = {path.rpartition("/")[0] for path in self._by_name.get("__init__.py", ())}

    @cached_property
    def _modules(self) -> dict[str, list[tuple[str, str]]]:
        """By stem: each module, with a leading slash, and its file."""
        modules = defaultdict(list)
        for name, paths in sorted(self._by_name.items()):
            stem, _, extension = name.rpartition(".")
            if extension in _MODULE_EXTENSIONS:
                is_package = stem == _PACKAGE_STEMS.get(extension, "index")
                for path in paths:
                    module = module_of(path) if is_package else path[: -len(extension) - 1]
                    modules[loosely(module.rpartition("/")[2])].append((f"/{module}", path))
        return modules

    @cached_property
    def _go_packages(self) -> dict[str, list[str]]:
        packages = defaultdict(list)
        for name, paths in sorted(self._by_name.items()):
            if name.endswith(".go") and not name.endswith("_test.go"):
                for path in paths:
                    packages[path.rpartition("/")[0]].append(path)
        return packages

    def ending_like(self, printed: str) -> list[str]:
        """The files that share the longest ending with a path from elsewhere, if it is long enough."""
        parts = [part for part in printed.split("/") if part not in ("", ".", "..")][::-1]
        matches: dict[tuple[int, bool], list[str]] = defaultdict(list)
        for path in self._by_name.get(parts[0], ()) if parts else ():
            own = path.split("/")[::-1]
            shared = _common_length(own, parts)
            if shared > 1 or shared in (len(own), len(parts)):
                matches[shared, shared == len(own) and len(parts) > 1].append(path)
        return matches[max(matches)] if matches else []

    def modules_ending(self, parts: Sequence[str]) -> list[str]:
        ending = "/" + "/".join(parts)
        return [path for module, path in self._modules.get(loosely(parts[-1]), ()) if module.endswith(ending)]

    def imported_as(self, path: str, name: str) -> bool:
        """Whether Python knows a file by this ending of its path: what precedes it is no package."""
        root = path.removesuffix(name).rstrip("/")
        return f"/{path}".endswith(f"/{name}") and not (root and root in self._python_packages)

    def with_stem(self, stem: str) -> list[str]:
        """The modules of this name, whatever its case and separators."""
        return [path for _, path in self._modules.get(loosely(stem), ())]

    def imported(self, importer: str, statements: Iterable[Import]) -> list[str]:
        """The files of this repository that a file's import statements bring in."""
        return list(self._imported(importer, tuple(statements)))

    def _resolve_all(self, importer: str, statements: tuple[Import, ...]) -> list[str]:
        folder, extension = importer.rpartition("/")[0], extension_of(importer)
        found = (self._resolved(folder, extension, s.module, s.names) for s in statements)
        return list(dict.fromkeys(path for paths in found for path in paths))

    def _resolve(self, folder: str, extension: str, module: str, names: tuple[str, ...]) -> list[str]:
        if extension == "go":
            parts = module.split("/")
            endings = ("/".join(parts[start:]) for start in range(len(parts) if "." in parts[0] else 0))
            files = next(filter(None, map(self._go_packages.get, endings)), [])
            return files[:_MAX_PACKAGE_FILES]
        if extension in _SCRIPTS:
            target = _without_extension(module) if extension_of(module) in _SCRIPTS else module
            if module.startswith("."):
                return _written_in(_SCRIPTS, self._module_at(posixpath.join(folder, target)))
            parts = target.lstrip("@~/").split("/")
            aliased = self.modules_ending(parts) if len(parts) > 1 else []
            return _nearest(folder, _written_in(_SCRIPTS, aliased))
        if extension in ("java", "rs"):
            parts = [
                part for part in re.split(r"\.|::", module) if part not in ("crate", "self", "super", "")
            ]
            found = (self._longest_module(folder, extension, [*parts, name]) for name in names or ("",))
            return list(dict.fromkeys(path for paths in found for path in paths))
        if extension in _PYTHON or not extension:
            targets = [module, *(f"{module.removesuffix('.')}.{name}" for name in names if name != "*")]
            return [path for target in targets for path in self._python_module(folder, target)]
        return _nearest(folder, self.ending_like(module))

    def _module_at(self, place: str) -> list[str]:
        place = "/" + posixpath.normpath(place)
        place = "/index" if place == "/." else place.removesuffix("/index") or place
        namesakes = self._modules.get(loosely(place.rpartition("/")[2]), ())
        return [path for module, path in namesakes if module == place]

    def _longest_module(self, folder: str, extension: str, parts: list[str]) -> list[str]:
        """The last part or two of a Java or Rust import may be an item inside the file."""
        shortest = 2 if len(parts) > 3 else 1
        for size in range(len(parts), max(len(parts) - 3, shortest - 1), -1):
            if found := _written_in({extension}, self.modules_ending(parts[:size])):
                return _nearest(folder, found)
        return []

    def _python_module(self, folder: str, module: str) -> list[str]:
        name = module.lstrip(".").replace(".", "/")
        if dots := len(module) - len(module.lstrip(".")):
            return _written_in(_PYTHON, self._module_at(posixpath.join(folder, *[".."] * (dots - 1), name)))
        return _nearest(folder, self._absolute_module(name))

    def _absolute_python_module(self, name: str) -> list[str]:
        """`import json` does not mean `package/json.py`: an absolute import starts outside every package."""
        found = _written_in(_PYTHON, self.modules_ending(name.split("/")))
        return [path for path in found if self.imported_as(module_of(path), name)]


def _written_in(extensions: Container[str], paths: list[str]) -> list[str]:
    return [path for path in paths if extension_of(path) in extensions]


def _nearest(folder: str, paths: list[str]) -> list[str]:
    if len(paths) < 2:
        return paths
    parts = folder.split("/")
    return [min(paths, key=lambda path: (-_common_length(parts, path.split("/")), len(path), path))]
