"""Omissions: examples in which a part of a change is given, and the rest is to be found."""

from collections.abc import Iterator

from msgspec import Struct, structs

from benchmarks.fit.examples import Example, LabelledCase, compact, searched
from coordinator.cluster.indexer import Index
from coordinator.completion.changes import Changes, changes_of, clues_of
from coordinator.completion.relatives import Searched, around_changes
from coordinator.ranking.fusion import ranked
from coordinator.ranking.fusion.fitted import first_scores
from coordinator.ranking.fusion.inputs import file_inputs
from coordinator.ranking.fusion.model import Weights
from coordinator.retrieval.features import FeatureTable
from domain_workers.arrays import Floats
from io_bounded.git.patches import parse_patch


class Omission(Struct):
    repo: str
    has_issue: bool
    has_diff: bool
    missing: list[str]  # none, if the change is whole
    features: FeatureTable  # without those of entities, which `inputs` sum up
    inputs: dict[str, Floats]


def of_case(example: Example, found: Searched, weights: Weights) -> Iterator[Omission]:
    """The issue, and the path of the fix's best-ranked file."""
    gold, paths = example.case.gold_files, example.features.paths
    order = [paths[file] for file in ranked(first_scores(example.features, weights))]
    for given in [path for path in order + gold if path in gold and found.indexed.pool.has(path)][:1]:
        yield from _omission(
            example.case, found, Changes({given: None}), True, [p for p in gold if p != given]
        )


def of_commit(case: LabelledCase, index: Index) -> Iterator[Omission]:
    """The diff alone, whole and in part. Some commits also give their message, and some only their paths."""
    snapshot, whole = index.plan.snapshot, parse_patch(case.patch)
    turn, rest = (
        int(case.instance_id[-4:], 16) % 4,
        [file for file in whole if file.old not in case.gold_files],
    )
    parts = [(whole, list[str]()), (rest, case.gold_files)][: 1 + bool(case.gold_files)]
    for patches, missing in parts:
        changes = changes_of(snapshot, (), patches)
        yield from _omission(case, searched(index, clues_of(changes, snapshot)), changes, False, missing)
        if turn == 0 and case.problem_statement.strip():
            yield from _omission(case, searched(index, case.problem_statement), changes, True, missing)
        elif turn == 1:
            named = Changes(dict.fromkeys(changes.patches))
            yield from _omission(case, searched(index, clues_of(named, snapshot)), named, False, missing)


def _omission(
    case: LabelledCase, found: Searched, changes: Changes, has_issue: bool, missing: list[str]
) -> Iterator[Omission]:
    if completed := around_changes(found, changes):
        features, has_diff = completed.features, any(changes.patches.values())
        slim = structs.replace(
            features,
            entity_features={},
            entity_rows=features.entity_rows[:0],
            calls=features.calls[:0],
            links={},
            ties=compact(features.ties),
        )
        yield Omission(case.repo, has_issue, has_diff, missing, slim, compact(file_inputs(features)))
