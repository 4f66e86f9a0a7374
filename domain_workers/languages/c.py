"""C, and C++, which adds to its query. A header is read as C++."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from domain_workers.languages.language import Language
from domain_workers.languages.outline import Outline
from domain_workers.languages.paths import ModuleSystem, PathTable, joined, nearest
from domain_workers.languages.syntax.grammar import Grammar, queries
from domain_workers.languages.syntax.names import Imported, text_of, type_name
from io_bounded.git.command import DiffDriver

_LONE_MACRO = re.compile(rb"\n_*[A-Z]++_[A-Z_]++(?=\n(?!\s*+[{}]))")
_EXPORT_MACRO = re.compile(rb"(class|struct) [A-Z_][A-Z\d_]++(?= (?!final\b)\w++\s*+(?:final\s*+)?[:{])")
# `TEST(Suite, Case) {` or `SYSCALL_DEFINE1(close, int, fd) {`. Indented, most such macros are loops.
_DEFINING_MACRO = (
    rb"\n(?:static |[ \t]++(?=\w{0,30}?TEST))?+([A-Z][A-Z\d_]{2,}+) ?"
    rb'\(\s*+((?!void\b)[A-Za-z_]\w*+|"[^"\n]*+")\s*+'
    rb"(?:,\s*+(\w++)\s*+(?=\))|,(?:[^(){};]|\([^(){};]*+\))*+)?\)(?=\s*+\{)"
)
_OWNER_MARK = "$$"  # stands for a dot in a made-up name, since C has no `::`
_TABLE_LINES = 3  # from here on, an initializer is worth an entity
_IN_BRACKETS = "<>"  # as an import's only name
_BUNDLED = frozenset(("deps", "vendor", "external", "third_party", "3rdparty"))  # folders of libraries
_SYSTEM_TEXT = """
assert complex ctype errno fenv float inttypes limits locale math setjmp signal stdarg stdatomic stdbool
stddef stdint stdio stdlib string threads time uchar wchar wctype dirent dlfcn endian fcntl fnmatch getopt
glob grp iconv io libgen malloc memory netdb poll process pthread pwd regex sched search semaphore spawn
strings syslog termios unistd utime windows sys/ arpa/ netinet/ linux/ asm/ mach/
"""
_SYSTEM_HEADERS = frozenset(_SYSTEM_TEXT.split())


def _name_macro_functions(content: bytes) -> bytes:
    def heading(macro: re.Match[bytes]) -> bytes:
        words = (b"_".join(re.findall(rb"\w+", part)) for part in macro.group(2, 3) if part)
        name = _OWNER_MARK.encode().join(words)
        line_ends = b"\n" * (macro[0].count(b"\n") - 1)
        return b"\nvoid %b()%b" % (name if name[:1].isalpha() else b"_" + name.removeprefix(b"_"), line_ends)

    return re.sub(_DEFINING_MACRO, heading, content)


def _drop_marker_macros(content: bytes) -> bytes:
    """Unexpanded, `BEGIN_NAMESPACE` on its own line and `class EXPORT Name` turn classes into functions."""
    return _EXPORT_MACRO.sub(rb"\1", _LONE_MACRO.sub(b"\n", content))


def _repair(content: bytes) -> bytes:
    return _name_macro_functions(b"\n" + _drop_marker_macros(content))[1:]


def declared_name(node: Node) -> str:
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
            return owner + " ".join(text_of(node).replace(_OWNER_MARK, ".").split())
        if inner is None:
            return ""
        node = inner


class _TableGrammar(Grammar):
    """A `@table` of commands, options or hooks is a definition with lines of its own, as a type is."""

    def read(self, captures: dict[str, list[Node]], content: bytes) -> Outline:
        tables = captures.get("table", ())
        long = [table for table in tables if content.count(b"\n", *table.byte_range) + 1 >= _TABLE_LINES]
        return super().read(captures | {"class": captures.get("class", []) + long}, content)


def _read_import(path: Node) -> Iterator[Imported]:
    yield text_of(path)[1:-1], (_IN_BRACKETS,) if path.type == "system_lib_string" else ()


def _resolve(table: PathTable, folder: str, module: str, names: tuple[str, ...]) -> list[str]:
    """Only the build knows the search path. Any folder may be on it, but brackets suggest a public one."""
    in_brackets = _IN_BRACKETS in names
    if table.has(beside := joined(folder, module)) and not in_brackets:
        return [beside]
    found = table.derived(_headers, module.removeprefix("./"))
    first, slash, _ = module.partition("/")
    if (first + slash).removesuffix(".h") in _SYSTEM_HEADERS or not (slash or "." in module):
        # Only a C library or a kernel has the real ones.
        return [path for path in found if path == f"include/{module}"]
    if in_brackets and not slash:
        public = ("", "include", "inc", "src", module.rpartition(".")[0])
        found = [
            path
            for path in found
            if f"/{path}".split("/")[-2] in public or not _BUNDLED.isdisjoint(path.split("/"))
        ]
        found = [path for path in found if path != beside] or found  # which quotes would have meant
    return nearest(folder, found)


def _headers(table: PathTable, module: str) -> list[str]:
    return [path for path in table.ending_like(module) if f"/{path}".endswith(f"/{module}")]


def _grammar(entry_point: str, *query_names: str) -> Grammar:
    return _TableGrammar(entry_point, queries(*query_names), _read_import, declared_name, _repair)


_CPP_EXTENSIONS = "h cc cpp cxx c++ hh hpp hxx h++ inl ipp tcc cu cuh"
_C = Language(
    "c",
    "c",
    _grammar("tree_sitter_c.language", "c"),
    modules=ModuleSystem(f"c {_CPP_EXTENSIONS}", _resolve, package_stem=None),
    keywords="NULL const static struct void",
    test_names=r"test_(.+)\.(?:c|cc|cpp)|(.+)_(?:unit)?test\.(?:c|cc|cpp)",
    diff_driver=DiffDriver("cpp", "c h cc cpp cxx hpp"),
    implies_self=True,
)
DIALECTS = (
    _C,
    _C._replace(
        name="cpp",
        extensions=_CPP_EXTENSIONS,
        outline=_grammar("tree_sitter_cpp.language", "c", "cpp"),
    ),
)
