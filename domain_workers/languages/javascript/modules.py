"""How scripts find each other: by relative paths, `tsconfig` paths, and the names of workspace packages."""

import posixpath
from collections.abc import Iterable, Iterator

from domain_workers.languages.path_index import extension_of
from domain_workers.languages.paths import ModuleSystem, PathTable, ancestors, joined, nearest
from partitions.manifests.workspace import Package

_EXTENSIONS = "ts tsx js jsx mjs cjs mts cts vue svelte"
_ENDINGS = (*(f".{extension}" for extension in _EXTENSIONS.split()), ".d.ts", ".json")
# Folders that a build writes. Below one of them, any of these may name a format.
_BUILT_TEXT = "dist build out lib es esm cjs es5 es6 umd commonjs module types typings"
_BUILT = frozenset(_BUILT_TEXT.split())
_SOURCES = ("src", "source")
_ROOT_ALIASES = ("@/", "~/", "~~/", "@@/")  # which bundlers are commonly told, in code


def _resolve(table: PathTable, folder: str, module: str, names: tuple[str, ...]) -> list[str]:
    module = module.rpartition("!")[2].partition("?")[0]  # without a bundler's loaders and options
    if module.startswith("."):
        found = _relative(table, joined(folder, module))
    else:
        found = table.derived(_bare, table.derived(_scope, folder), module) or _guessed(table, folder, module)
    return [found] if found else []


def _first(paths: Iterable[str]) -> str:
    return next(filter(None, paths), "")


def _file_at(table: PathTable, place: str) -> str:
    """TypeScript imports `a.ts` as `a.js`."""
    if table.has(place) and extension_of(place):
        return place
    stem = place.rpartition(".")[0].removesuffix(".d") if place.endswith(_ENDINGS[:-1]) else place
    stems = (stem, place, posixpath.join(place, "index"))
    return next((path for stem in stems for ending in _ENDINGS if table.has(path := stem + ending)), "")


def _relative(table: PathTable, place: str) -> str:
    if found := _file_at(table, place):
        return found
    for package in table.workspace.around(place, "npm")[:1]:
        return _entry(table, package) if package.folder == place else _source_of(table, package, place)
    return ""


def _source_of(table: PathTable, package: Package, place: str) -> str:
    """`src/a.ts` for `dist/esm/a.js`, which is seldom committed and never the place to mend."""
    parts = place[len(package.folder) :].lstrip("/").split("/")
    while len(parts) > 1 and parts[0] in _BUILT:
        parts = parts[1:]
        places = (posixpath.join(package.folder, source, *parts) for source in _SOURCES)
        if found := _first(_file_at(table, source) for source in places):
            return found
    return _file_at(table, place) or _file_at(table, posixpath.join(package.folder, *parts))


def _entry(table: PathTable, package: Package) -> str:
    usual = (posixpath.join(package.folder, name) for name in ("src/index", "index", "src/main", "lib/index"))
    return _first(_source_of(table, package, place) for place in (*package.entries, *usual))


def _matches(roots: Iterable[tuple[str, str]], module: str) -> Iterator[str]:
    """The places that patterns give a specifier, the most specific pattern first."""
    for pattern, place in sorted(roots, key=lambda root: ("*" in root[0], -root[0].find("*"))):
        start, star, end = pattern.partition("*")
        if module == pattern:
            yield place
        elif star and module.startswith(start) and module[len(start) :].endswith(end):
            yield place.replace("*", module[len(start) : len(module) - len(end)])


def _scope(table: PathTable, folder: str) -> str:
    """The innermost folder with a manifest. Below it, a bare specifier has one meaning."""
    around = table.workspace.around(folder, "npm") + table.workspace.around(folder, "tsconfig")
    return max((package.folder for package in around), key=len, default="")


def _bare(table: PathTable, folder: str, module: str) -> str:
    workspace = table.workspace
    own = workspace.around(folder, "npm")
    for config in workspace.around(folder, "tsconfig"):
        if found := _first(_file_at(table, place) for place in _matches(config.roots, module)):
            return found
    if module.startswith("#"):
        return _first(_source_of(table, one, place) for one in own for place in _matches(one.roots, module))
    parts = module.split("/")
    size = 2 if module.startswith("@") else 1
    name, subpath = "/".join(parts[:size]), "/".join(parts[size:])
    name = next((real for one in own for alias, real in one.aliases if alias == name), name)
    # A fixture may borrow the name of an outside package, so only its like can import it.
    is_sample = any(one.purpose for one in own)
    packages = {
        one.folder: one for one in workspace.named("npm", name) if name and (is_sample or not one.purpose)
    }
    if not packages:
        return ""
    package = packages[nearest(folder, list(packages))[0]]
    if not subpath:
        return _entry(table, package)
    plain = (posixpath.join(package.folder, source, subpath) for source in ("", *_SOURCES))
    places = (*_matches(package.roots, f"{name}/{subpath}"), *plain)
    return _first(_source_of(table, package, place) for place in places)


def _guessed(table: PathTable, folder: str, module: str) -> str:
    """By the aliases and roots that a bundler's settings usually have. Those are code, and are not read."""
    first, _, rest = module.partition("/")
    if first == "$lib":  # SvelteKit
        return _first(_file_at(table, joined(above, f"src/lib/{rest}")) for above in ancestors(folder))
    if not (first and rest):
        return ""
    if module.startswith(_ROOT_ALIASES):
        places = (
            posixpath.join(above, source, rest) for above in ancestors(folder) for source in ("src", "")
        )
        if found := _first(_file_at(table, place) for place in places):
            return found
        is_distinct = "/" in rest and first == "~"
        return (
            _first(nearest(folder, MODULES.own(table.modules_ending(rest.split("/"))))) if is_distinct else ""
        )
    own = table.workspace.around(folder, "npm")
    if any(first in package.dependencies for package in own):
        return ""
    # As a root, only a folder of sources that holds the importer itself.
    roots = (above for above in ancestors(folder) if above.rpartition("/")[2] in ("src", "app"))
    return _first(_file_at(table, f"{root}/{module}") for root in roots) if own else ""


MODULES = ModuleSystem(
    _EXTENSIONS, _resolve, barrel_stems=("index", "main", "mod", "exports", "public-api", "public_api")
)
