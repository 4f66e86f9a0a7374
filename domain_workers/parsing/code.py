"""The outline of source code: parse, run the language's query once, and read what it captured.

Besides the captures that `definitions.py` reads, a query has `@call` for the last name of a callee and
`@import` for a node that the language's import reader understands.
"""

from domain_workers.parsing.definitions import definitions_of
from domain_workers.parsing.grammars import GRAMMARS, load
from domain_workers.parsing.lines import Lines
from domain_workers.parsing.outline import Import, Outline
from domain_workers.parsing.syntax import captures_in


def outline_of_code(content: bytes, language: str) -> Outline:
    grammar = GRAMMARS[language]
    content = grammar.repair(content)
    captures = captures_in(content, *load(language))
    lines = Lines(content)

    statements = sorted(captures.get("import", ()), key=lambda node: node.start_byte)
    imports = [
        Import(module, names, lines.at(node.start_byte))
        for node in statements
        for module, names in grammar.read_import(node)
        if module
    ]
    calls = sorted([node.byte_range for node in captures.get("call", ())])
    return Outline(
        definitions_of(captures, content, lines, grammar.read_name),
        imports,
        [content[start:end].decode("utf-8", "replace") for start, end in calls if start < end],
        lines.at_each([start for start, end in calls if start < end]),
    )
