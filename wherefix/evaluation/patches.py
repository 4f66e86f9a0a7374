"""Where a patch edits the files that existed before it."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from unidiff.errors import UnidiffParseError
from unidiff.patch import Hunk, PatchSet

from io_bounded.errors import WherefixError


class Edit(NamedTuple):
    line: int  # of the old file: a line that is removed or replaced; for a pure insertion, the line above it
    inserted: str | None = None  # a pure insertion's first line that is not blank
    at_top: bool = False  # inserted above line 1, which stands in for the line that is not there


def edits_of(patch: str) -> dict[str, list[Edit]]:
    """By path in the old tree."""
    try:
        files = PatchSet(patch)
    except UnidiffParseError as error:
        raise WherefixError(f"the patch is malformed: {' '.join(str(error).split())[:100]}") from error
    return {
        _old_path(file.source_file): [edit for hunk in file for edit in _edits_in(hunk)]
        for file in files
        if file.source_file != "/dev/null"
    }


def edited_lines(patch: str) -> dict[str, list[int]]:
    return {path: sorted({edit.line for edit in edits}) for path, edits in edits_of(patch).items()}


def _edits_in(hunk: Hunk) -> Iterator[Edit]:
    above = hunk.source_start - (hunk.source_length > 0)
    for is_context, run in groupby(hunk, lambda line: line.is_context):
        lines = list(run)
        old = [line.source_line_no for line in lines if line.source_line_no is not None]
        added = [line.value for line in lines if line.is_added]
        if old:
            above = old[-1]
            yield from map(Edit, () if is_context else old)
        elif added:
            yield Edit(max(above, 1), next(filter(str.strip, added), ""), at_top=above == 0)


def _old_path(name: str) -> str:
    if name.startswith('"'):  # git writes unusual names as C strings
        name = name[1:-1].encode().decode("unicode_escape").encode("latin-1").decode(errors="replace")
    return name.removeprefix("a/")
