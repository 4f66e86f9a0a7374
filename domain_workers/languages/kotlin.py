"""Kotlin."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from domain_workers.languages.jvm_packages import KOTLIN_MODULES, PackageGrammar
from domain_workers.languages.language import Language
from domain_workers.languages.syntax.grammar import queries
from domain_workers.languages.syntax.names import Imported, text_of
from io_bounded.git.command import DiffDriver

# What the grammar fails on, and what it reads in its place. Compiled on first use, by `re`'s own cache.
_REPAIRS = (
    # At the start of a line it takes these names for accessors, operators and modifiers.
    (rb"(\n[ \t]*+)((?:[gs]et|open|data|value|actual|inner)(?= ?[-+=.\[?!])|(?:in|as|is)[\d_])", rb"\1_\2"),
    (rb"(\n[ \t]*+)((?:open|expect|get(?!\(\))|set(?!\([^(),\n]*+\)\s*+[={]))\()", rb"\1this.\2"),
    (rb"(\n[ \t]*+)(?:@\w++ )++(?=[gs]et\()", rb"\1"),
    # It misses a primary constructor on a line below its annotation.
    (rb"\n[ \t]*+@\w++(?:\([^()\n]*+\))?(?=\n[ \t]*+(?:[a-z]++ )?constructor\()", b"\n"),
    # Syntax that is newer than the grammar: context parameters, guards in `when`, and `$$"…"`.
    (rb"(\n[ \t]*+)context\([^()\n]*+\)(?=\s++(?:[a-z]++ ){0,4}?(?:fun|val|var|class) )", rb"\1"),
    (rb"(\n[ \t]*+(?:!?is [\w.]++|else)) if (?:[^\n{}-]|-(?!>))++(?=->)", rb"\1 "),
    (rb"(?<=[ (])\$\$++(?=\")", b""),
)
_ONE_LINE_BODY = rb"\b(?:class|interface|object) (?:[^\n{]*+)(?:\{ [^\n]*+)?"


def _repair(content: bytes) -> bytes:
    for pattern, replacement in _REPAIRS:
        content = re.sub(pattern, replacement, content)
    # In an annotation the scanner waits for a line end, and for ever if the file has none.
    return re.sub(_ONE_LINE_BODY, _end_members, content) + b"\n"


def _end_members(line: re.Match[bytes]) -> bytes:
    """The grammar wants a line end or a semicolon after a class's last member."""
    return re.sub(rb"(?<![{;]) \}", b";}", line[0])


def _read_name(node: Node) -> str:
    """A name in backticks may be a sentence, and a dot in it would read as a class's."""
    return text_of(node).strip("`").replace(".", " ")


def _read_import(statement: Node) -> Iterator[Imported]:
    parts = {child.type: child for child in reversed(statement.children)}
    if path := parts.get("qualified_identifier") or parts.get("identifier"):
        yield text_of(path).replace("`", ""), ("*",) if "*" in parts else ()


KOTLIN = Language(
    "kotlin",
    "kt kts",
    PackageGrammar(
        "tree_sitter_kotlin.language",
        queries("kotlin"),
        _read_import,
        _read_name,
        _repair,
        opens_long_functions=True,
    ),
    modules=KOTLIN_MODULES,
    interpreters="kotlin kscript",
    constructors="constructor init",
    keywords="crossinline lateinit noinline",
    test_names=r"(.*[a-z0-9])Tests?\.kt",
    diff_driver=DiffDriver(
        "kotlin",
        "kt",
        (r"^[ \t]*((@[A-Za-z]+ |[a-z]+ )*(fun |class |interface |object [A-Z]|init \{|constructor\().*)",),
    ),
    implies_self=True,
)
