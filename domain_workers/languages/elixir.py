"""Elixir. A module is a class, `use` extends it, and the clauses of a function are one entity."""

import posixpath
import re
from collections.abc import Iterator
from itertools import groupby

from msgspec.structs import replace
from tree_sitter import Node

from domain_workers.languages.language import Language
from domain_workers.languages.outline import Entity, Import, Outline, last_name
from domain_workers.languages.paths import ModuleSystem, PathTable, nearest
from domain_workers.languages.syntax.grammar import Grammar, queries
from domain_workers.languages.syntax.names import MAX_NAME, Imported, text_of
from domain_workers.text.tokens import loosely
from io_bounded.git.command import DiffDriver
from partitions.manifests.mix import MIX

# They are written as calls, and call no function of a repository.
_SPECIAL_TEXT = b"""
alias behaviour callback case cond def defdelegate defexception defguard defguardp defimpl defmacro defmacrop
defmodule defp defprotocol defstruct doc for if impl import moduledoc quote require spec type typedoc unless
unquote use with
"""
_SPECIAL_FORMS = frozenset(_SPECIAL_TEXT.split())


def _read_name(node: Node) -> str:
    if node.type == "arguments":  # of `defimpl Protocol, for: Type`, which defines `Protocol.Type`
        return ".".join(re.findall(r"\b[A-Z][\w.]*+", text_of(node))[:2])
    while node.type in ("binary_operator", "call"):
        operator = node.child_by_field_name("operator")
        if operator and operator.type not in ("when", "::"):
            return operator.type.replace(".", "·")
        node = node.children[0]
    name = text_of(node).removeprefix("__MODULE__.")
    return name if node.type in ("alias", "dot") else name.strip(':" \n').replace(".", " ")


def _read_import(node: Node) -> Iterator[Imported]:
    """The name of an `alias` is the one that it introduces, until `_expanded` has used it."""
    if node.type == "alias":
        yield text_of(node), ()
        return
    macro, *rest = node.named_children
    arguments = rest[0].named_children if rest else []
    if not arguments or arguments[0].type not in ("alias", "dot"):
        return
    prefix, _, group = "".join(text_of(arguments[0]).split()).rpartition("{")
    renamed = re.search(r"\bas: ++(\w++)", text_of(arguments[-1]))
    for module in filter(None, group.rstrip("}").split(",")):
        short = renamed[1] if renamed else last_name(module)
        yield prefix[:MAX_NAME] + module, (short,) if text_of(macro) == "alias" else ()


class _MacroGrammar(Grammar):
    def read(self, captures: dict[str, list[Node]], content: bytes) -> Outline:
        # The head of a clause, and an attribute, are written as calls of their own names.
        heads = {node.start_byte for node in captures.get("name", []) + captures.get("specified", [])}
        calls = [node for node in captures.get("call", ()) if node.start_byte not in heads]
        calls = [node for node in calls if content[slice(*node.byte_range)] not in _SPECIAL_FORMS]
        outline = super().read(captures | {"call": calls}, content)
        entities = list(_joined(outline.entities))
        imports = _expanded(outline.imports, [entity for entity in entities if entity.kind == "class"])
        return Outline(entities, imports, list(map(last_name, outline.call_names)), outline.call_lines)


def _joined(entities: list[Entity]) -> Iterator[Entity]:
    for (_, kind), run in groupby(entities, lambda entity: (entity.name, entity.kind)):
        clauses = list(run)
        yield from clauses if kind == "class" else [replace(clauses[0], end_line=clauses[-1].end_line)]


def _expanded(imports: list[Import], modules: list[Entity]) -> list[Import]:
    """Each module once, by its full name."""
    aliases: dict[str, str] = {}
    lines: dict[str, int] = {}
    unopened, around = modules[::-1], []
    for statement in imports:
        while unopened and unopened[-1].start_line <= statement.line:
            around.append(unopened.pop())
        while around and around[-1].end_line < statement.line:
            around.pop()
        aliases["__MODULE__"] = around[-1].name if around else "__MODULE__"
        first, dot, rest = statement.module.partition(".")
        module = (aliases.get(first, first) + dot + rest)[:MAX_NAME]
        aliases |= dict.fromkeys(statement.names, module)
        lines.setdefault(module, statement.line)
    own = {module.name for module in modules}
    return [Import(module, (), line) for module, line in lines.items() if module not in own]


def _resolve(table: PathTable, folder: str, module: str, names: tuple[str, ...]) -> list[str]:
    """Mix puts `Shop.Cart.Item` in `lib/shop/cart/item.ex`, unless it is nested in `Shop.Cart`."""
    parts = [loosely(part) for part in module.split(".")]
    # A lone first part is shared with other packages: `Ecto.Migration` is not in `ecto.ex`.
    found = _files(table, parts) or (_files(table, parts[:-1]) if len(parts) > 2 else [])
    workspace = table.workspace
    apps = workspace.around(folder, "mix")[:1]
    apps += [other for app in apps for name in app.dependencies for other in workspace.named("mix", name)]
    for app in apps:
        if inside := [path for path in found if path.startswith(posixpath.join(app.folder, "lib/"))]:
            return nearest(folder, inside)
    return nearest(folder, found)


def _files(table: PathTable, parts: list[str]) -> list[str]:
    """Where the path below `lib` spells the module or, failing that, has folders that the module omits."""
    exact, loose = [], []
    # Tasks are the exception: `Mix.Tasks.Shop.Seed` is in `shop.seed.ex`.
    stems = [parts[-1], ".".join(parts[2:])] if parts[:2] == ["mix", "tasks"] else parts[-1:]
    for path in _MODULES.own(dict.fromkeys(path for stem in stems for path in table.with_stem(stem))):
        root = re.match(r"(?:.*?/)??(?:lib|test/support)/", path)
        spelled = [loosely(part) for part in re.split(r"[./]", path[root.end() :])[:-1]] if root else []
        remaining = iter(spelled)
        if spelled == parts:
            exact.append(path)
        elif len(parts) > 1 and spelled[:1] == parts[:1] and all(part in remaining for part in parts):
            loose.append(path)  # `ShopWeb.CartController` in `lib/shop_web/controllers`
        elif root and root[0].endswith("support/") and _is_own_helper(table, parts, spelled):
            loose.append(path)
    return exact or loose


def _is_own_helper(table: PathTable, parts: list[str], spelled: list[str]) -> bool:
    """`ShopWeb.ConnCase` in `test/support/conn_case.ex`, if `shop_web.ex` shows whose prefix that is."""
    return parts[1:] == spelled and bool(_files(table, parts[:1]))


_MODULES = ModuleSystem("ex exs", _resolve, package_stem=None)
ELIXIR = Language(
    "elixir",
    "ex exs",
    _MacroGrammar(
        "tree_sitter_elixir.language", queries("elixir"), _read_import, _read_name, opens_long_functions=True
    ),
    interpreters="elixir",
    modules=_MODULES,
    keywords="defimpl defmacro defmodule defp defprotocol defstruct",
    test_names=r"(.+)_test\.exs|test_helper\.exs",
    manifests=MIX,
    diff_driver=DiffDriver(
        "elixir", "ex exs", (r"^[ \t]*(def(p|macrop?|guardp?|module|protocol|impl)? .*)",)
    ),
    implies_self=True,
)
