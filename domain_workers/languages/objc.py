"""Objective-C and Objective-C++. A method is named by its selector: `Table.insertRow:animated:`."""

import posixpath
import re
from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from domain_workers.languages.c import DIALECTS, declared_name
from domain_workers.languages.language import Language
from domain_workers.languages.outline import Outline
from domain_workers.languages.paths import ModuleSystem, PathTable, nearest
from domain_workers.languages.syntax.grammar import Grammar, queries
from domain_workers.languages.syntax.names import Imported, text_of
from io_bounded.git.command import DiffDriver

# Patterns are compiled on first use, by `re`'s own cache.
# MATLAB and Mathematica use `.m` too, and have none of these.
_DIRECTIVE = rb"(?m)^[ \t]*+(?:#[ \t]*+(?:import|include)[ \t]*+[\"<]|@(?:implementation|interface|import) )"
# Doxygen has an `@interface` too, and no `@end`.
_HEADER_MARK = rb"\n(?:[ \t]*+@end\b|#import [\"<][^\n]*?\.h[\">]|typedef NS_[A-Z_]++\()"
_CPP_MARK = rb"\n[ \t]*+(?:namespace|template|class|using)\b|\w::\w"
_OWN_LINES = (
    rb"(?ms)^[ \t]*+(?:(?:#import|#include|@import|@class|@protocol(?=[^\n;]*+;)) [^\n]*+"
    rb"|@(?:implementation|interface|protocol) .*?(?:^[ \t]*+@end\b|\Z))"
)

_CONDITIONAL = rb"(?m)^[ \t]*+#[ \t]*+(if|el|endif)(?:[^\n\\]|\\\n?)*+"
_ENUM_MACRO = rb"typedef [A-Z]++_(?:[A-Z]++_)?(?:ENUM|OPTIONS) ?\([\w ]++, ?(\w++)\)"
_MACRO = rb"_*+[A-Z][A-Z\d]*+_[A-Z\d_]++\b"
# Three levels of brackets are enough for `API_DEPRECATED("…", ios(2.0, 9.0))`.
_ARGUMENTS = rb"\((?:[^()\n]|\((?:[^()\n]|\([^()\n]*+\))*+\))*+\)"
_MEMBER_MACRO = rb"(?m)^%b(?:%b)?;?(?=[ \t]*+(?://.*+)?$(?!\s*+\{))" % (_MACRO, _ARGUMENTS)
_STATEMENT_MACRO = rb"(?m)^[ \t]++[A-Z][A-Z\d_]{3,}+(?:%b(?= *+\n\s*+\})|(?:%b)?(?= *+\n\s*+[\w\[]))" % (
    _ARGUMENTS,
    _ARGUMENTS,
)
_HEADING = rb"(?m)^(?:[-+] ?\(|@property\b)[^;{]*+"
_ATTRIBUTE_MACRO = rb"(?<=[\w)]) ++%b(?:%b)?" % (_MACRO, _ARGUMENTS)
_SELECTOR = rb"@selector\((\w++)[\w:]*+\)"
_OPEN_HEADING = rb"\s*+(?:@interface|[-+] ?\()[^;{]*+"
_METHOD_BODY = rb"(?m)^([-+] ?\((?:[^{\n]|\n(?![-+]))*+\{)((?:[^\n]|\n(?![-+}]))*+)(?=\n\})"
_STORAGE_MACRO = rb"(?m)^%b(?= ++\w++[ *]++\w)" % _MACRO


def _line_ends(text: bytes) -> bytes:
    return b"\n" * text.count(b"\n")


def _drop_conditionals(content: bytes) -> bytes:
    """The grammar takes `#if` in few places. All branches stay, but one that opens a definition once more."""
    kept, position, is_later_branch = [], 0, False
    for directive in re.finditer(_CONDITIONAL, content):
        code = content[position : directive.start()]
        is_lopsided = is_later_branch and directive[1] != b"if" and _is_lopsided(code)
        kept += [_line_ends(code) if is_lopsided else code, _line_ends(directive[0])]
        position, is_later_branch = directive.end(), directive[1] == b"el"
    return b"".join(kept) + content[position:]


def _is_lopsided(code: bytes) -> bool:
    is_balanced = sum(map(code.count, b"{(")) == sum(map(code.count, b"})"))
    return not is_balanced or (bool(re.fullmatch(_OPEN_HEADING, code)) and b"@end" not in code)


def _repair(content: bytes) -> bytes:
    """Unexpanded macros stand for members, statements and attributes, where the grammar expects none."""
    content = re.sub(_ENUM_MACRO, rb"enum \1", _drop_conditionals(content))
    content = re.sub(_STORAGE_MACRO, b"", re.sub(_MEMBER_MACRO, b"", content))
    content = re.sub(_HEADING, lambda heading: re.sub(_ATTRIBUTE_MACRO, b"", heading[0]), content)
    content = re.sub(_SELECTOR, rb"[_ \1]", content)  # a message to come
    return re.sub(_STATEMENT_MACRO, rb"\g<0>;", content)


def _read_name(node: Node) -> str:
    if not node.type.startswith("method_"):
        return declared_name(node)
    selector = ""
    for child in node.named_children:
        if child.type == "method_parameter":
            selector += ":"
        elif child.type == "identifier" and selector[-1:] in ("", ":"):
            selector += text_of(child)
    return selector[: selector.rfind(":") + 1] or selector


def _read_import(path: Node) -> Iterator[Imported]:
    text = text_of(path)
    if not re.fullmatch(r"<[a-z][^/]*+", text):  # `<math.h>` is the system's, whatever else has that name
        yield text[1:-1], ()


_GRAMMAR = Grammar("tree_sitter_objc.language", queries("c", "objc"), _read_import, _read_name, _repair)


def _parsed(content: bytes) -> Outline:
    """An error inside one method can cost all that follow it, which are found again without their bodies."""
    outline = _GRAMMAR(content)
    found = sum(entity.kind == "method" for entity in outline.entities)
    if found < len(re.findall(rb"\n[-+] ?\(", content)):
        bare = _GRAMMAR(re.sub(_METHOD_BODY, lambda method: method[1] + _line_ends(method[2]), content))
        if sum(entity.kind == "method" for entity in bare.entities) > found:
            return replace(outline, entities=bare.entities)
    return outline


def _outline(content: bytes) -> Outline:
    if not (re.search(_DIRECTIVE, content) or _is_header(content)):
        return Outline()
    outline = _with_cpp(content) if re.search(_CPP_MARK, content) else _parsed(content)
    # The imports of a `.h` file would be resolved as C's.
    return replace(outline, imports=[replace(statement, extension="m") for statement in outline.imports])


def _with_cpp(content: bytes) -> Outline:
    """No grammar reads both languages, so each gets its own lines of the file."""
    classes, rest, position = [], [], 0
    for block in re.finditer(_OWN_LINES, content):
        classes += [_line_ends(content[position : block.start()]), block[0]]
        rest += [content[position : block.start()], _line_ends(block[0])]
        position = block.end()
    cpp = b"".join([*rest, content[position:]])
    inside, outside = _parsed(b"".join(classes)), DIALECTS[-1].outline(cpp)
    return Outline(
        sorted(inside.entities + outside.entities, key=lambda entity: entity.start_line),
        inside.imports,
        outside.call_names + inside.call_names,
        outside.call_lines + inside.call_lines,
    )


def _is_header(content: bytes) -> bool:
    return bool(re.search(_HEADER_MARK, b"\n" + content))


def _resolve(table: PathTable, folder: str, module: str, names: tuple[str, ...]) -> list[str]:
    """A header, with the file that implements it. Xcode finds a target's headers in any folder."""
    above, _, name = module.rpartition("/")
    namesakes = table.ending_like(name)
    headers = [path for path in namesakes if path == posixpath.normpath(posixpath.join(folder, module))]
    if not headers and above[:1].isupper():  # `<Kit/View.h>` lies anywhere in the framework's folder
        headers = [path for path in namesakes if f"/{above}/" in f"/{path}"]
    headers = headers or [path for path in namesakes if f"/{path}".endswith(f"/{module}")]
    # A built framework holds copies of its headers.
    found = nearest(folder, [path for path in headers if ".framework/" not in path] or headers)
    if found and name.endswith(".h"):
        sources = table.ending_like(f"{name[:-2]}.m") + table.ending_like(f"{name[:-2]}.mm")
        # Beside the header or, where that is in `include` or the like, under the folder above.
        home = re.sub(r"(?:^|/)(?:include|Headers|Public)(?:/[^/]++)?$", "", found[0].rpartition("/")[0])
        found += nearest(home, [path for path in sources if path.startswith(posixpath.join(home, ""))])
    return found


OBJC = Language(
    "objc",
    "m mm",
    _outline,
    claims=("cpp", _is_header),
    modules=ModuleSystem("m mm", _resolve, package_stem=None),
    constructors="init",
    keywords="nonatomic instancetype",
    test_names=r"(.*[A-Za-z0-9])(?:Tests?|Spec)\.mm?",
    # Git's own driver misses a method whose result has a protocol or a type argument.
    diff_driver=DiffDriver(
        "objc",
        "m mm",
        (
            r"^[-+][ \t]*\(.*",
            r"^(@(implementation|interface) .*)",
            r"^[a-zA-Z_][^=;(]*[ *][a-zA-Z_][^=;(]*\([^;]*$",
        ),
    ),
    implies_self=True,
)
