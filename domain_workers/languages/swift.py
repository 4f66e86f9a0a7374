"""Swift, whose imports name whole modules. A function is named without its argument labels."""

import posixpath
from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from domain_workers.languages.language import Language
from domain_workers.languages.outline import Import, Outline
from domain_workers.languages.paths import ModuleSystem, PathTable, nearest
from domain_workers.languages.syntax.grammar import Grammar, queries
from domain_workers.languages.syntax.names import Imported, text_of
from domain_workers.languages.syntax.types import MAX_OPEN_IMPORTS, foreign_types
from io_bounded.git.command import DiffDriver
from partitions.manifests.swiftpm import SWIFTPM

_MAX_MODULE_FILES = 30  # so that one import of a huge module does not flood the graph
_SYSTEM = ("Foundation", "UIKit", "AppKit", "SwiftUI", "XCTest")  # in nearly every file


def _repair(content: bytes) -> bytes:
    """The grammar fails on the empty tuple as an argument, as in `.success(())`."""
    return content.replace(b"(())", b"(0)")


def _read_name(node: Node) -> str:
    if node.type == "user_type":  # what an extension extends: `Outer.Inner<T>`
        return ".".join(text_of(part) for part in node.children if part.type == "type_identifier")
    for word in node.children if node.type.endswith("_declaration") else ():
        if word.type in ("init", "deinit", "subscript"):
            return word.type
        if word.type in ("func", "macro") and (name := word.next_sibling):
            # The dots of an operator such as `..<` would read as a class's.
            return text_of(name).strip("`").replace(".", "·")
    return "" if node.type.endswith("_declaration") else text_of(node).strip("`")


def _read_import(path: Node) -> Iterator[Imported]:
    module, *inside = text_of(path).split(".")
    yield module, tuple(inside[-1:])


class _ModuleGrammar(Grammar):
    """An import carries the types that the file uses. Its own module needs none, and is imported as `.`."""

    def read(self, captures: dict[str, list[Node]], content: bytes) -> Outline:
        outline = super().read(captures, content)
        types = foreign_types(captures, content, outline)
        imports = [Import(".", types, 1)] if types else []
        for statement in outline.imports:
            is_open = (
                not statement.names and statement.module not in _SYSTEM and len(imports) < MAX_OPEN_IMPORTS
            )
            imports.append(replace(statement, names=types) if is_open else statement)
        return replace(outline, imports=imports)


def _resolve(table: PathTable, folder: str, module: str, names: tuple[str, ...]) -> list[str]:
    """The files of a module that are named after the types or, where none is, all of a small module."""
    if module == ".":
        # Without a manifest, the top folder is the best guess.
        places = [target.folder for target in table.workspace.around(folder, "swiftpm")[:1]]
        places = places or [folder.partition("/")[0]]
    else:
        # Xcode starts a target in a folder beside the project of its name.
        places = [target.folder for target in table.workspace.named("swiftpm", module)] or [
            project.removesuffix(".xcodeproj") for project in table.folders_named(f"{module}.xcodeproj")
        ]
    for place in nearest(folder, places):
        start = posixpath.join(place, "")
        namesakes = (
            [path for path in table.ending_like(f"{name}.swift") if path.startswith(start)] for name in names
        )
        if (found := [path for paths in namesakes for path in nearest(folder, paths)]) or module == ".":
            return found
        if len(files := _MODULES.own(table.files_under(place))) <= _MAX_MODULE_FILES:
            return files
    return []


_MODULES = ModuleSystem("swift", _resolve, package_stem=None)
SWIFT = Language(
    "swift",
    "swift",
    _ModuleGrammar(
        "tree_sitter_swift.language",
        queries("swift"),
        _read_import,
        _read_name,
        _repair,
        opens_long_functions=True,
    ),
    interpreters="swift",
    modules=_MODULES,
    constructors="init",
    keywords="associatedtype fileprivate inout rethrows typealias",
    test_names=r"(.*[A-Za-z0-9])(?:Tests?|Spec)\.swift",
    manifests=SWIFTPM,
    diff_driver=DiffDriver(
        "swift",
        "swift",
        (
            r"^[ \t]*((@[A-Za-z]+ |[a-z]+ )*(func |(init|subscript)[?!]?[(<]|deinit ).*)",
            r"^[ \t]*((@[A-Za-z]+ |[a-z]+ )*var [A-Za-z0-9_]+: [^=]*\{)",
            r"^[ \t]*((@[A-Za-z]+ |[a-z]+ )*(class|struct|enum|actor|protocol|extension) [A-Z_].*)",
        ),
    ),
    implies_self=True,
)
