"""What a Ruby file imports: the paths that it loads, and the constants that an autoloader would load for it.

The import of a constant has two names: the stem of the file that would define it, and the modules around
the place where it is used.
"""

import posixpath
import re
from collections.abc import Iterator

from tree_sitter import Node

from domain_workers.languages.includes import file_at
from domain_workers.languages.outline import Entity, Import
from domain_workers.languages.path_index import extension_of
from domain_workers.languages.paths import ModuleSystem, PathTable, nearest
from domain_workers.languages.syntax.lines import Lines
from domain_workers.languages.syntax.names import MAX_NAME, text_of
from domain_workers.text.tokens import loosely

LOADERS = (b"require", b"require_relative", b"require_dependency", b"load", b"autoload")

_CONSTANT = r"(?:::)?[A-Z]\w*+(?:::[A-Z]\w*+)*+"
_MAX_ARGUMENT = 400  # bytes; a longer expression is no path, and nested ones would be read many times


def imports_in(
    content: bytes, loads: list[Node], constants: list[Node], scopes: list[Node], entities: list[Entity]
) -> list[Import]:
    lines = Lines(content)
    own: set[str] = set()
    for entity in entities:
        parts = entity.name.split(".")
        own.update("::".join(parts[start:]) for start in range(len(parts)))
    found: dict[tuple[str, tuple[str, ...]], int] = {}
    end_of_last = 0
    for node, scope in _with_scopes(loads + constants, scopes):
        start, end = node.byte_range
        if node.type == "call":
            found.setdefault((_loaded(node, scope), ()), start)
        elif start >= end_of_last and end - start <= MAX_NAME:
            end_of_last, written = end, text_of(node)
            # In `Limits::MAX_SIZE` the last part is a value, which has no file.
            constant = re.sub(r"(?<=\w)::[A-Z\d]*+_\w*+$", "", written)
            if re.fullmatch(_CONSTANT, constant) and constant.lstrip(":") not in own:
                found.setdefault((constant, (_snake_case(constant.rpartition(":")[2]), scope)), start)
    return [
        Import(module, names, lines.at(start), "rb") for (module, names), start in found.items() if module
    ]


def _with_scopes(nodes: list[Node], scopes: list[Node]) -> Iterator[tuple[Node, str]]:
    """Each node in order, with the classes and modules around it: `A::B`."""
    events = [(node.start_byte, 1, -node.end_byte, node) for node in nodes]
    events += [
        (body.start_byte, 0, -body.end_byte, name)
        for scope in scopes
        if (body := scope.child_by_field_name("body")) and (name := scope.child_by_field_name("name"))
    ]
    open_scopes = [(float("inf"), "")]
    for start, is_node, negated_end, node in sorted(events, key=lambda event: event[:3]):
        while start >= open_scopes[-1][0]:
            open_scopes.pop()
        scope = open_scopes[-1][1]
        if is_node:
            yield node, scope
        else:
            open_scopes.append((-negated_end, f"{scope}::{text_of(node)}".lstrip(":")[:MAX_NAME]))


def _snake_case(constant: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", constant).lower().replace("::", "/")


def _loaded(call: Node, scope: str) -> str:
    method, arguments = _method_and_arguments(call)
    if method == "autoload" and len(arguments) == 1:
        return _autoloaded(call, arguments[0], scope)
    path = _path(arguments[method == "autoload"]) if arguments else ""
    return (
        f"./{path}" if method == "require_relative" and path and not path.startswith(("./", "../")) else path
    )


def _method_and_arguments(call: Node) -> tuple[str, list[Node]]:
    method, arguments = call.child_by_field_name("method"), call.child_by_field_name("arguments")
    return text_of(method) if method else "", arguments.named_children if arguments else []


def _autoloaded(call: Node, name: Node, scope: str) -> str:
    """Active Support derives the path from the constant, and from a block around the call."""
    if name.type != "simple_symbol":
        return ""
    folder = _snake_case(scope)
    outer = call.parent and call.parent.parent and call.parent.parent.parent
    method, arguments = _method_and_arguments(outer) if outer and outer.type == "call" else ("", [])
    if method == "autoload_at" and arguments:
        return _path(arguments[0])
    if method == "autoload_under" and arguments:
        folder = f"{folder}/{_path(arguments[0])}"
    return f"{folder}/{_snake_case(text_of(name)[1:MAX_NAME])}".lstrip("/")


def _path(argument: Node) -> str:
    """A literal, or one of the ways to spell a path from the file's own folder."""
    if argument.end_byte - argument.start_byte > _MAX_ARGUMENT:
        return ""
    text = re.sub(r"File\.dirname\( *__FILE__ *\)", "__dir__", text_of(argument))
    path = "/".join(re.findall(r"""["']([^"']*+)["']""", text.replace("#{__dir__}", "")))
    if not path or "#{" in path:
        return ""
    if "__dir__" in text or "__FILE__" in text:
        path = posixpath.normpath(("./" if "__dir__" in text else "file/") + path.lstrip("/"))
        path = path if path.startswith("../") else f"./{path}"
    elif argument.type != "string":
        return ""
    return path.removesuffix(".rb")


def _resolve(table: PathTable, folder: str, module: str, names: tuple[str, ...]) -> list[str]:
    if names:
        return _constant(table, folder, module, names[-1])
    name = module if extension_of(module) in ("rake", "ru", "gemspec") else f"{module}.rb"
    if module.startswith(("./", "../")):
        return file_at(table, folder, name)
    found = [path for path in table.ending_like(name) if f"/{path}".endswith(f"/{name}")]
    return _loadable(table, folder, found, name.count("/") + 1)


def _constant(table: PathTable, folder: str, constant: str, scope: str) -> list[str]:
    """Looked up from the innermost module outwards. Its last part may be defined inside another's file."""
    parts = constant.lstrip(":").split("::")
    around = scope.split("::") if scope and not constant.startswith("::") else []
    for written in (parts, parts[:-1]):
        namesakes = [path for path in table.with_stem(written[-1]) if path.endswith(".rb")] if written else []
        for size in range(len(around), -1, -1) if namesakes else ():
            whole = around[:size] + written
            ending = loosely(f"/{'/'.join(whole)}.rb")
            found = [path for path in namesakes if loosely(f"/{path}").endswith(ending)]
            if found := _loadable(table, folder, found, len(whole)):
                # A module with a folder of its own holds constants from all the files there.
                return [] if written is not parts and table.files_in(found[0].removesuffix(".rb")) else found
    return []


def _loadable(table: PathTable, folder: str, paths: list[str], depth: int) -> list[str]:
    """The nearest of the files whose last `depth` parts start at a folder on the load path."""
    roots = ((path, "/".join(path.split("/")[:-depth])) for path in paths)
    return nearest(folder, [path for path, root in roots if _is_on_load_path(table, folder, root)])


def _is_on_load_path(table: PathTable, importer: str, root: str) -> bool:
    """A gem's `lib` and an engine's `app/*` are for everyone; those of an application are for itself."""
    shared = [package for package in table.workspace.around(root, "ruby") if not package.purpose]
    if any(place == root for package in shared for _, place in package.roots):
        return True
    usual = re.search(r"/(?:lib|test|spec|(app/[^/]++(?:/concerns)?))$", f"/{root}")
    if not usual:
        return False
    owner = f"/{root}"[: usual.start()]
    is_engine = usual[1] and any(package.name and f"/{package.folder}" == owner for package in shared)
    return bool(is_engine) or f"/{importer}/".startswith(f"{owner}/")


MODULES = ModuleSystem("rb rake gemspec ru rbw thor jbuilder podspec", _resolve, package_stem=None)
