"""A language holds all that wherefix knows about one kind of file. Lists of words are separated by spaces."""

from collections.abc import Callable
from typing import NamedTuple

from domain_workers.languages.outline import Outline
from domain_workers.languages.paths import ModuleSystem
from io_bounded.git.command import DiffDriver
from partitions.manifests.reader import Reader


class Language(NamedTuple):
    name: str
    extensions: str
    outline: Callable[[bytes], Outline]  # a `Grammar`, for code
    interpreters: str = ""  # as a shebang line names them
    file_names: str = ""  # of its files without an extension
    unparsed_extensions: str = ""  # of code that follows its conventions and not its grammar
    claims: tuple[str, Callable[[bytes], bool]] | None = None  # another language's files that pass this test
    modules: ModuleSystem | None = None  # without one, an import is the ending of a path
    constructors: str = ""  # methods that are called by their class's name
    implies_self: bool = False  # a method calls another of its class by the name alone
    keywords: str = ""  # which are no names when an issue quotes code
    test_names: str = ""  # a pattern for a test's file name; its group is the stem of the file under test
    ships_test_packages: bool = False  # a nested folder called `test` is usually a framework's test client
    manifests: tuple[Reader, ...] = ()  # from `partitions.manifests`
    diff_driver: DiffDriver | None = None  # without one, the history does not know its functions
    searched: Callable[[bytes], bytes] = bytes  # blanks what is not to be searched; no line may move
    is_prose: bool = False
