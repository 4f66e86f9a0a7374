"""The commits and the owners of an answer."""

from collections.abc import Sequence
from time import gmtime, strftime

from msgspec import structs

from coordinator.cluster.indexer import Index
from coordinator.explain.wording import words
from coordinator.records import Asked
from coordinator.result import EntityCandidate, FileCandidate, PastCommit, Result
from coordinator.triage.owners import find_owners
from coordinator.triage.similar import similar_fixes
from coordinator.triage.suspects import CommitCandidates, Suspect, find_commit_candidates, suspects

_MAX_SUBJECT = 200  # characters; a longer one is a whole message without a line break
_LEADERS = 3  # files whose past fixes are of interest, besides the change set's


def with_triage(
    result: Result,
    index: Index,
    asked: Asked,
    files: Sequence[FileCandidate],
    entities: Sequence[EntityCandidate],
) -> tuple[Result, CommitCandidates | None]:
    """`files` and `entities` are the leading ones, however few the result lists."""
    past, changes = asked.past, [change.path for change in result.change_set]
    result = structs.replace(result, owners=find_owners(index.plan.snapshot, past, changes))
    if past is None or result.completion:
        return result, None

    def described(suspect: Suspect) -> PastCommit:
        history, commit = past.index, suspect.commit
        paths = set(filter(index.pool.has, history.paths_of(commit)))
        return PastCommit(
            suspect.id,
            index.plan.snapshot.repository.log.subject(suspect.id)[:_MAX_SUBJECT],
            strftime("%Y-%m-%d", gmtime(min(max(int(history.times[commit]), 0), 1 << 35))),
            int(history.pull_requests[commit]) or None,
            words(*suspect.reasons),
            sorted(paths, key=lambda path: (index.plan.role_of(path), path)),
        )

    candidates = find_commit_candidates(index, past, files, entities, asked.question.issue)
    similar = similar_fixes(past, list(dict.fromkeys([*(file.path for file in files[:_LEADERS]), *changes])))
    return structs.replace(
        result,
        suspect_commits=list(map(described, suspects(candidates))),
        similar_fixes=list(map(described, similar)),
    ), candidates
