"""Where a patch edits the files that existed before it."""

from unidiff import PatchSet, UnidiffParseError

from io_bounded.errors import WherefixError


def edited_lines(patch: str) -> dict[str, list[int]]:
    """By path, the old file's lines that are removed or replaced; for a pure insertion, the line above it."""
    try:
        files = PatchSet(patch)
    except UnidiffParseError as error:
        raise WherefixError(f"the patch is malformed: {' '.join(str(error).split())[:100]}") from error
    edits: dict[str, list[int]] = {}
    for file in files:
        if file.source_file == "/dev/null":
            continue
        lines: set[int] = set()
        for hunk in file:
            above = hunk.source_start - (hunk.source_length > 0)
            for line in hunk:
                if line.source_line_no is not None:
                    above = line.source_line_no
                if line.is_removed or line.is_added:
                    lines.add(max(above, 1))
        edits[file.source_file.removeprefix("a/")] = sorted(lines)
    return edits
