"""A pull request's title is often only on its merge commit, while its own commits say "wip" or "review"."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

# A merge that brings in more is a release or a long-lived branch, and its title describes none of them.
MAX_MERGED_COMMITS = 30

# Azure DevOps and Bitbucket Server; Gitea; Gerrit; GitHub, where it is set to use the title.
_TITLE_IN_SUBJECT = (
    rb"(?:Merged PR |Pull request #)\d+: (.+)"
    rb"|Merge pull request '(.+)' \(#\d+\).*"
    rb'|Merge "(.+)".*'
    rb"|(.+) \(#\d+\)"
)
_STOCK_SUBJECT = rb"(?i)(?:auto |automatic |rollup )?merged?\b"
# What git and GitLab put below a stock subject when there is no title.
_NOT_A_TITLE = (b"#", b"* ", b"Conflicts:", b"See merge request")
# GitHub and Gitea, squashed or merged; Azure DevOps and Bitbucket; GitLab; a trailer that links to it.
_PULL_REQUEST = (
    rb"(?m)\A[^\n]*\([#!](\d{1,9})\)\.?\s*$|\A(?:Merged? pull request #|Merged PR |Pull request #)(\d{1,9})\b"
    rb"|\(pull request #(\d{1,9})\)|^See merge request \S*!(\d{1,9})\b"
    rb"|^(?:PR-URL|Pull Request resolved): \S+/pull/(\d{1,9})\b"
)


def pull_request_of(message: bytes) -> int:
    """0 if the message names none."""
    found = re.search(_PULL_REQUEST, message)
    return int(found[found.lastindex or 0]) if found else 0


def merge_title(message: bytes) -> bytes:
    """What a person called the change. Empty if the message only names branches."""
    subject, *body = [line.strip() for line in message.strip().split(b"\n")]
    if titled := re.fullmatch(_TITLE_IN_SUBJECT, subject):
        return titled[titled.lastindex or 0]
    if not re.match(_STOCK_SUBJECT, subject):
        return subject
    first = next(filter(None, body), b"")
    return b"" if first.startswith(_NOT_A_TITLE) else first


def merged_by(parents: Mapping[str, Sequence[str]], titled: Collection[str]) -> dict[str, str]:
    """For each commit, the nearest of the `titled` merges that brought it in. `parents` starts at the tip."""
    if not titled:
        return {}
    merge_of: dict[str, str] = {}
    pending = [(next(iter(parents)), "")]
    while pending:
        commit, merge = pending.pop()
        if commit in merge_of or commit not in parents:
            continue
        merge_of[commit] = merge
        # The first parent's past is walked first, which leaves to the others only what the merge added.
        pending += [(other, commit if commit in titled else merge) for other in parents[commit][:0:-1]]
        pending += [(first, merge) for first in parents[commit][:1]]
    brought = {commit: merge for commit, merge in merge_of.items() if merge and len(parents[commit]) == 1}
    sizes = Counter(brought.values())
    return {commit: merge for commit, merge in brought.items() if sizes[merge] <= MAX_MERGED_COMMITS}
