"""Whether a call is known to reach the definition that the graph found for its name, or only may.

The graph links by name, which is enough to rank by. Before a call is stated, its receiver is read in the
source: the caller's own class, a variable's declared type, or an import must lead to the definition.
"""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from coordinator.retrieval.code_graph import CodeGraph, used_name
from coordinator.retrieval.imports import import_name
from domain_workers.graph import links
from domain_workers.graph.edges import Node
from domain_workers.graph.links import Edge
from domain_workers.languages import language_of
from domain_workers.languages.outline import last_name
from domain_workers.languages.path_index import extension_of
from domain_workers.protocol import EntityId
from domain_workers.text.tokens import find_word, key_of, loosely, parts_of

OWN_OBJECT = {"self", "this", "cls", "Self", "super", "super()", "static", "parent", "base"}
_MAX_SITES = 8  # lines of one caller
_MAX_LINE = 300  # characters on either side of a name; a longer line is data
_MAX_DECLARATIONS = 40  # lines that mention a variable
_MAX_ANCESTORS = 4  # levels of base classes
_RECEIVER = re.compile(r"(?<!\w)(super\(\)|\w*+)[?!]?(?:(?<!\.)\.|->|::)$")
# How the languages declare a variable. A pattern for each name would cost more to compile than to run.
_DECLARATIONS = (
    # `Cart cart`
    r"\b(?P<type>[A-Z]\w*+)(?:<[^=;()]*>)?[?*&\s]++\$?(?=(?P<name>\w++)\s*+[=;,):])",
    # `cart: Cart`, and Go's `cart *Cart`
    r"\b(?P<name>\w++)\??:?\s++(?=(?:[&*]|mut )*+(?:\w++(?:\.|::))*+(?P<type>[A-Z]\w*+))",
    # `cart = Cart()`
    r"\b(?P<name>\w++)\s*+:?=\s*+(?:new |&)?(?:[a-z_]\w*+\.)*+(?P<type>[A-Z]\w*+)(?:[({<]|(?:::|\.)new\b)",
)
_MACRO_CALL = r"!\s*+[(\[{]"


def receiver_before(text: str) -> str | None:
    """Return the receiver before a name: "" for an expression, and None if there is none."""
    found = _RECEIVER.search(text) if text.endswith((".", ">", ":")) else None
    return found[1] if found else None


def declared_types(variable: str, lines: list[str]) -> set[str]:
    """Return the types with which a file declares variables of this name."""
    mentions = [line[:_MAX_LINE] for line in lines if variable in line] if variable else []
    text = "\n".join(mentions[:_MAX_DECLARATIONS])
    declarations = (found for pattern in _DECLARATIONS for found in re.finditer(pattern, text))
    return {found["type"] for found in declarations if found["name"] == variable}


class _Site(NamedTuple):
    receiver: str | None  # empty if it is an expression, and None if there is none
    is_macro: bool


class Receivers(NamedTuple):
    code: CodeGraph
    lines: Callable[[str], list[str]]  # of a file

    def is_guess(self, edge: Edge) -> bool:
        """Tell whether an edge is a call that nothing but the callee's name supports."""
        if edge.link == links.CALLS:
            return not self.settles(edge.source, edge.target)
        return edge.link == links.CALLED_BY and not self.settles(edge.target, edge.source)

    def settles(self, caller_id: EntityId, callee_id: EntityId) -> bool:
        """Tell whether some call in the caller is known to mean the callee."""
        caller, callee = self.code.nodes([caller_id, callee_id])
        names = dict.fromkeys([used_name(callee), last_name(callee.entity.name)])
        return any(
            self._reaches(site, caller, callee) for name in names for site in self._sites(caller, name)
        )

    def _sites(self, caller: Node, name: str) -> Iterable[_Site]:
        path, number = caller.id
        source = self.lines(path)
        for line in self.code.file(path).call_lines(number, key_of(name))[:_MAX_SITES]:
            text = "".join(source[line - 1 : line])
            if (start := find_word(text, name)) >= 0:
                is_macro = bool(re.match(_MACRO_CALL, text[start + len(name) :]))
                yield _Site(receiver_before(text[:start][-_MAX_LINE:]), is_macro)

    def _reaches(self, site: _Site, caller: Node, callee: Node) -> bool:
        path, target = caller.id.path, callee.id.path
        if site.is_macro != self._is_macro(callee):
            return False
        is_imported = target == path or target in self.code.imports[path]
        is_distinctive = len(parts_of(last_name(callee.entity.name))) > 1
        is_constructor = used_name(callee) != last_name(callee.entity.name)
        owner = _owner(callee) if callee.entity.kind == "method" and not is_constructor else ""
        if not owner:
            if site.receiver is None:
                return is_imported or is_distinctive or self._shares_package(path, target)
            module = import_name(target, self.code.table)
            return loosely(site.receiver) == loosely(module) or (is_imported and is_distinctive)
        if site.receiver is None and not language_of(path).implies_self:
            return False
        if site.receiver is None or site.receiver in OWN_OBJECT:
            return owner in self._with_bases({_owner(caller)})
        if site.receiver == owner:
            return True
        if types := declared_types(site.receiver, self.lines(path)):
            return owner in self._with_bases(types)
        return is_imported and is_distinctive

    def _is_macro(self, node: Node) -> bool:
        path, entity = node.id.path, node.entity
        text = self.lines(path)[entity.start_line - 1 : entity.end_line] if extension_of(path) == "rs" else []
        return any(f"macro_rules! {last_name(entity.name)}" in line for line in text)

    def _shares_package(self, path: str, other: str) -> bool:
        is_beside = path.rpartition("/")[0] == other.rpartition("/")[0]
        return is_beside and self.code.table.system_of(path).imports_folders

    def _with_bases(self, types: set[str]) -> set[str]:
        """Return the types together with those of their ancestors that the outlined files show."""
        newest = types
        for _ in range(_MAX_ANCESTORS):
            classes = self.code.nodes(one for name in newest for one in self.code.definitions(key_of(name)))
            newest = {
                base for node in classes for base in node.entity.extends + node.entity.implements
            } - types
            types = types | newest
        return types


def _owner(node: Node) -> str:
    """Return the name of the class that an entity is or belongs to."""
    name = node.entity.name
    return last_name(name if node.entity.kind == "class" else name.rpartition(".")[0])
