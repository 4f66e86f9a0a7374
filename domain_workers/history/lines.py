"""Blame by content: a commit wrote a line if it added that text and did not merely move or restyle it.

Unlike line numbers, the text needs no walk through the commits in between, and survives merges and renames.
"""

import re
from array import array
from zlib import crc32

_LAYOUT = b" \t\r\"',;()\\"  # what formatters add and remove
_SHORTEST = 6  # bytes; `else:` and `}` are anybody's
_MAX_LINES = 600  # of one file in one commit, which bounds the record of a generated table
_ADDED, _REMOVED = re.compile(rb"\n\+([^\n]*)"), re.compile(rb"\n-([^\n]*)")


def line_key(line: str) -> int | None:
    bare = line.encode(errors="replace").translate(None, _LAYOUT)
    return crc32(bare) if len(bare) >= _SHORTEST else None


def written_lines(hunks: bytes) -> bytes | None:
    """Their uint32 keys. None if only the layout changed."""
    bare = hunks.translate(None, _LAYOUT)
    added, removed = _ADDED.findall(bare), _REMOVED.findall(bare)
    if b"".join(added) == b"".join(removed):
        return None
    new = sorted({*added[:_MAX_LINES]}.difference(removed))
    return array("I", [crc32(line) for line in new if len(line) >= _SHORTEST]).tobytes()
