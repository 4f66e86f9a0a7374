"""Names: how the syntax node that names a definition becomes the name in an outline."""

import re

from tree_sitter import Node

MAX_NAME = 200  # characters; members repeat the name of their container, so a long one would multiply
_LAST_WORD = re.compile(r"(?<![\w$])[\w$]+(?=[^\w$]*+$)")
_TYPE_ARGUMENTS = re.compile(r"(?<=[\w$])\s*[<\[(]")


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def type_name(node: Node) -> str:
    """The bare name of a type: `Map` for `java.util.Map<K, V>`, `Tree` for `&mut a::Tree<T>`."""
    word = _LAST_WORD.search(_TYPE_ARGUMENTS.split(text_of(node), maxsplit=1)[0])
    return word[0] if word else ""


def declared(node: Node) -> str:
    """The name at the heart of a C or C++ declarator: `A.b` for `*ns::A<T>::b(int)`."""
    owner = ""
    while True:
        kind = node.type
        if kind == "qualified_identifier":
            scope = node.child_by_field_name("scope")
            owner = f"{type_name(scope)}." if scope else ""
            inner = node.child_by_field_name("name")
        elif kind.startswith("template_"):
            inner = node.child_by_field_name("name")
        elif kind.endswith("_declarator"):
            inner = node.child_by_field_name("declarator") or next(iter(node.named_children), None)
        elif kind == "operator_cast":
            return owner + " ".join(text_of(node).partition("(")[0].replace(".", "").split())
        else:
            return owner + " ".join(text_of(node).split())
        if inner is None:
            return ""
        node = inner


_EXPORT_PREFIX = re.compile(r"^(?:module\.exports|exports|this|window|globalThis)\.")


def bound(node: Node) -> str:
    """What a JavaScript value is bound to: `X.m` for `X.prototype.m`, a test's title without its dots."""
    text, kind = text_of(node), node.type
    if kind in ("string", "template_string", "computed_property_name"):
        return " ".join(text[1:-1].replace(".", "").split())
    if kind != "member_expression":
        return text
    if text == "module.exports":
        value = node.parent and node.parent.child_by_field_name("right")
        own_name = value and value.child_by_field_name("name")
        return text_of(own_name) if own_name else "default"
    parts = _EXPORT_PREFIX.sub("", "".join(text.split())).replace(".prototype", "").split(".")[-2:]
    return ".".join(parts) if parts[0].replace("$", "_").isidentifier() else parts[-1]
