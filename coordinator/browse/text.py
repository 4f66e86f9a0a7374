"""Search for the lines that have a text or a name, with those of code first."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from enum import IntEnum
from itertools import zip_longest
from typing import NamedTuple

from coordinator.browse.entities import MAX_NAME_CHARS
from coordinator.browse.files import files_spelling, files_with
from coordinator.cluster.indexer import Index
from domain_workers.index.analysis import owner_of
from domain_workers.index.line_kinds import is_remark, line_kinds
from domain_workers.languages import language_of
from domain_workers.languages.outline import last_name
from io_bounded.errors import WherefixError
from io_bounded.reads import lines_in
from io_bounded.snapshot.inventory import Unreadable
from partitions.roles import Role

_MAX_READ = 10_000  # files for one search, which takes a few seconds
_INLINE_TESTS = (".rs",)  # the word index leaves out the tests that stand inside these files


class LineGroup(IntEnum):
    """Where a line stands, in the order of interest."""

    CODE = 0
    TESTS = 1
    COMMENTS = 2
    OTHER_FILES = 3  # docs, configuration, and generated or vendored code


class Occurrence(NamedTuple):
    group: LineGroup
    path: str
    line: int
    text: str
    entity: str = ""


class Occurrences(NamedTuple):
    counts: Counter[LineGroup]  # of all the lines
    files: int
    first: list[Occurrence]  # within the limit


def find_text(index: Index, text: str, is_wanted: Callable[[str], bool], limit: int) -> Occurrences:
    """Find the lines with a text. Files are chosen by terms, so half a word may not be found."""
    if not 0 < len(text.strip()) <= MAX_NAME_CHARS or "\n" in text:
        raise WherefixError(f"cannot search for that text: give one line of 1 to {MAX_NAME_CHARS} characters")
    paths = list(filter(is_wanted, files_with(index, text)))
    if len(paths) > _MAX_READ:
        raise WherefixError(
            f"{len(paths):,} files may hold that text: add a rarer word, or narrow with include"
        )
    paths += filter(is_wanted, _files_with_inline_tests(index))
    return _occurrences(index, paths, text, re.compile(re.escape(text)), limit)


def find_uses(index: Index, path: str, name: str, limit: int) -> Occurrences:
    """Find the lines that spell a name which is no entity, such as a constant or a field of this file."""
    word = last_name(name.replace("::", "."))
    whole_word = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
    if not word or not any(map(whole_word.search, index.lines(path))):
        raise WherefixError(f"{path!r} defines no {name!r}: search for the name first")
    paths = files_spelling(index, word, lambda _: True) + _files_with_inline_tests(index)
    return _occurrences(index, paths, word, whole_word, limit)


def _files_with_inline_tests(index: Index) -> list[str]:
    return [path for path in index.pool.paths() if path.endswith(_INLINE_TESTS)]


def _occurrences(
    index: Index, paths: Iterable[str], text: str, pattern: re.Pattern[str], limit: int
) -> Occurrences:
    """Count the lines that match a pattern, which implies `text`. Only the files shown are outlined."""
    unread, spelling = sorted(set(paths)), text.encode(errors="replace")
    found: list[Occurrence] = []
    for done, path in enumerate(unread):
        index.progress("reading", done, len(unread))
        with suppress(Unreadable):  # it was edited since the snapshot
            if spelling in (content := index.plan.snapshot.read(path)):
                found += _occurrences_in(path, index.plan.role_of(path), content, pattern)
    first = sorted(found)[:limit]
    files = index.pool.structures(one.path for one in first)
    for place, one in enumerate(first):
        file = files[one.path]
        first[place] = one._replace(entity=file.entities[owner_of(file.rows, one.line)].name)
    return Occurrences(Counter(one.group for one in found), len({one.path for one in found}), first)


def _occurrences_in(path: str, role: Role, content: bytes, pattern: re.Pattern[str]) -> Iterator[Occurrence]:
    indexed = language_of(path).searched(content) if path.endswith(_INLINE_TESTS) else content
    is_comment = is_remark(line_kinds(content, []))
    pairs = zip_longest(lines_in(content), lines_in(indexed), fillvalue="")
    for number, (line, as_indexed) in enumerate(pairs):
        if not pattern.search(line):
            continue
        if role not in (Role.SOURCE, Role.TEST):
            group = LineGroup.OTHER_FILES
        elif is_comment[number]:
            group = LineGroup.COMMENTS
        elif role is Role.TEST or as_indexed != line:
            group = LineGroup.TESTS
        else:
            group = LineGroup.CODE
        yield Occurrence(group, path, number + 1, line.strip())
