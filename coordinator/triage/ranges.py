"""The range: the commits after the last good revision, as the caller or the report names it."""

from typing import NamedTuple

import numpy as np

from coordinator.cluster.indexer import Index
from coordinator.issue.forms import plain_text
from coordinator.result import Regression
from coordinator.settings import Question
from coordinator.triage.releases import Span, choose_span, plain_name, releases_of, tells_of_regression
from coordinator.triage.versions import read_claims
from domain_workers.arrays import Mask
from domain_workers.history.index import DEPTH, ID_LENGTH, HistoryIndex
from io_bounded.errors import WherefixError
from io_bounded.git.history import ancestors
from io_bounded.snapshot.repository import Snapshot

_SHALLOW = "this is a shallow clone: `git fetch --unshallow --tags` brings the older commits"
_NO_TAGS = "the report names versions, but this clone has no tags: run `git fetch --tags`, or give --since"
_NO_RELEASE = "the report names versions, but no tag here reads as a release: give --since"


class Range(NamedTuple):
    regression: Regression | None = None
    commits: Mask | None = None  # [commit of the history]
    note: str = ""


def check_since(snapshot: Snapshot, since: str | None) -> None:
    """Before the index is built, which may take minutes."""
    if since is not None:
        snapshot.repository.commit_id(since)
        snapshot.repository.merge_base(since, snapshot.commit or "HEAD")


def find_range(index: Index, question: Question) -> Range:
    snapshot, history = index.plan.snapshot, index.history
    note = _SHALLOW * snapshot.repository.is_shallow
    if isinstance(history, str):
        if question.since is not None:
            index.warnings.append(f"the last good revision was not used, as there is no history: {history}")
        return Range()
    if question.since is not None:
        commits = _commits(snapshot, history, question.since, "")
        if not commits.any():
            index.warnings.append(f"no commit comes after {question.since!r}: name an earlier revision")
        return Range(Regression(question.since, "", int(commits.sum()), "since"), commits, note)
    if not question.has_issue or not tells_of_regression(claims := read_claims(plain_text(question.issue))):
        return Range(note=note)
    tags = snapshot.repository.log.tags()
    if not (packages := releases_of(tags)):
        return Range(note=note or (_NO_RELEASE if tags else _NO_TAGS))
    span = choose_span(claims, packages, _project_names(index))
    return _of_report(snapshot, history, span)._replace(note=note) if span else Range(note=note)


def _of_report(snapshot: Snapshot, history: HistoryIndex, span: Span) -> Range:
    """A report may be wrong, so a range that is empty or lies on another history is none."""
    try:
        commits = _commits(snapshot, history, f"refs/tags/{span.good}", span.bad and f"refs/tags/{span.bad}")
    except WherefixError:
        return Range()
    return Range(Regression(*span, int(commits.sum()), "report"), commits) if commits.any() else Range()


def _commits(snapshot: Snapshot, history: HistoryIndex, good: str, bad: str) -> Mask:
    repository, tip = snapshot.repository, snapshot.commit
    assert tip is not None
    is_early = np.ones(len(history.times), bool)
    if bad and repository.merge_base(bad, tip) == repository.commit_id(bad):
        tip = repository.commit_id(bad)
    elif bad:  # on a release branch, which may have any commit that is older than the tag as a backport
        is_early = history.times <= repository.commit_time(bad)
    ids = ancestors(repository, tip, 2 * DEPTH, since=repository.merge_base(good, tip))
    starts = range(0, len(history.ids), ID_LENGTH)
    is_early &= np.array([history.ids[start : start + ID_LENGTH] in ids for start in starts], bool)
    return is_early


def _project_names(index: Index) -> set[str]:
    repository, packages = index.plan.snapshot.repository, index.plan.table.workspace.packages
    names = [repository.root.name, repository.log.remote_url().rstrip("/").rpartition("/")[2]]
    names += [package.name.replace(":", "/").rpartition("/")[2] for package in packages if not package.folder]
    return {plain_name(name.removesuffix(".git")) for name in names} - {""}
