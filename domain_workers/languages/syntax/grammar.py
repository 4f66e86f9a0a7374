"""A grammar outlines source code: it parses, runs the language's query once, and reads what that captured.

Besides the captures that `entities.py` reads, a query has `@call` for the last name of a callee and
`@import` for a node that the language's import reader understands.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path

from tree_sitter import Language, Node, Query

from domain_workers.languages.outline import Import, Outline
from domain_workers.languages.syntax.captures import captures_in
from domain_workers.languages.syntax.entities import entities_in
from domain_workers.languages.syntax.lines import Lines
from domain_workers.languages.syntax.names import Imported


@dataclass(frozen=True)
class Grammar:
    entry_point: str  # "module.function" of the official wheel
    query_files: tuple[Path, ...]  # a language that extends another adds to that one's query
    read_import: Callable[[Node], Iterable[Imported]]
    read_name: Callable[[Node], str] | None = None  # if a name is not its text
    repair: Callable[[bytes], bytes] = bytes  # edits what the grammar is known to fail on; no line may move
    opens_long_functions: bool = False  # where a function commonly serves as a module or a class

    def __call__(self, content: bytes) -> Outline:
        content = self.repair(content)
        return self.read(self.capture(content), content)

    def capture(self, content: bytes, within: tuple[int, int] | None = None) -> dict[str, list[Node]]:
        return captures_in(content, *_load(self.entry_point, self.query_files), within)

    def read(self, captures: dict[str, list[Node]], content: bytes) -> Outline:
        """A language whose query has captures of its own extends this."""
        lines = Lines(content)
        imports = [
            Import(module, names, lines.at(node.start_byte))
            for node in sorted(captures.get("import", ()), key=lambda node: node.start_byte)
            for module, names in self.read_import(node)
            if module
        ]
        calls = sorted([node.byte_range for node in captures.get("call", ())])

        def text_of(node: Node) -> str:  # `Node.text` calls back into the parser's reader
            return content[node.start_byte : node.end_byte].decode(errors="replace")

        return Outline(
            entities_in(captures, content, lines, self.read_name or text_of, self.opens_long_functions),
            imports,
            [content[start:end].decode("utf-8", "replace") for start, end in calls if start < end],
            lines.at_each([start for start, end in calls if start < end]),
        )


def queries(*names: str) -> tuple[Path, ...]:
    return tuple(Path(__file__).parents[1] / "queries" / f"{name}.scm" for name in names)


@cache
def _load(entry_point: str, query_files: tuple[Path, ...]) -> tuple[Language, Query]:
    """Only when a file needs it: compiling a query takes up to a fifth of a second."""
    module, function = entry_point.split(".")
    syntax = Language(getattr(import_module(module), function)())
    return syntax, Query(syntax, "\n".join(file.read_text("utf-8") for file in query_files))
