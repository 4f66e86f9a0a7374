"""Python."""

import posixpath
import re
import sys
from collections.abc import Iterator

from tree_sitter import Node

from domain_workers.languages.language import Language
from domain_workers.languages.paths import ModuleSystem, PathTable, ancestors, nearest
from domain_workers.languages.syntax.grammar import Grammar, queries
from domain_workers.languages.syntax.names import (
    Imported,
    original_name,
    text_of,
)
from io_bounded.git.command import DiffDriver
from partitions.manifests.python import PYTHON_PROJECTS

_SOURCE_FOLDERS = ("src", "lib", "python")
_MAX_INDENT = 300  # columns, safely below the 380 blocks that the scanner survives
_LONG_INDENT = re.compile(rb"\n(?=[ \t\r\f]{37}|[ \t\r\f]*+\\)(?:[ \t\r\f]|\\\r?\n)++")
_COMMENT_RUN = re.compile(rb"\n[ \t]*+#.*+(?:\n\s*+#.*+){99,}+")


def _spare_scanner(content: bytes) -> bytes:
    """From each comment line the scanner reads ahead to the next statement, so long runs are blanked."""
    return _cap_indentation(_COMMENT_RUN.sub(lambda run: b"\n" * run[0].count(b"\n"), content))


def _cap_indentation(content: bytes) -> bytes:
    """The Python scanner overruns its state buffer and kills the process beyond about 380 open blocks."""

    def capped(indent: re.Match[bytes]) -> bytes:
        text = indent[0]
        if text.count(b" ") + 8 * text.count(b"\t") <= _MAX_INDENT:
            return text
        return b"\n" + b"\\\n" * text.count(b"\\") + b" " * _MAX_INDENT

    return _LONG_INDENT.sub(capped, content)


def _read_import(statement: Node) -> Iterator[Imported]:
    names = tuple(original_name(name) for name in statement.children_by_field_name("name"))
    if statement.type == "import_statement":
        yield from ((name, ()) for name in names)
    else:
        module = statement.child_by_field_name("module_name")
        yield text_of(module) if module else "__future__", names or ("*",)


def resolve(table: PathTable, folder: str, module: str, names: tuple[str, ...]) -> list[str]:
    targets = [module, *(f"{module.removesuffix('.')}.{name}" for name in names if name != "*")]
    return [path for target in targets for path in _module(table, folder, target)]


def _module(table: PathTable, folder: str, module: str) -> list[str]:
    name = module.lstrip(".").replace(".", "/")
    if dots := len(module) - len(module.lstrip(".")):
        return _MODULES.own(table.modules_at(posixpath.join(folder, *[".."] * (dots - 1), name)))
    # Most of what is imported from a module is no module itself.
    if not (table.has_stem(name.rpartition("/")[2]) or name in table.derived(_declared_roots)):
        return []
    declared, others = table.derived(_namesakes, name)
    if not others:
        return nearest(folder, declared)
    top = name.partition("/")[0]
    if top in sys.stdlib_module_names:
        return nearest(folder, others.get(folder, declared))
    # A script's folder is on the search path, and so is the folder above a test's package.
    above = [path for root in ancestors(folder) for path in others.get(root, ())]
    if declared or above:
        return nearest(folder, declared + above)
    if any(top in package.dependencies for package in table.workspace.around(folder, "python")):
        return []
    # Another folder's package may be installed, but its loose script is not.
    installed = (
        path
        for root, paths in others.items()
        for path in paths
        if "/" in path[len(root) + 1 :] or root.rpartition("/")[2] in _SOURCE_FOLDERS
    )
    return nearest(folder, list(installed))


def _namesakes(table: PathTable, name: str) -> tuple[list[str], dict[str, list[str]]]:
    """The modules that a manifest gives this name, and by their roots the others that could have it."""
    roots = table.derived(_declared_roots)
    declared = [
        path
        for prefix in filter(None, ancestors(name))
        for place in roots.get(prefix, ())
        for path in _MODULES.own(table.modules_at(f"{place or '.'}/{name[len(prefix) :]}"))
    ]
    others: dict[str, list[str]] = {}
    # `import json` does not mean `package/json.py`: an absolute import starts outside every package.
    for path in _MODULES.own(table.modules_ending(name.split("/"))):
        if table.imported_as(module := table.module_of(path), name):
            root = module.removesuffix(name).rstrip("/")
            (declared if root in roots.get("", ()) else others.setdefault(root, [])).append(path)
    return declared, others


def _declared_roots(table: PathTable) -> dict[str, set[str]]:
    """By the package that they hold, or by "" if imports start from them. A fixture's do not count."""
    roots: dict[str, set[str]] = {}
    for package in table.workspace.packages:
        for prefix, place in package.roots if package.ecosystem == "python" and not package.purpose else ():
            roots.setdefault(prefix.replace(".", "/"), set()).add(place)
    return roots


_MODULES = ModuleSystem("py pyi pyx", resolve, "__init__", package_marker="__init__.py", serves_scripts=True)
PYTHON = Language(
    "python",
    "py pyi pyw",
    Grammar("tree_sitter_python.language", queries("python"), _read_import, repair=_spare_scanner),
    interpreters="python pythonw platform-python pypy jython ipython micropython uv pipx",
    unparsed_extensions="pyx pxd",
    modules=_MODULES,
    constructors="__init__",
    keywords="False None True and as assert async await break class cls continue def del elif else except "
    "finally for from if import in is lambda not or pass raise return self try while with yield",
    test_names=r"test_(.+)\.py|(.+)_(?:unit)?test\.py|conftest\.py|tests\.py",
    ships_test_packages=True,
    manifests=PYTHON_PROJECTS,
    diff_driver=DiffDriver("python", "py pyx"),
)
