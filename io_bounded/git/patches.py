"""A unified diff as data: for each file, the runs of lines that it removes and adds."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from msgspec import Struct

from io_bounded.credentials.masking import masked_text
from io_bounded.errors import WherefixError

if TYPE_CHECKING:
    from unidiff.patch import Hunk, PatchSet

# A larger change is no single fix, and reading it would take seconds.
MAX_DIFF_BYTES, MAX_PATCH_FILES = 4 << 20, 2000
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # of `git diff --color=always`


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


def _parsed(text: str, name: str = "the patch") -> "PatchSet":
    from unidiff.errors import UnidiffParseError  # few queries have a diff
    from unidiff.patch import PatchSet

    try:
        return PatchSet(text)
    except UnidiffParseError as error:
        cause = " ".join(masked_text(str(error)).split())  # before the cut, which could disguise a token
        raise WherefixError(f"{name} is malformed: {cause[:100]}") from None


def parse_patch(text: str, name: str = "the patch") -> list[FilePatch]:
    return [
        FilePatch(
            _path(file.source_file, "a/"),
            _path(file.target_file, "b/"),
            tuple(run for number, hunk in enumerate(file) for run in _runs(hunk, number)),
        )
        for file in _parsed(text, name)
    ]


def without_file(text: str, path: str) -> str:
    return "".join(str(file) for file in _parsed(text) if _path(file.source_file, "a/") != path)


def parse_diff(text: str, name: str) -> tuple[FilePatch, ...]:
    """One that a user gives, which must hold a change and be of a size to review."""
    if len(text) > MAX_DIFF_BYTES:
        raise WherefixError(
            f"{name} is larger than {MAX_DIFF_BYTES >> 20} MiB: leave generated files out of it"
        )
    files = parse_patch(_COLOUR.sub("", text.removeprefix("\ufeff")).replace("\r\n", "\n"), name)
    if not files:
        raise WherefixError(f"{name} holds no change: give a unified diff, as `git diff` writes")
    if len(files) > MAX_PATCH_FILES:
        raise WherefixError(f"{name} changes {len(files):,} files, and the limit is {MAX_PATCH_FILES:,}")
    return tuple(files)


def _runs(hunk: "Hunk", number: int) -> Iterator[Run]:
    # An empty side is numbered by the line above it.
    old, new = hunk.source_start + (not hunk.source_length), hunk.target_start + (not hunk.target_length)
    shown = (line for line in hunk if line.is_context or line.is_added or line.is_removed)
    groups = [list(group) for _, group in groupby(shown, lambda line: line.is_context)]
    for place, lines in enumerate(groups):
        removed = tuple(line.value.rstrip("\r\n") for line in lines if not line.is_added)
        added = tuple(line.value.rstrip("\r\n") for line in lines if not line.is_removed)
        if not lines[0].is_context:
            sides = groups[place - 1][-1:] * (place > 0) + [
                after[0] for after in groups[place + 1 : place + 2]
            ]
            yield Run(old, new, removed, added, tuple(line.value.rstrip("\r\n") for line in sides), number)
        old, new = old + len(removed), new + len(added)


def _path(name: str, prefix: str) -> str:
    if name.startswith('"'):  # git writes unusual names as C strings
        name = name[1:-1].encode().decode("unicode_escape").encode("latin-1").decode(errors="replace")
    return "" if name == "/dev/null" else name.removeprefix(prefix)
