"""Java."""

import re
from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from domain_workers.languages.language import Language
from domain_workers.languages.outline import Import, Outline
from domain_workers.languages.paths import ModuleSystem, PathTable, nearest
from domain_workers.languages.syntax.grammar import Grammar, queries
from domain_workers.languages.syntax.names import Imported, text_of
from domain_workers.languages.syntax.types import MAX_OPEN_IMPORTS, foreign_types
from io_bounded.git.command import DiffDriver
from partitions.manifests.gradle import GRADLE
from partitions.manifests.maven import MAVEN

_SOURCES = (".java", ".kt", ".scala")
_JDK = ("java.", "javax.")
_MANY_ANGLES = re.compile(rb"(<(?:[^<;{}]*+<){127})([^;{}]*)")


def _cap_angle_brackets(content: bytes) -> bytes:
    """The Java parser reads each `<` of a statement both as a comparison and as a type argument list."""
    return _MANY_ANGLES.sub(lambda statement: statement[1] + statement[2].replace(b"<", b"+"), content)


def _read_import(declaration: Node) -> Iterator[Imported]:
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


class _PackageGrammar(Grammar):
    """A class of the file's own package needs no import, so the package's clause stands for one."""

    def read(self, captures: dict[str, list[Node]], content: bytes) -> Outline:
        outline = super().read(captures, content)
        names = foreign_types(captures, content, outline)
        imports, wildcards = [], 0
        if names and (clauses := captures.get("package")):
            package = min(clauses, key=lambda node: node.start_byte)
            imports.append(Import(text_of(package), names, content.count(b"\n", 0, package.start_byte) + 1))
        for statement in outline.imports:
            is_package = statement.names == ("*",) and statement.module.islower()
            is_open = is_package and wildcards < MAX_OPEN_IMPORTS and not statement.module.startswith(_JDK)
            wildcards += is_open
            imports.append(replace(statement, names=("*", *names)) if is_open else statement)
        return replace(outline, imports=imports)


def _resolve(table: PathTable, folder: str, module: str, names: tuple[str, ...]) -> list[str]:
    parts = module.split(".")
    # A member, or a class inside another, lies in the outermost class's file.
    size = next((place for place, part in enumerate(parts, 1) if part[:1].isupper()), 0)
    classes = [parts[:size]] if size else [[*parts, name] for name in names if name != "*"] or [parts]
    return [path for name in classes for path in nearest(folder, table.derived(_files_of, "/".join(name)))]


def _files_of(table: PathTable, name: str) -> list[str]:
    """Not `src/main/java/shaded/org/x/A.java` for `org.x.A`: a package starts at the sources' root."""
    files = (path for path in table.modules_ending(name.split("/")) if path.endswith(_SOURCES))
    return [path for path in files if not re.search(r"(?:^|/)src/\w+/java/[\w/]+$", path.rpartition(name)[0])]


_MODULES = ModuleSystem("java", _resolve, package_stem=None)
JAVA = Language(
    "java",
    "java",
    _PackageGrammar("tree_sitter_java.language", queries("java"), _read_import, repair=_cap_angle_brackets),
    modules=_MODULES,
    interpreters="java jbang",
    keywords="case catch extends false implements instanceof new null package private protected public "
    "static super switch this throw throws true void",
    test_names=r"(.*[a-z0-9])Tests?\.java",
    manifests=MAVEN + GRADLE,
    diff_driver=DiffDriver("java", "java"),
    implies_self=True,
)
