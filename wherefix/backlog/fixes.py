"""The commits that say that they fix an issue, as "Fixes #12" or "Closes SHOP-12" does."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from msgspec import Struct

from io_bounded.git.history import Commit, read_log, subject_of
from io_bounded.snapshot.repository import Snapshot
from wherefix.backlog.reading import Issue

_MOST_COMMITS = 100_000  # the newest; reading them takes seconds
# The bounds keep the time linear in a message's length.
_REFERENCE = (
    r"(?:https?://\S{1,200}?/(?:issues|work_items)/|https?://\S{1,200}?/browse/[A-Z]\w*+-"
    r"|(?:[\w.-]{1,100}+(?:/[\w.-]{1,100}+){1,9}+)?#|\b[A-Z]\w*+-)\d++\b"
)
_CLAIM = re.compile(
    r"\b(?:fix(?:e[sd]|ing)?|(?:clos|resolv)(?:e[sd]?|ing)|implement(?:s|ed)?)\b"
    r"[ \t:(\[]*+(?:for )?(?:(?:issue|bug|ticket)s?[ :]++)?"
    rf"(?P<references>{_REFERENCE}(?:\]?(?:,? and |, ?| & | )\[?{_REFERENCE})*+)",
    re.IGNORECASE,
)
# Projects on Jira name the issue first: "[SHOP-12] Fix the rounding".
_KEY_FIRST = re.compile(
    r"\[?([A-Z][A-Z\d]++-\d++)\]?[ :-]++(?i:fix(?:e[sd])?|resolve[sd]?) (?!.*\b(?i:tests?|typos?)\b)"
)
# It ends the text before a claim: "does not fully fix", "a partial fix for", "a first step to fixing".
_HEDGE = re.compile(
    r"(?:\b(?:not|never|cannot|partial(?:ly)?|partly|half|towards?|step|might|may|could|will)\b|n't)"
    r"(?: ++\w++){0,2}[ -]++$",
    re.IGNORECASE,
)
_HEDGE_REACH = 50  # characters
_REVERTED = re.compile(r"This reverts commit ([0-9a-f]{40})")
_ISSUE_ADDRESS = re.compile(
    r"https?://[^/]++/(?:repos/)?(.+?)(?:/-)?/(?:issues|work_items)/\d+", re.IGNORECASE
)


class Fix(Struct, frozen=True):
    id: str
    subject: str
    date: str  # of the commit, in UTC: 2026-04-10


def claimed_fixes(issues: Sequence[Issue], snapshot: Snapshot) -> list[Fix | None]:
    """Return for each issue the newest ancestor of the revision that says it fixes it, and still stands."""
    if snapshot.commit is None or not any(issue.reference for issue in issues):
        return [None] * len(issues)
    claims: dict[str, dict[str, Commit]] = defaultdict(dict)  # by reference, then by project
    for commit in _standing(read_log(snapshot.repository, snapshot.commit, _MOST_COMMITS)):
        for project, reference in claims_in(commit.text):
            claims[reference].setdefault(project, commit)
    remote = snapshot.repository.log.remote_url().lower().rstrip("/").removesuffix(".git")
    own_project = "/".join(re.split("[/:]", remote)[-2:])
    projects = [_project_of(issue.address) or own_project for issue in issues]
    is_mixed = len({_project_of(issue.address) for issue in issues} - {""}) > 1
    fixes = []
    for issue, project in zip(issues, projects, strict=True):
        # A bare number means this repository, which in a fork has another owner but the same name.
        is_own = not is_mixed or project.rpartition("/")[2] == own_project.rpartition("/")[2]
        claiming = claims.get(issue.reference.upper(), {})
        commits = [commit for named, commit in claiming.items() if named == project or (is_own and not named)]
        # An older commit means an issue of the same number in an earlier tracker, or in a fork's parent.
        fixes.append(next((_fix(commit) for commit in commits if commit.time >= issue.opened), None))
    return fixes


def claims_in(message: str) -> Iterator[tuple[str, str]]:
    """Yield the project, if one is named, and the reference of each issue that a message says it fixes."""
    if leading := _KEY_FIRST.match(message):
        yield "", leading[1]
    for claim in _CLAIM.finditer(message):
        if _HEDGE.search(message[max(claim.start() - _HEDGE_REACH, 0) : claim.start()]):
            continue
        for written in re.findall(_REFERENCE, claim["references"], re.IGNORECASE):
            last_part = written.rpartition("/")[2]
            if "#" in written:
                project, _, number = written.rpartition("#")
                yield project.lower(), f"#{number}"
            elif last_part.isdecimal():
                yield _project_of(written), f"#{last_part}"
            else:
                yield "", re.sub("^GH-", "#", last_part.upper())


def _standing(commits: Sequence[Commit]) -> Iterator[Commit]:
    """Leave out the reverted commits, and the reverts, which repeat their claims. Children come first."""
    reverted: set[str] = set()
    for commit in commits:
        if commit.id not in reverted:
            reverted.update(_REVERTED.findall(commit.text))
            if not commit.text.lower().startswith("revert"):
                yield commit


def _project_of(address: str) -> str:
    found = _ISSUE_ADDRESS.fullmatch(address)
    return found[1].lower() if found else ""


def _fix(commit: Commit) -> Fix:
    return Fix(
        commit.id, subject_of(commit.message), datetime.fromtimestamp(commit.time, UTC).date().isoformat()
    )
