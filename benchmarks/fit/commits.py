"""Commits as cases for "what else must change?": one with a source file withheld, and one that is whole."""

import zlib
from contextlib import suppress
from pathlib import Path

from benchmarks.fit.examples import LabelledCase
from benchmarks.fit.messages import cleaned
from domain_workers.languages import conventions
from io_bounded.errors import WherefixError
from io_bounded.git.history import read_log, read_patch
from io_bounded.git.patches import parse_patch
from io_bounded.snapshot.repository import Repository
from partitions.roles import Role
from wherefix.evaluation.own_fixes import MAX_FILES, is_chore

_SEARCHED_COMMITS = 600


def commit_cases(name: str, path: Path, head: str, count: int) -> list[LabelledCase]:
    """The newest `count` commits that edit several source files, and half as many that edit one.

    The gold of each of the former is the file to withhold, chosen by a hash of the commit.
    """
    repository, several, single = Repository(path), list[LabelledCase](), list[LabelledCase]()
    for commit in read_log(repository, head, _SEARCHED_COMMITS, plain_only=True):
        if len(several) == count:
            break
        if is_chore(commit.text):
            continue
        with suppress(WherefixError):  # a huge patch, or a missing blob
            patch = read_patch(repository, commit)
            files = parse_patch(patch)
            edited = [file.old for file in files if file.old == file.new and file.runs]
            sources = [path for path in edited if conventions().role_of(path) is Role.SOURCE]
            if not sources or len(files) > MAX_FILES:
                continue
            withheld = [sources[zlib.crc32(commit.id.encode()) % len(sources)]] * (len(sources) > 1)
            unique = f"commit-{name.replace('/', '__')}-{commit.id}"  # forks share commits
            case = LabelledCase(unique, name, commit.parents[0], cleaned(commit.text), patch, withheld, [])
            (several if withheld else single).append(case)
    return several + single[: count // 2]
