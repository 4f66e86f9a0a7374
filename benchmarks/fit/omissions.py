"""Omissions: examples in which a part of a change is given, and the rest is to be found."""

from collections.abc import Iterator

from msgspec import Struct

from benchmarks.fit.examples import Frozen, LabelledCase
from benchmarks.fit.freezing import compact
from coordinator import pipeline
from coordinator.cluster.indexer import Index
from coordinator.completion.changes import Changes, changes_of, clues_of
from coordinator.issue import parse_issue, read_templates
from coordinator.retrieval.features import FeatureTable
from coordinator.settings import Question
from domain_workers.channels.lexical import MAIN
from domain_workers.linear import ranked
from io_bounded.git.patches import parse_patch


class Omission(Struct):
    repo: str
    has_issue: bool
    has_diff: bool
    missing: list[str]  # none, if the change is whole
    features: FeatureTable


def of_case(frozen: Frozen, index: Index) -> Iterator[Omission]:
    """Ask with the issue, and the path of the fix's file that matches it best."""
    gold, features = frozen.case.gold_files, frozen.features
    order = [features.paths[file] for file in ranked(features.file_features[MAIN])]
    for given in [path for path in order + gold if path in gold and index.pool.has(path)][:1]:
        yield from _omission(
            frozen.case, index, Changes({given: None}), True, [p for p in gold if p != given]
        )


def of_commit(case: LabelledCase, index: Index) -> Iterator[Omission]:
    """Ask with the diff alone, whole and in part. Some commits also give their message, some only paths."""
    whole, turn = parse_patch(case.patch), int(case.instance_id[-4:], 16) % 4
    rest = [file for file in whole if file.old not in case.gold_files]
    for patches, missing in [(whole, list[str]()), (rest, case.gold_files)][: 1 + bool(case.gold_files)]:
        changes = changes_of(index.plan.snapshot, (), patches)
        yield from _omission(case, index, changes, False, missing)
        if turn == 0 and case.problem_statement.strip():
            yield from _omission(case, index, changes, True, missing)
        elif turn == 1:
            yield from _omission(case, index, Changes(dict.fromkeys(changes.patches)), False, missing)


def _omission(
    case: LabelledCase, index: Index, changes: Changes, has_issue: bool, missing: list[str]
) -> Iterator[Omission]:
    snapshot = index.plan.snapshot
    clues = (
        parse_issue(case.problem_statement, read_templates(snapshot))
        if has_issue
        else clues_of(changes, snapshot)
    )
    if evidence := pipeline.search(index, clues, Question(issue=""), changes)[1]:
        features = compact(evidence.features)
        yield Omission(case.repo, has_issue, any(changes.patches.values()), missing, features)
