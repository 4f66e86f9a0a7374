"""Scala 2 and 3."""

from collections.abc import Iterator

from tree_sitter import Node

from domain_workers.languages.jvm_packages import SCALA_MODULES, PackageGrammar
from domain_workers.languages.language import Language
from domain_workers.languages.syntax.grammar import queries
from domain_workers.languages.syntax.names import MAX_NAME, Imported, original_name, text_of
from io_bounded.git.command import DiffDriver
from partitions.manifests.sbt import SBT


def _read_name(node: Node) -> str:
    return text_of(node).strip("`").replace(".", " ")


def _read_import(statement: Node) -> Iterator[Imported]:
    """As Java would write them: `import a.{B, C => D}, e._` is `a.B`, `a.C`, and all of `e`."""
    clauses: list[list[Node]] = [[]]
    for child in statement.children:
        if child.type == ",":
            clauses.append([])
        elif child.is_named and not child.is_extra:
            clauses[-1].append(child)
    for *path, last in filter(None, clauses):
        package = ".".join(map(_read_name, path)).removeprefix("_root_.")[:MAX_NAME]
        for selector in last.named_children if last.type == "namespace_selectors" else [last]:
            if selector.type == "namespace_wildcard":
                yield package, ("*",)
            elif selector.type.endswith("identifier"):
                yield f"{package}.{original_name(selector).strip('`')}".lstrip("."), ()


SCALA = Language(
    "scala",
    "scala sc",
    PackageGrammar(
        "tree_sitter_scala.language", queries("scala"), _read_import, _read_name, opens_long_functions=True
    ),
    modules=SCALA_MODULES,
    interpreters="scala scala-cli amm",
    constructors="this",
    test_names=r"(.*[a-z0-9])(?:Tests?|Suite)\.scala",
    manifests=SBT,
    diff_driver=DiffDriver(
        "scala",
        "scala",
        (r"^[ \t]*((@[A-Za-z]+ |[a-z]+(\[[A-Za-z]+\])? )*(def|class|trait|object|enum) .*)",),
    ),
    implies_self=True,
)
