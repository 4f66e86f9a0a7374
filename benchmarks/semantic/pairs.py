"""A training pair is a fix's message and one function that the fix changed, as it was before.

The pairs of a repository are stored as `owner__name.jsonl.gz`, one `Fix` a line.
"""

import gzip
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

SUFFIX = ".jsonl.gz"


class Function(msgspec.Struct, frozen=True, gc=False):
    path: str
    name: str  # qualified within the file: "Class.method"
    body: str  # from its first line, decorators and doc comment included; a long one is cut


class Fix(msgspec.Struct, frozen=True):
    repository: str  # "owner/name"
    commit: str
    parent: str
    time: int  # of the commit, in seconds since 1970
    message: str
    test_text: str  # lines added to tests
    changelog_text: str  # lines added to change logs
    paths: list[str]  # source files changed, added or deleted
    changed: list[Function]
    siblings: list[Function]  # unchanged functions of the same files


def read_fixes(path: Path) -> Iterator[Fix]:
    decoder = msgspec.json.Decoder(Fix)
    with gzip.open(path) as lines:
        yield from map(decoder.decode, lines)


def write_fixes(path: Path, fixes: Iterable[Fix]) -> None:
    """The file appears whole or not at all, so an interrupted run can be resumed."""
    partial = path.with_suffix(".partial")
    partial.write_bytes(gzip.compress(msgspec.json.Encoder().encode_lines(fixes), compresslevel=3, mtime=0))
    partial.replace(path)
