"""The registry of languages, and the tables that follow from it."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile

from domain_workers.languages import (
    c,
    csharp,
    documents,
    elixir,
    go,
    java,
    javascript,
    kotlin,
    notebook,
    objc,
    php,
    python,
    ruby,
    rust,
    scala,
    shell,
    swift,
)
from domain_workers.languages.language import Language
from domain_workers.languages.outline import Outline
from domain_workers.languages.path_index import PathIndex, Stems
from domain_workers.languages.paths import ModuleSystem, PathTable
from domain_workers.registry import Registry
from io_bounded.git.command import DiffDriver
from partitions.manifests.nx import NX
from partitions.manifests.pub import PUB
from partitions.manifests.reader import Reader
from partitions.manifests.workspace import Workspace
from partitions.roles import Conventions

LANGUAGES = Registry(
    python.PYTHON,
    notebook.NOTEBOOK,
    java.JAVA,
    go.GO,
    *javascript.DIALECTS,
    rust.RUST,
    *c.DIALECTS,
    csharp.CSHARP,
    ruby.RUBY,
    php.PHP,
    shell.SHELL,
    objc.OBJC,
    swift.SWIFT,
    kotlin.KOTLIN,
    scala.SCALA,
    elixir.ELIXIR,
    *documents.FORMATS,
)
TEXT = Language("text", "", lambda _: Outline())  # any other file


def _by_word(words_of: Callable[[Language], str]) -> Callable[[], dict[str, Language]]:
    return LANGUAGES.derived(lambda: {word: one for one in LANGUAGES for word in words_of(one).split()})


extensions = _by_word(lambda language: language.extensions)
keywords = _by_word(lambda language: language.keywords)
_file_names = _by_word(lambda language: language.file_names)
_interpreters = _by_word(lambda language: language.interpreters)


def language_of(path: str, head: bytes = b"") -> Language:
    """By the extension or, without one, by the name or the shebang line in `head`, the content's start."""
    stem, _, extension = path.rpartition("/")[2].rpartition(".")
    if stem:
        return extensions().get(extension.lower(), TEXT)
    if named := _file_names().get(extension):
        return named
    known = _interpreters()
    return next((known[program] for program in _programs(head) if program in known), TEXT)


def _programs(head: bytes) -> Iterator[str]:
    """Each word of the shebang lines as a program's name, since launchers such as `env` come first."""
    lines = head.decode("utf-8-sig", "replace").splitlines()
    words = " ".join(line[2:] for line in takewhile(lambda line: line.startswith("#!"), lines)).split()
    for flag in ("-i", "--command"):  # Nix lists packages too, and names the interpreter after these.
        if flag in words and any(word.endswith(("nix-shell", "nix")) for word in words):
            words = words[words.index(flag) :]
    for word in words:
        name = re.split(r"[/\\]|^-[a-z]*S|^--split-string=", word)[-1].strip("\"'").removesuffix(".exe")
        yield re.sub(r"(?:-?\d|@).*", "", name)  # without a version: python3.13t, tsx@4


def outline_of(content: bytes, language: Language) -> Outline:
    """What `content` defines, imports and calls."""
    content = content.removeprefix(b"\xef\xbb\xbf")
    if b"\r" in content:  # one byte is found many times faster than two
        content = content.replace(b"\r\n", b"\n")
    for other in LANGUAGES:
        if other.claims and other.claims[0] == language.name and other.claims[1](content):
            return other.outline(content)
    return language.outline(content)


def module_systems() -> list[ModuleSystem]:
    return [language.modules for language in LANGUAGES if language.modules]


def path_table(paths: Iterable[str], workspace: Workspace | None = None) -> PathTable:
    systems = module_systems()
    return PathTable(PathIndex.of(sorted(paths), Stems(systems)), systems, workspace or Workspace())


def manifest_readers() -> list[Reader]:
    """Return each language's readers, and those of Nx and Dart, which belong to no language here."""
    return sorted({*NX, *PUB, *(reader for language in LANGUAGES for reader in language.manifests)})


def diff_drivers() -> list[DiffDriver]:
    return [language.diff_driver for language in LANGUAGES if language.diff_driver]


@LANGUAGES.derived
def conventions() -> Conventions:
    written_in = extensions() | {e: one for one in LANGUAGES for e in one.unparsed_extensions.split()}
    return Conventions(
        code={extension: one.test_names for extension, one in written_in.items() if not one.is_prose},
        prose={extension for extension, one in written_in.items() if one.is_prose},
        ships_test_packages={extension for extension, one in written_in.items() if one.ships_test_packages},
    )
