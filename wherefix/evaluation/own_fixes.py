"""Trials from a repository's own fixes: the message stands for the issue, and the diff gives the gold."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from domain_workers.history.commits import TRAILER
from domain_workers.history.index import DEPTH
from domain_workers.languages import conventions
from domain_workers.text.tokens import terms_of
from io_bounded.errors import WherefixError
from io_bounded.git.history import MAX_MESSAGE_BYTES, Commit, read_log, read_patch
from io_bounded.snapshot.repository import Repository
from partitions.roles import Role
from wherefix.evaluation import Say
from wherefix.evaluation.cases import LabelledCase
from wherefix.evaluation.gold import edits_of, gold_of
from wherefix.evaluation.trials import Trial

CAVEAT = (
    "Commit messages are easier than issues: their authors already knew where the fix was. "
    "Expect lower figures on real issues."
)
MAX_FILES = 10  # a larger commit is a sweep, not a fix

_SEARCHED_COMMITS = 50_000  # bounds the time to read the log
_LEAST_TERMS = 3  # "Fix bug" describes nothing
_OVERLAP = 0.5  # the share of two texts' terms that both have
_FIX = re.compile(r"(?i)\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bug|crash(?:es)?|regression)\b")
_FIXES_TICKET = re.compile(r"(?i)\bfix(?:e[sd])?:? \S{0,100}(?:#|/issues/)\d")
_CHORE_SUBJECT = re.compile(
    r"^\W*(?:merged?|revert\w*|back(?:ed)? ?out|bump\w*|release[ds]?|reformat\w*|renam\w+|re-?sync)\b"
    r"|^\W*(?:chore|style|sty|docs?|tests?|tst|ci|deps|rel)\s*[:(\]]"
    r"|\b(?:typos?|spelling|pep ?-?8|pyflakes|flake8|isort|pyupgrade|codespell|gofmt|rustfmt|clippy"
    r"|prettier|pre-commit|checkstyle|cosmetics?|copyright|dependabot|(?:code|coding) style"
    r"|unused (?:imports?|variables?)|trailing whitespaces?|(?:remove|drop) (?:usage of |use of )?six)\b"
    r"|\b(?:fix\w*|run|ran|appl\w+|appease) (?:some |the |more )?"
    r"(?:(?:py|es)?lint\w*|black|formatting|style|whitespace|indentation|docstrings?|comments?)"
    r"(?: (?:errors?|issues?|warnings?|on|in|to)\b|\W*(?:\(#\d+\))?$)"
    r"|\b(?:update|upgrade|bump)\w* (?:\S+ )?(?:dependenc\w+|deps|requirements|to v?\d)",
    re.IGNORECASE,
)
_TICKET = re.compile(r"(?:#|\bgh-|/issues/|/pull/)(\d+)")


class _Wording(NamedTuple):
    subject: frozenset[str]
    whole: frozenset[str]
    tickets: frozenset[str]


def trials_from_history(path: Path, rev: str | None, count: int, note: Say) -> list[Trial]:
    repository = Repository(path)
    if (head := repository.snapshot(rev).commit) is None:
        raise WherefixError(f"{str(path)!r} has no commits: --from-history needs a git repository with some")
    commits = read_log(repository, head, _SEARCHED_COMMITS, plain_only=True)
    wording_of = cache(_wording)
    trials: list[Trial] = []
    for place, commit in enumerate(commits):
        if len(trials) == count:
            break
        subject = commit.text.partition("\n")[0]
        if not _FIX.search(subject) and not _FIXES_TICKET.search(commit.text):
            continue
        wording = wording_of(commit.text)
        if is_chore(commit.text) or len(wording.whole) < _LEAST_TERMS:
            continue
        try:
            trial = trial_of(repository, commit)
        except WherefixError as error:
            note(f"passing over commit {commit.id[:12]}: {error}")
            continue
        if trial is not None:
            # Commits on side branches are listed in between, so look further than the history reaches.
            earlier = commits[place + 1 : place + 1 + 2 * DEPTH]
            hidden = tuple(other.id for other in earlier if _overlap(wording, wording_of(other.text)))
            trials.append(trial._replace(hidden_commits=hidden))
    if not trials:
        raise WherefixError(
            f"no commit in {str(path)!r} says that it is a fix and edits source files: "
            + ("deepen this shallow clone" if repository.is_shallow else "give a case file instead")
        )
    if len(trials) < count:
        note(f"found {len(trials)} of the {count} fixes asked for, in {len(commits):,} commits")
    return trials


def is_chore(message: str) -> bool:
    """Merges, reverts, releases, dependency bumps, formatting and the like."""
    return bool(_CHORE_SUBJECT.search(message.partition("\n")[0]))


def caveat_for(trials: Sequence[Trial]) -> str:
    hidden = sum(len(trial.hidden_commits) for trial in trials)
    return f"{CAVEAT} Earlier commits hidden because their text overlaps a case: {hidden}."


def trial_of(repository: Repository, commit: Commit) -> Trial | None:
    """None for a commit that edits no source, or too many files."""
    patch = read_patch(repository, commit)
    roles = {
        path: conventions().role_of(path) for path in edits_of(patch) if not conventions().is_changelog(path)
    }
    files = [path for path, role in roles.items() if role in (Role.SOURCE, Role.DOCS, Role.CONFIG)]
    if Role.SOURCE not in roles.values() or len(files) > MAX_FILES:
        return None
    issue = re.sub(TRAILER, "", commit.text).strip()
    case = LabelledCase(commit.id, repository.root.name, commit.parents[0], issue, patch, files)
    gold = gold_of(case, repository.snapshot(commit.parents[0]))
    return Trial(f"commit {commit.id[:12]}", case, gold, repository.root)


def _wording(message: str) -> _Wording:
    text = re.sub(TRAILER, "", message[:MAX_MESSAGE_BYTES])
    subject = text.partition("\n")[0]
    return _Wording(frozenset(terms_of(subject)), frozenset(terms_of(text)), frozenset(_TICKET.findall(text)))


def _overlap(one: _Wording, other: _Wording) -> bool:
    """Catches a backport, a first attempt, a revert, and the other commits for the same ticket."""
    return bool(one.tickets & other.tickets) or any(
        len(ours & theirs) >= _OVERLAP * len(ours | theirs) > 0
        for ours, theirs in ((one.subject, other.subject), (one.whole, other.whole))
    )
