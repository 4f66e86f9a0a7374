"""A unified diff as data: for each file, the runs of lines that it removes and adds.

The libraries for this guess where a name with spaces ends, and pass over hunks that they do not know.
Here, a diff that cannot be read in full is an error that names the line.
"""

import codecs
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct

from io_bounded.errors import WherefixError

# A larger change is no single fix, and reading it would take seconds.
MAX_DIFF_BYTES, MAX_PATCH_FILES = 4 << 20, 2000
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # of `git diff --color=always`
_HEADER_LINE = re.compile(
    r"(diff --git|(?:old|new|deleted file|new file) mode|(?:copy|rename) (?:from|to)"
    r"|(?:dis)?similarity index|index|---|\+\+\+) (.*)"
)
_HUNK_HEADER = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
_COMBINED = ("diff --cc ", "diff --combined ", "@@@ -", "* Unmerged path ")
# After a hunk, a line of dashes opens a mail's signature, a commit's summary or the next file.
_BODY_LINE = re.compile(r"\+| .*\S|-(?!-+ *$|-- )")
_ABSENT = ("1970-01-01 ", "1969-12-31 ", "(nonexistent)")  # the stamps of `diff -N` and of Subversion
_LINK_MODES = ("120000", "160000")  # of a symbolic link and of a submodule
_MODE_KEYS = ("index", "new file mode", "deleted file mode")  # the lines of a header that end in a mode


class Run(Struct, frozen=True):
    """Neighbouring changed lines."""

    old_line: int  # the first that is removed, or the one that the added lines go before
    new_line: int
    removed: tuple[str, ...]
    added: tuple[str, ...]
    beside: tuple[str, ...]  # the unchanged line on either side, where the diff shows it
    hunk: int  # its number in the file


class FilePatch(Struct, frozen=True):
    old: str  # empty for a file that the patch creates
    new: str  # empty for one that it deletes
    runs: tuple[Run, ...]


class _Section(NamedTuple):
    """The part of a diff that is about one file."""

    patch: FilePatch
    header: dict[str, str]  # the rest of each line, by its first words
    start: int  # among the diff's lines, from 0
    end: int

    @property
    def changes_content(self) -> bool:
        """Tell whether a file's content changes, and not just its mode or a link's or submodule's target."""
        if any(self.header.get(key, "").endswith(_LINK_MODES) for key in _MODE_KEYS):
            return False
        return bool(self.patch.runs) or self.patch.old != self.patch.new or "index" in self.header


def parse_patch(text: str, name: str = "the patch") -> list[FilePatch]:
    return [section.patch for section in _Reader(text, name).sections()]


def without_file(text: str, path: str) -> str:
    reader = _Reader(text, "the patch")
    kept = [section for section in reader.sections() if section.patch.old != path]
    return "".join(f"{line}\n" for section in kept for line in reader.lines[section.start : section.end])


def parse_diff(text: str, name: str) -> tuple[FilePatch, ...]:
    """Read a diff that a user gives. It must be of a size to review, and change each file once."""
    if len(text) > MAX_DIFF_BYTES:
        raise WherefixError(
            f"{name} is larger than {MAX_DIFF_BYTES >> 20} MiB: leave generated files out of it"
        )
    text = _COLOUR.sub("", text.removeprefix("\ufeff")).replace("\r\n", "\n")
    sections = []
    for section in _Reader(text, name).sections():
        sections.append(section)
        if len(sections) > MAX_PATCH_FILES:
            raise WherefixError(f"{name} changes more than {MAX_PATCH_FILES:,} files: check a part of it")
    if not any("diff --git" in section.header for section in sections) and re.search("(?m)^Only in ", text):
        raise WherefixError(
            f"{name} leaves out the files that are only on one side: make it with `diff -ruN`"
        )
    if text.strip() and not sections:
        raise WherefixError(f"{name} holds no change: give a unified diff, as `git diff` writes")
    sections = [section for section in sections if section.changes_content]
    seen: set[str] = set()
    for patch, header, start, _ in sections:
        if "copy from" in header:
            raise WherefixError(
                f"{name} copies a file at line {start + 1}, without its content: "
                "make it with `git diff --no-renames`"
            )
        paths = {patch.old, patch.new} - {""}
        if again := paths & seen:
            raise WherefixError(
                f"{name} changes {min(again)!r} a second time at line {start + 1}, as a series of patches "
                "does: give one diff of the whole, such as `git diff main...topic`"
            )
        seen |= paths
    return tuple(section.patch for section in sections)


class _Reader:
    def __init__(self, text: str, name: str) -> None:
        self.lines = text.removesuffix("\n").split("\n")
        self._name = name
        self._at = 0

    def sections(self) -> Iterator[_Section]:
        """Yield each file's part. The text between them, such as a commit's message, is passed over."""
        while self._at < len(self.lines):
            line = self._line()
            if line.startswith(_COMBINED):
                raise WherefixError(
                    f"{self._name} is a combined diff, of a merge, at line {self._at + 1}: "
                    "compare with one parent, as `git diff HEAD` or `git show --first-parent` does"
                )
            if line.startswith("@@ -"):
                raise self._malformed("this hunk follows no file's header")
            if line.startswith("diff --git ") or (line.startswith("--- ") and self._line(1)[:4] == "+++ "):
                yield self._section()
            else:
                self._at += 1

    def _section(self) -> _Section:
        start, header = self._at, dict[str, str]()
        while "+++" not in header and (found := _HEADER_LINE.match(self._line())) and found[1] not in header:
            header[found[1]] = found[2].rstrip(" \r")  # git ends a name that has spaces with a tab
            self._at += 1
        runs: list[Run] = []
        hunk = 0
        while self._finds_hunk():
            runs += self._hunk(hunk)
            hunk += 1
        if not hunk and ("---" in header or len(header) == 1):
            raise self._malformed("a hunk should start here")
        return _Section(FilePatch(*_paths(header, runs), tuple(runs)), header, start, self._at)

    def _finds_hunk(self) -> bool:
        """Move over empty lines, and tell whether a hunk starts there."""
        while self._at < len(self.lines) and not self._line().strip():
            self._at += 1
        return self._line().startswith("@@ ")

    def _hunk(self, number: int) -> list[Run]:
        if (found := _HUNK_HEADER.match(self._line())) is None:
            raise self._malformed("the hunk's header lacks its line numbers")
        old, old_left, new, new_left = map(int, found.groups("1"))
        # An empty side is numbered by the line above it.
        old, new = old if old_left else old + 1, new if new_left else new + 1
        body = []
        self._at += 1
        while old_left or new_left:
            line = self._line().rstrip("\r") or " "  # editors and mailers strip an empty line's space
            if self._at >= len(self.lines) or line[0] not in " -+\\":
                raise self._malformed("the hunk is shorter than its header says")
            if line[0] in " -":
                old_left -= 1
            if line[0] in " +":
                new_left -= 1
            if min(old_left, new_left) < 0:
                raise self._malformed("the hunk is longer than its header says")
            if line[0] != "\\":
                body.append(line)
            self._at += 1
        if self._line().startswith("\\"):  # "No newline at end of file"
            self._at += 1
        if _BODY_LINE.match(self._line()):
            raise self._malformed("the hunk is longer than its header says")
        return list(_runs(body, old, new, number))

    def _line(self, ahead: int = 0) -> str:
        return self.lines[self._at + ahead] if self._at + ahead < len(self.lines) else ""

    def _malformed(self, cause: str) -> WherefixError:
        return WherefixError(f"{self._name} is malformed at line {self._at + 1}: {cause}")


def _runs(body: list[str], old: int, new: int, hunk: int) -> Iterator[Run]:
    groups = [list(group) for _, group in groupby(body, lambda line: line[0] == " ")]
    for place, lines in enumerate(groups):
        removed = tuple(line[1:] for line in lines if line[0] != "+")
        added = tuple(line[1:] for line in lines if line[0] != "-")
        if lines[0][0] != " ":
            above = groups[place - 1][-1:] if place else []
            below = groups[place + 1][:1] if place + 1 < len(groups) else []
            yield Run(old, new, removed, added, tuple(line[1:] for line in above + below), hunk)
        old, new = old + len(removed), new + len(added)


def _paths(header: dict[str, str], runs: list[Run]) -> tuple[str, str]:
    """Return a file's old and new path. Only git's own words make a rename: `diff -u` compares two copies."""
    for verb in ("rename", "copy"):
        if f"{verb} from" in header and f"{verb} to" in header:
            return _unquoted(header[f"{verb} from"]), _unquoted(header[f"{verb} to"])
    (old, _, old_stamp), (new, _, new_stamp) = (header.get(key, "").partition("\t") for key in ("---", "+++"))
    # A tree that was unpacked from an archive may have the same stamp on files that exist.
    is_whole = len(runs) == 1 and not runs[0].beside and runs[0].old_line == runs[0].new_line == 1
    is_created = old == "/dev/null" or (is_whole and not runs[0].removed and old_stamp.startswith(_ABSENT))
    is_deleted = new == "/dev/null" or (is_whole and not runs[0].added and new_stamp.startswith(_ABSENT))
    names = [name for name in (old, new) if name not in ("", "/dev/null")]
    if len(names) < 2 and "diff --git" in header:
        # Both names are the same but for their prefixes, so the space in the middle parts them.
        words = header["diff --git"].split(" ")
        names = [" ".join(words[: len(words) // 2]), " ".join(words[len(words) // 2 :])]
    elif len(names) == 1:
        names = [_unquoted(names[0]).removeprefix("b/" if is_created else "a/")] * 2
    path = _common_path(*map(_unquoted, names)) if names else ""
    return (
        "" if is_created or "new file mode" in header else path,
        "" if is_deleted or "deleted file mode" in header else path,
    )


def _common_path(old: str, new: str) -> str:
    """Return the path that two names share behind their prefixes, or else the one that is no backup."""
    if old.startswith("a/") and new.startswith("b/"):
        old, new = old[2:], new[2:]
    rest = new.partition("/")[2]
    if old != new and rest and rest == old.partition("/")[2]:
        return rest
    return (old if new.startswith(old) else new).removeprefix("./")


def _unquoted(name: str) -> str:
    """Return a file name without the C-style quoting that git gives to unusual ones."""
    if not re.fullmatch(r'"(?:[^"\\]|\\["\\abtnvfr]|\\[0-3][0-7]{2})*+"', name):
        return name
    content = codecs.decode(name[1:-1].encode(errors="replace"), "unicode_escape").encode("latin-1")
    return content.decode(errors="replace")
