"""A grammar is one row per programming language: its wheel, its query files and how its names read."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module, resources
from typing import NamedTuple

from tree_sitter import Language, Node, Query

from domain_workers.parsing import imports, names, repairs


class Grammar(NamedTuple):
    entry_point: str  # "module.function" of the official wheel
    query_files: tuple[str, ...]  # a language that extends another adds to that one's query
    read_import: Callable[[Node], Iterable[imports.Imported]]
    read_name: Callable[[Node], str] = names.text_of
    repair: Callable[[bytes], bytes] = repairs.unchanged


_TYPESCRIPT = ("ecmascript", "typescript")
GRAMMARS = {
    "python": Grammar(
        "tree_sitter_python.language", ("python",), imports.python, repair=repairs.spare_python_scanner
    ),
    "java": Grammar("tree_sitter_java.language", ("java",), imports.java, repair=repairs.cap_angle_brackets),
    "go": Grammar("tree_sitter_go.language", ("go",), imports.quoted),
    "rust": Grammar("tree_sitter_rust.language", ("rust",), imports.rust, names.type_name),
    "c": Grammar(
        "tree_sitter_c.language", ("c",), imports.quoted, names.declared, repairs.drop_marker_macros
    ),
    "cpp": Grammar(
        "tree_sitter_cpp.language", ("c", "cpp"), imports.quoted, names.declared, repairs.drop_marker_macros
    ),
    "javascript": Grammar(
        "tree_sitter_javascript.language", ("ecmascript", "javascript", "jsx"), imports.script, names.bound
    ),
    "typescript": Grammar(
        "tree_sitter_typescript.language_typescript", _TYPESCRIPT, imports.script, names.bound
    ),
    "tsx": Grammar("tree_sitter_typescript.language_tsx", (*_TYPESCRIPT, "jsx"), imports.script, names.bound),
}


@cache
def load(language: str) -> tuple[Language, Query]:
    grammar = GRAMMARS[language]
    module, function = grammar.entry_point.split(".")
    syntax = Language(getattr(import_module(module), function)())
    folder = resources.files("domain_workers.parsing") / "queries"
    source = "\n".join((folder / f"{name}.scm").read_text("utf-8") for name in grammar.query_files)
    return syntax, Query(syntax, source)
