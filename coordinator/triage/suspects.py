"""Suspect commits: those that wrote the suspect code, and that read like the report."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coordinator.cluster.history import with_patches
from coordinator.cluster.indexer import Index
from coordinator.result import EntityCandidate, FileCandidate
from coordinator.retrieval.citations import blamed_commits
from domain_workers.arrays import Ints, Mask, best, share_of_best, total_by
from domain_workers.channels.history import PastCommits
from domain_workers.history.commits import PatchRecord, read_patches_to
from domain_workers.history.index import PATCH_DEPTH
from domain_workers.history.lines import line_key
from domain_workers.languages.outline import last_name
from domain_workers.linear import Inputs, Model, ranked
from domain_workers.reasons import Reason
from domain_workers.text.tokens import key_of

PLACES = 10  # files and entities that are the suspect code, however many the question asks for
# Commits whose patches are looked at. Every query pays for the first number, and few have a range.
_WEIGHED, _WEIGHED_IN_RANGE = 24, 48
_BULK_COMMITS, _BULK_FILES = 60, 3  # of a range, and of the suspects; these are read for each query
_MAX_SUSPECTS = 5
_FAINT = 3.0  # log-odds behind the first, from which a commit is not worth a look
_MAX_ENTITY_LINES = 400  # bounds the time for a module or a huge class
_CHORE = (
    r"(?i)\b(?:typos?|lint\w*|(?:re)?format\w*|whitespace|style|spelling|docstrings?|comments?|fmt|clippy)\b"
)
# In log-odds. On mined regressions these round weights beat a fit: `python -m benchmarks.regressions`.
_OVERLAP = {"file": 1.0, "function": 1.0, "lines": 1.0, "suspect_lines": 0.7}
_WORDS = {"message": 1.0, "added": 1.0, "named": 6.0}
MODEL = Model(_OVERLAP | _WORDS | {"age": -0.2, "files": -0.1, "chore": -0.5, "restyled": -1.5})


class Suspect(NamedTuple):
    commit: int  # its place in the history
    id: str
    reasons: list[Reason]


class CommitCandidates(NamedTuple):
    """The commits that are weighed as suspects, and the model's inputs for each."""

    commits: list[Suspect]
    inputs: Inputs


class _Overlap(NamedTuple):
    """Of one commit with the suspect code. Each share is weighed by its entity's probability."""

    function: float = 0.0
    lines: float = 0.0
    suspect_lines: float = 0.0
    reason: Reason | None = None


def suspects(candidates: CommitCandidates) -> list[Suspect]:
    return [candidates.commits[row] for row in likeliest(candidates.inputs, MODEL)]


def likeliest(inputs: Inputs, model: Model) -> list[int]:
    scores = model.scores(inputs)
    return [row for row in ranked(scores)[:_MAX_SUSPECTS].tolist() if scores[row] > scores.max() - _FAINT]


def find_commit_candidates(
    index: Index,
    past: PastCommits,
    files: Sequence[FileCandidate],
    entities: Sequence[EntityCandidate],
    report: str,
) -> CommitCandidates:
    history, count, has_range = past.index, len(past.known), past.suspected is not None
    window = past.known & (np.arange(count) < PATCH_DEPTH) if past.suspected is None else past.suspected
    paths = [file.path for file in files]
    bulk = _bulk_patches(index, past, paths[:_BULK_FILES])
    changed, places = _changes(past, paths, window, bulk)
    on_files = total_by(changed, np.array([file.score for file in files])[places], count)
    on_functions = past.editing({(one.path, key_of(last_name(one.name))): one.score for one in entities})
    message = share_of_best(past.matches.message * window)
    named, days = blamed_commits(history, report) & window, past.days_old()
    # Outside a range, only a recent commit to the suspect files has anything to do with the report.
    is_open = window * (1.0 if has_range else (on_files > 0) * (1 + days / 90) ** -0.25)
    rough = (np.sqrt(on_files) + np.sqrt(on_functions) + 0.02) * (0.3 + message) * is_open + 9 * named
    commits = np.sort(best(rough, _WEIGHED_IN_RANGE if has_range else _WEIGHED))
    patches_read = with_patches(index.plan.snapshot, past, set(commits.tolist()) - bulk.keys()).patches | bulk
    patches = [patches_read[commit] for commit in commits.tolist()]
    overlaps, added = _overlaps(index, patches, entities), share_of_best(past.added_matches(patches))
    sizes = np.diff(history.change_starts)[commits]
    is_restyled = np.array([_only_restyles(patch, files) for patch in patches], bool)
    is_chore = np.array([bool(re.search(_CHORE, history.subjects[commit])) for commit in commits], bool)
    inputs: Inputs = {
        "file": np.log(on_files[commits] + 0.01) / 3,
        "function": np.sqrt([overlap.function for overlap in overlaps]),
        "lines": np.sqrt([overlap.lines for overlap in overlaps]),
        "suspect_lines": np.sqrt([overlap.suspect_lines for overlap in overlaps]),
        "message": message[commits],
        "added": added,
        "age": np.log1p(days[commits] / 7) / 3,
        "files": np.log(np.where(sizes > 0, sizes, 100)) / 2,
        "chore": is_chore.astype(float),
        "restyled": is_restyled.astype(float),
        "named": named[commits].astype(float),
    }
    found = []
    for commit, overlap, restyles, in_code in zip(
        commits.tolist(), overlaps, is_restyled, added, strict=True
    ):
        touched = places[changed == commit]
        on_file = "commit.restyled" if restyles else "commit.file"
        code = overlap.reason or (Reason(on_file, (files[touched.min()].path,)) if len(touched) else None)
        words = max((message[commit], "commit.message"), (in_code, "commit.added"))
        reasons = [
            Reason("commit.named") if named[commit] else None,
            code,
            Reason(words[1]) if words[0] > 0.6 and not restyles else None,
        ]
        found.append(
            Suspect(commit, history.id_of(commit), list(filter(None, reasons)) or [Reason("commit.in_range")])
        )
    return CommitCandidates(found, inputs)


def _bulk_patches(index: Index, past: PastCommits, paths: Sequence[str]) -> dict[int, PatchRecord]:
    """The history has no files for a bulk commit, yet a large feature is a likely culprit in a range."""
    if past.suspected is None:
        return {}
    commits = np.flatnonzero(past.suspected & (np.diff(past.index.change_starts) == 0))[:_BULK_COMMITS]
    numbers = {past.index.id_of(commit): commit for commit in commits.tolist()}
    patches = read_patches_to(index.plan.snapshot.repository, list(numbers), paths)
    return {
        numbers[commit]: PatchRecord(b"", [], patch.written, [])
        for commit, patch in patches.items()
        if patch.written
    }


def _changes(
    past: PastCommits, paths: list[str], window: Mask, bulk: dict[int, PatchRecord]
) -> tuple[Ints, Ints]:
    """Each change to one of the paths: its commit, and the path's place."""
    more = [(commit, paths.index(path)) for commit, patch in bulk.items() for path in patch.written]
    changes = np.vstack([np.column_stack(past.changes_to(paths)), np.array(more, np.intp).reshape(-1, 2)])
    commits, places = changes[window[changes[:, 0]]].T
    return commits, places


def _only_restyles(patch: PatchRecord, files: Sequence[FileCandidate]) -> bool:
    paths = {file.path for file in files}
    return paths.isdisjoint(patch.written) and not paths.isdisjoint(patch.reformatted)


def _overlaps(
    index: Index, patches: Sequence[PatchRecord], entities: Sequence[EntityCandidate]
) -> list[_Overlap]:
    """`patches` come newest first, and a line belongs to the newest that wrote it."""
    overlaps, strongest = [_Overlap()] * len(patches), [0.0] * len(patches)
    for entity in entities:
        rows = [row for row, patch in enumerate(patches) if entity.path in patch.written]
        unclaimed = _line_keys(index, entity) if rows else {}
        total, function = max(len(unclaimed), 1), (entity.path, key_of(last_name(entity.name)))
        for row in rows:
            keys = unclaimed.keys() & set(memoryview(patches[row].written[entity.path]).cast("I"))
            lines = sorted(unclaimed.pop(key) for key in keys)
            if not lines and function not in patches[row].functions:
                continue
            suspect = [line for line in entity.lines if line in lines]
            share, earlier = len(lines) / total, overlaps[row]
            weight, reason = entity.score * (1 + share + len(suspect)), earlier.reason
            if weight > strongest[row]:
                strongest[row], reason = weight, _reason(entity, lines, suspect)
            overlaps[row] = _Overlap(
                earlier.function + entity.score,
                earlier.lines + entity.score * share,
                earlier.suspect_lines + entity.score * len(suspect) / max(len(entity.lines), 1),
                reason,
            )
    return overlaps


def _line_keys(index: Index, entity: EntityCandidate) -> dict[int, int]:
    """Return each key's line. A module's or a class's lines are scattered, so suspect ones stand in."""
    source = index.lines(entity.path)
    last = min(entity.end_line, entity.start_line + _MAX_ENTITY_LINES)
    body = range(entity.start_line, last + 1) if entity.kind not in ("module", "class") else ()
    keyed = ((line_key(source[line - 1]), line) for line in (*body, *entity.lines) if line <= len(source))
    return {key: line for key, line in keyed if key is not None}


def _reason(entity: EntityCandidate, lines: list[int], suspect: list[int]) -> Reason:
    name = entity.path if entity.kind == "module" else entity.name
    if not lines:
        return Reason("commit.function", (name,))
    return (
        Reason("commit.line", ((suspect or lines)[0], name))
        if len(lines) == 1
        else Reason("commit.lines", (len(lines), name))
    )
