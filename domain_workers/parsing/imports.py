"""Import readers: each turns a node captured as `@import` into modules and the names taken from them."""

from collections.abc import Iterator

from tree_sitter import Node

from domain_workers.parsing.names import MAX_NAME, text_of

Imported = tuple[str, tuple[str, ...]]  # a module, and the names taken from it


def _original(node: Node) -> str:
    """The name before `as`, where there is one."""
    return text_of(node.child_by_field_name("name") or node)


def python(statement: Node) -> Iterator[Imported]:
    names = tuple(_original(name) for name in statement.children_by_field_name("name"))
    if statement.type == "import_statement":
        yield from ((name, ()) for name in names)
    else:
        module = statement.child_by_field_name("module_name")
        yield text_of(module) if module else "__future__", names or ("*",)


def java(declaration: Node) -> Iterator[Imported]:
    parts = {child.type: child for child in declaration.children}
    if path := parts.get("scoped_identifier") or parts.get("identifier"):
        module = text_of(path)
        if "asterisk" in parts:
            yield module, ("*",)
        elif "static" in parts:
            owner, _, member = module.rpartition(".")
            yield owner, (member,)
        else:
            yield module, ()


def quoted(path: Node) -> Iterator[Imported]:
    yield text_of(path)[1:-1], ()


def rust(node: Node) -> Iterator[Imported]:
    """`use a::b;` is the module `a::b`. `use a::{b, c::d};` is `b` from `a`, and the module `a::c::d`."""
    if node.type == "mod_item":
        yield f"self::{_original(node)}", ()
        return
    pending = [("", node)]
    while pending:
        prefix, node = pending.pop()
        path = node.child_by_field_name("path")
        if node.type == "scoped_use_list" and (group := node.child_by_field_name("list")):
            pending.append((f"{(prefix + text_of(path))[:MAX_NAME]}::" if path else prefix, group))
        elif node.type == "use_list":
            items = [_unaliased(item) for item in node.named_children if not item.is_extra]
            leaves = [item for item in items if prefix and item.type in ("identifier", "self")]
            if leaves:
                yield prefix[:-2], tuple(text_of(leaf) for leaf in leaves if leaf.type == "identifier")
            taken = set(leaves)
            pending += [(prefix, item) for item in reversed(items) if item not in taken]
        elif node.type == "use_wildcard":
            yield (prefix + text_of(node)).rstrip(":*"), ("*",)
        else:
            yield prefix + text_of(_unaliased(node)), ()


def _unaliased(node: Node) -> Node:
    return (node.type == "use_as_clause" and node.child_by_field_name("path")) or node


def script(node: Node) -> Iterator[Imported]:
    """An `import` or `export ... from` statement, or the string given to `require()` or `import()`."""
    if node.type == "string":
        yield text_of(node)[1:-1], _destructured(node)
    elif source := node.child_by_field_name("source"):
        names = []
        for clause in node.children:
            for part in clause.named_children if clause.type == "import_clause" else [clause]:
                if part.type in ("named_imports", "export_clause"):
                    names += [_original(item) for item in part.named_children if not item.is_extra]
                elif part.type in ("*", "namespace_import", "namespace_export"):
                    names.append("*")
                elif part.type == "identifier":
                    names.append("default")
        yield text_of(source)[1:-1], tuple(names)


def _destructured(argument: Node) -> tuple[str, ...]:
    """`a` and `b` for the argument in `const {a, b: c} = require("m")`."""
    call = argument.parent and argument.parent.parent
    pattern = call and call.parent and call.parent.child_by_field_name("name")
    if not pattern or pattern.type != "object_pattern":
        return ()
    return tuple(
        text_of(item.child_by_field_name("key") or item.child_by_field_name("left") or item)
        for item in pattern.named_children
        if not item.is_extra and item.type != "rest_pattern"
    )
