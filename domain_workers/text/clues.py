"""Clues: an issue after intake, in the pieces that the channels use."""

from typing import Literal

from msgspec import Struct

from io_bounded.coverage import Spectrum

# What a frame's path leads into, if not the reporter's checkout.
Origin = Literal[
    "",
    "runtime",  # the language's or the system's own code
    "dependency",  # a copy of a named package, which may be this very project
    "installed",  # a folder of importable modules, whichever projects they come from
    "namespace",  # nothing: it is built from the name of a package, as on the JVM
    "bundle",  # many sources built into one file
]
# Who points at a path, if it is more than mentioned.
NamedBy = Literal[
    "",
    "reporter",  # a sentence or a link gives its line, or a patch changes it
    "error",  # an error's message names it, or output gives a line of a template or the like
    "logger",  # it is only the place of a logging call
]
HTTP_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")


class Frame(Struct, frozen=True):
    """One frame of a stack trace, or one row of a profile."""

    path: str  # as printed, with forward slashes; "" when the trace gives none
    line: int  # 0 when the trace gives none
    function: str  # dotted, without package, receiver marks or arguments: "Class.method"; may be ""
    depth: int  # 0 where the root cause was raised, rising through its callers and then its wrappers
    trace: int = 0  # which of the issue's traces, in reading order; an error and its causes are one
    code: str = ""  # the source line, when the trace shows it
    is_aside: bool = False  # its stack is shown beside the failing one: an idle thread's, an allocation's
    origin: Origin = ""
    inner: str = ""  # the path inside that origin
    ecosystem: str = ""  # as in `Package`
    package: str = ""  # a dependency's name; folders inside it may follow
    module: str = ""  # where the path is no source's: the likely ending of that, without an extension
    extensions: str = ""  # that its source may have, separated by spaces
    own_time: float = 0.0  # in a profile: spent in the function itself, in its table's unit


class Mention(Struct, frozen=True):
    """A name that may be defined in the repository: `QuerySet.union` has two parts."""

    parts: tuple[str, ...]
    count: int = 1
    in_title: bool = False
    in_code: bool = False  # in a code span or a script, as opposed to prose, logs or traces
    in_prose: bool = False  # in a sentence, inside a code span or not
    called: bool = False


class PathMention(Struct, frozen=True):
    """A file named outside a stack trace: by path, by `path:line`, by a link, or in a diff."""

    path: str  # forward slashes; a link's is what follows the revision
    line: int = 0
    end_line: int = 0
    named_by: NamedBy = ""
    revision: str = ""  # a link's: a commit's id, a tag or a branch
    as_frame: Frame | None = None  # given if the path leads into an installed package or into build output


class Route(Struct, frozen=True):
    """An HTTP request to the project."""

    path: str  # from its slash, without the query
    method: str = ""


class Clues(Struct, frozen=True):
    """`title`, `prose`, `code` and `output` divide among them the words that are worth searching for."""

    title: str
    prose: str = ""
    code: str = ""  # scripts, commands, configuration, diffs
    output: str = ""  # logs and stack traces
    mentions: tuple[Mention, ...] = ()
    paths: tuple[PathMention, ...] = ()
    possible_paths: tuple[PathMention, ...] = ()  # paths only if the repository has such a file: "menu.gd"
    options: tuple[str, ...] = ()  # flags and settings as typed: "--keep-db", "max-line-length"
    messages: tuple[str, ...] = ()  # error and warning texts and quoted phrases, without the error's type
    chains: tuple[tuple[str, ...], ...] = ()  # printed errors, each in parts: its wrappers', then its cause's
    routes: tuple[Route, ...] = ()
    codes: tuple[str, ...] = ()  # of rules and diagnostics: "E501"
    printed: str = ""  # `output` without the frames, whose qualified names read like their callers' imports
    exceptions: tuple[str, ...] = ()  # error types, unqualified
    frames: tuple[Frame, ...] = ()
    sub_issues: tuple[str, ...] = ()  # separate asks or symptoms; at least one
    headline: str = ""  # the title as it was written
    written: str = ""  # all but the boilerplate as it was written, the most telling parts first
    quotable: tuple[str, ...] = ()  # the prose, the code and the output without frames, as they were written
    spectrum: Spectrum | None = None  # of the failing tests that came with the issue

    def text(self) -> str:
        """For a model to read. Its end may be cut."""
        return self.written or self.title
