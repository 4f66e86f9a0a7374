"""Real commits, checked whole and with one edited file left out, which is no test."""

import re
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.check.checking import findings_of
from coordinator.cluster.indexer import Index, Indexer
from coordinator.result import Finding
from domain_workers.languages import conventions
from io_bounded.errors import WherefixError
from io_bounded.git.history import read_log
from io_bounded.git.patches import FilePatch
from io_bounded.snapshot.differences import patches_between
from partitions.roles import Role

_MOST_FILES = 40
_SEARCHED_COMMITS = 2000


class Checked(NamedTuple):
    commit: str
    alarms: list[Finding]  # on the whole commit
    catches: set[str] | None  # the kinds that point at the file that was left out; None if none could be


def checked_commits(indexer: Indexer, repo: Path, rev: str) -> Iterator[Checked]:
    """Yield the latest commits that edit a source file, newest first."""
    head = indexer.snapshot(repo, rev)
    for commit in read_log(head.repository, str(head.commit), _SEARCHED_COMMITS, plain_only=True):
        base = indexer.snapshot(repo, commit.parents[0])
        try:
            patches = patches_between(base, indexer.snapshot(repo, commit.id))
        except WherefixError:  # too many files
            continue
        if len(patches) <= _MOST_FILES and (
            checked := indexer.run(base, partial(_check, commit.id, patches))
        ):
            yield checked


def _check(commit: str, patches: list[FilePatch], index: Index) -> Checked | None:
    edited = [
        patch for patch in patches if patch.old == patch.new and patch.runs and index.pool.has(patch.old)
    ]
    sources = [patch for patch in edited if index.plan.role_of(patch.old) is Role.SOURCE]
    if not sources:
        return None
    alarms = findings_of(index, patches)
    # An answer names the changelog apart, and some source must stay to be checked.
    spare = [one for one in edited if sources != [one] and not conventions().is_changelog(one.old)]
    spare = [one for one in spare if index.plan.role_of(one.old) is not Role.TEST]
    if not spare:
        return Checked(commit, alarms, None)
    withheld = spare[zlib.crc32(commit.encode()) % len(spare)]
    added = set(re.findall(r"\w+", " ".join(line for run in withheld.runs for line in run.added)))
    catches = {
        finding.kind
        for finding in findings_of(index, [patch for patch in patches if patch is not withheld])
        if finding not in alarms
        if finding.path == withheld.old
        or (finding.kind == "undefined-name" and finding.message.split()[0] in added)
    }
    return Checked(commit, alarms, catches)
