"""The data formats that manifests are written in. A value of an unexpected type reads as an absent one."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

Table = dict[str, object]

# A string that is never closed still matches, or each of its quotes would start another scan to its end.
JSON_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
QUOTED = rf"{JSON_STRING}|'(?:[^'\\\n]|\\.)*+'?"
SLASH_COMMENTS = r"//.*|/\*(?s:.*?)(?:\*/|\Z)"
HASH_COMMENTS = r"#.*"
_MAX_YAML = 128 * 1024  # characters, which the parser reads in under a second


def table(value: object, *keys: str) -> Table:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def tables(value: object) -> list[Table]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def strings(value: object) -> list[str]:
    """A list of strings, or a lone one."""
    return [item for item in (value if isinstance(value, list | tuple) else [value]) if isinstance(item, str)]


def without_comments(text: str, comments: str) -> str:
    return re.sub(f"({QUOTED})|{comments}", lambda found: found[1] or " ", text)


def quoted(text: str) -> list[str]:
    """The string literals in a piece of a script, but for those that are computed."""
    literals = (found[1:-1] for found in re.findall(QUOTED, text))
    return [literal for literal in literals if not re.search(r"\$|#\{|\\\(", literal)]


def check_brackets(script: str, text: str, pairs: str = "()[]{}") -> None:
    """Raise `ValueError` unless the brackets pair up, outside of what the pattern `text` matches."""
    closing = dict(zip(pairs[::2], pairs[1::2], strict=True))
    expected = []
    for mark in re.findall(f"[{re.escape(pairs)}]", re.sub(text, " ", script)):
        if mark in closing:
            expected.append(closing[mark])
        elif not expected or expected.pop() != mark:
            raise ValueError(f"unexpected {mark!r}")
    if expected:
        raise ValueError(f"{expected[-1]!r} is missing")


def parse_json(text: str) -> Table:
    import json

    document = json.loads(text)
    if not isinstance(document, dict):
        raise ValueError("not a JSON object")
    return document


def parse_jsonc(text: str) -> Table:
    """JSON with comments and trailing commas."""
    text = without_comments(text, SLASH_COMMENTS)
    return parse_json(re.sub(rf"({JSON_STRING})|,(?=\s*+[\]}}])", r"\1", text).strip() or "{}")


def parse_toml(text: str) -> Table:
    import tomli

    # The parser's time is the square of the number of parts in a key.
    if re.search(r"(?m)^(?:[^.\n=]*+\.){200}", text) or re.search(r"[{,](?:[^.\n={,]*+\.){200}", text):
        raise ValueError("nested too deeply")
    return tomli.loads(text)


def parse_yaml(text: str) -> Table:
    import yaml

    if len(text) > _MAX_YAML:
        raise ValueError(f"larger than {_MAX_YAML // 1024} KiB")
    try:
        # This loader builds only strings, lists and tables, and expands no merge key.
        return table(yaml.load(text, yaml.BaseLoader))
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from None


def parse_xml(text: str) -> "Element":
    """Namespaces are not expanded. No entity can be declared, so none can multiply or name a file."""
    from xml.etree.ElementTree import TreeBuilder
    from xml.parsers import expat

    def refuse_declarations(_name: str, _system: str | None, _public: str | None, has_subset: bool) -> None:
        if has_subset:
            raise ValueError("its DOCTYPE has declarations")

    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartDoctypeDeclHandler = refuse_declarations
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    parser.UseForeignDTD(True)  # Passes over undeclared entities: Maven allows those of HTML.
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        raise ValueError(str(error)) from None
    return builder.close()
