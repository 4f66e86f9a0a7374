"""C#. A `using` opens a whole namespace, so each import carries the type names that the file uses."""

import re
from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from domain_workers.languages.csharp_namespaces import DECLARED, MODULES
from domain_workers.languages.language import Language
from domain_workers.languages.outline import Import, Outline, last_name
from domain_workers.languages.syntax.grammar import Grammar, queries
from domain_workers.languages.syntax.lines import Lines
from domain_workers.languages.syntax.names import MAX_NAME, no_imports, text_of, type_name
from io_bounded.git.command import DiffDriver
from partitions.manifests.dotnet import DOTNET

_MAX_IMPORTED_NAMES = 4096  # in one file: every `using` repeats the names, so many of both would multiply
_PARTIAL = rb"partial (?:record )?(?:class|struct|interface|record) (\w{1,200})"
_MODIFIER = "(public|private|protected|internal|static|async|override|virtual|abstract|sealed|partial|unsafe)"
_TYPE = r"[A-Za-z_][A-Za-z0-9_.]*(<[^=;]*>)?[][?*,]*"
# Git's own driver differs from release to release, and older ones miss `T? Name(` and wrapped parameters.
_HUNK_HEADERS = (
    r"!^[ \t]*(if|else|for|foreach|while|do|switch|case|catch|return|throw|new|await|yield|using|lock|var"
    r"|from|where|select|in|is|and|or|not|when)[ \t(]",
    rf"^[ \t]*(({_MODIFIER} +)*(readonly +|ref +)*(class|struct|interface|enum|record) +[A-Za-z_].*)$",
    rf"^[ \t]*(({_MODIFIER} +)+[^=;(]*\(.*)$",
    rf"^[ \t]*({_TYPE} +[A-Za-z_][A-Za-z0-9_.]*(<[^=;(]*>)?\([^;]*)$",
    rf"^[ \t]*(({_MODIFIER} +)+{_TYPE} +[A-Za-z_][A-Za-z0-9_]*( *=>.*|[ \t{{]*))[[:space:]]*$",
)


def _open_branches(content: bytes) -> bytes:
    """The grammar skips all but one branch of an `#if`. Branches that are whole can be read in a row.

    Others, such as two headers for one body, stay as they are.
    """
    if b"#" not in content:
        return content
    pieces = re.split(rb"(?m)^([ \t]*+#[ \t]*+(?:if|elif|else|endif)\b.*)", content)  # text, directive, text
    groups: list[list[tuple[int, int]]] = []  # of each open `#if`: its directives, and the nesting at each
    broken: list[bool] = []
    nesting = 0
    for place in range(1, len(pieces), 2):
        code = re.sub(rb"//.*|(?m:^[ \t]*+#.*)", b"", pieces[place - 1]).rstrip()
        nesting += code.count(b"{") + code.count(b"(") - code.count(b"}") - code.count(b")")
        word = pieces[place].lstrip(b"# \t")
        if word.startswith(b"if"):
            groups.append([(place, nesting)])
            broken.append(False)
        elif groups:
            broken[-1] |= nesting != groups[-1][0][1] or code[-1:] not in b";}],"
            groups[-1].append((place, nesting))
            if word.startswith(b"endif"):
                directives = groups.pop()
                for directive, _ in () if broken.pop() else directives:
                    pieces[directive] = b""
    return b"".join(pieces)


class _CSharp(Grammar):
    def read(self, captures: dict[str, list[Node]], content: bytes) -> Outline:
        for node in captures.get("property", ()):
            captures.setdefault("function" if _has_code(node) else "field", []).append(node)
        of_interfaces = set(captures.get("interfaces", ()))
        for bases in captures.get("bases", ()):
            for role, base in _bases(bases, bases in of_interfaces):
                captures.setdefault(role, []).append(base)
        invoked, created, attributes = (
            [name for node in captures.get(kind, ()) if (name := _last_identifier(node))]
            for kind in ("invoked", "created", "attribute")
        )
        captures["call"] = invoked + created + attributes
        outline = super().read(captures, content)
        # A type of this file needs no import, unless other files hold more of it.
        own = {last_name(entity.name) for entity in outline.entities if entity.kind == "class"}
        partial = [name.decode() for name in re.findall(_PARTIAL, content)]
        used = [name for name in _used_types(captures, content, invoked, attributes) if name not in own]
        types = tuple(dict.fromkeys(partial + used))
        return replace(outline, imports=list(_imports(captures, content, types)))


def _has_code(declaration: Node) -> bool:
    """A property is a method if it computes something, and else a field."""
    accessors = declaration.child_by_field_name("accessors")
    return accessors is None or any(one.child_by_field_name("body") for one in accessors.named_children)


def _bases(bases: Node, of_interface: bool) -> Iterator[tuple[str, Node]]:
    """Only the first base can be a class, and only the convention `IName` tells that it is none."""
    others = ("argument_list", "predefined_type")
    types = [node for node in bases.named_children if not node.is_extra and node.type not in others]
    for place, base in enumerate(types):
        is_class = place == 0 and not re.match("I[A-Z]", type_name(base))
        yield "extends" if of_interface or is_class else "implements", base


def _last_identifier(callee: Node) -> Node | None:
    node = callee.child_by_field_name("name") or callee
    if node.type == "generic_name":
        return node.child(0)
    return node if node.type == "identifier" else None


def _name(node: Node) -> str:
    match node.type:
        case "indexer_declaration":
            return "this[]"
        case "destructor_declaration":
            return f"~{text_of(node.child_by_field_name('name') or node)}"
        case "operator_declaration":
            return f"operator {text_of(node.child_by_field_name('operator') or node)}"
        case "conversion_operator_declaration":
            return f"operator {type_name(node.child_by_field_name('type') or node)}"
    return text_of(node).removeprefix("@")


def _used_types(
    captures: dict[str, list[Node]], content: bytes, invoked: list[Node], attributes: list[Node]
) -> tuple[str, ...]:
    """The words like types that follow no dot, and are neither declared nor invoked where they stand."""
    namespaces = [*captures.get("namespace", ()), *captures.get("used", ())]
    others = {node.start_byte for node in (*captures.get("name", ()), *invoked, *namespaces)}
    suffixes = {node.start_byte: b"Attribute" for node in attributes}
    words = {
        content[start:end].removesuffix(suffixes.get(start, b"")) + suffixes.get(start, b""): None
        for start, end in sorted([node.byte_range for node in captures.get("word", ())])
        if _may_be_type(content[start : end + 1])
        and content[start - 1 : start] != b"."
        and start not in others
    }
    return tuple(word[:MAX_NAME].decode(errors="replace") for word in words)


def _may_be_type(word_and_next: bytes) -> bool:
    """Capitalised, or in snake case before a dot, as bindings to other languages name static classes."""
    return word_and_next[:1].isupper() or (word_and_next.find(b"_") > 0 and word_and_next.endswith(b"."))


def _imports(captures: dict[str, list[Node]], content: bytes, types: tuple[str, ...]) -> Iterator[Import]:
    statements = [*captures.get("using", ()), *captures.get("namespace", ())]
    lines, types = Lines(content), types[: _MAX_IMPORTED_NAMES // (len(statements) or 1)]
    for node in sorted(statements, key=lambda node: node.start_byte):
        line = lines.at(node.start_byte)
        if node.type != "using_directive":
            yield Import(DECLARED + _dotted(node), types, line)
        elif targets := [child for child in node.named_children if not child.is_extra]:
            names_one = any(child.type in ("static", "=") for child in node.children)
            yield Import(_dotted(targets[-1]), () if names_one else ("*", *types), line)


def _dotted(name: Node) -> str:
    return "".join(text_of(name).partition("<")[0].rpartition("::")[2].split())[:MAX_NAME]


CSHARP = Language(
    "csharp",
    "cs csx",
    _CSharp(
        "tree_sitter_c_sharp.language",
        queries("csharp"),
        no_imports,
        _name,
        _open_branches,
        opens_long_functions=True,
    ),
    unparsed_extensions="cshtml razor",
    modules=MODULES,
    keywords="nameof stackalloc",
    test_names=r"(.*[a-z0-9])(?:Tests?|Specs)\.cs|(.+)_(?:tests?|specs)\.cs",
    manifests=DOTNET,
    diff_driver=DiffDriver("dotnet", "cs", _HUNK_HEADERS),
    implies_self=True,
)
