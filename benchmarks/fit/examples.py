"""Examples: a case's features and labels."""

from collections.abc import Iterator, Sequence
from functools import partial
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import TypeVar

import numpy as np
from msgspec import Struct, structs

from coordinator.cluster.indexer import Index
from coordinator.completion.relatives import Searched, around_leaders
from coordinator.issue import parse_issue, read_templates
from coordinator.issue.failures import with_failures
from coordinator.pipeline import search
from coordinator.ranking.fusion.fitted import first_scores
from coordinator.ranking.fusion.model import Weights
from coordinator.ranking.lines import own_lines, score_lines
from coordinator.retrieval.features import FeatureTable
from coordinator.settings import Question, Settings
from domain_workers.arrays import Floats
from domain_workers.index.analysis import owner_of
from domain_workers.query import Query
from domain_workers.text.clues import Clues
from io_bounded.coverage import Spectrum
from io_bounded.errors import WherefixError
from io_bounded.packing import unpack
from io_bounded.reads import lines_of
from io_bounded.snapshot.repository import Snapshot
from wherefix.evaluation import cases as case_files
from wherefix.evaluation.cases import Case
from wherefix.evaluation.gold import edits_of

T = TypeVar("T")

SETTINGS = Settings(executor="local", keep_indexes=False)


class LabelledCase(Case, frozen=True):
    """Unlike an evaluation, a fit needs every label."""

    patch: str
    gold_files: list[str]
    gold_functions: list[str]


class EditedEntity(Struct):
    """The lines of one entity that the fix edited."""

    inputs: dict[str, Floats]
    labels: Floats
    path: str
    entity: int
    numbers: list[int]


class Example(Struct):
    case: LabelledCase
    features: FeatureTable
    names: dict[str, list[str]]  # of every entity of the gold files among the candidates
    edits: dict[str, list[int]]
    blobs: list[str]  # of the candidates
    lines: list[EditedEntity]
    retrieved: list[str]  # the candidates before the leaders' relatives joined them


def read_cases(path: Path) -> list[LabelledCase]:
    return [line.row for line in case_files.read_cases(path, LabelledCase, print)]


def stored(path: Path, kind: type[T]) -> T | None:
    """Mapped, since all examples together take gigabytes."""
    if not path.exists():
        return None
    with path.open("rb") as file:
        return unpack(mmap(file.fileno(), 0, access=ACCESS_READ), kind)


def load_examples(cases: Sequence[LabelledCase], folder: Path, suffix: str = "") -> Iterator[Example]:
    return filter(None, (stored(folder / f"{case.instance_id}{suffix}", Example) for case in cases))


def searched(index: Index, issue: str | Clues, spectrum: Spectrum | None = None) -> Searched:
    clues = parse_issue(issue, read_templates(index.plan.snapshot)) if isinstance(issue, str) else issue
    return search(index, with_failures(clues, spectrum) if spectrum else clues, Question(issue=""))


def compact(columns: dict[str, Floats]) -> dict[str, Floats]:
    return {name: values.astype(np.float32) for name, values in columns.items()}


def example_of(case: LabelledCase, found: Searched, weights: Weights) -> Example:
    """`weights` only choose the leaders whose relatives join the candidates."""
    snapshot = found.indexed.plan.snapshot
    if (completed := around_leaders(found, partial(first_scores, weights=weights))) is None:
        raise WherefixError("nothing matched")
    features = completed.features
    code, gold = found.candidates.code, sorted(set(case.gold_files) & set(features.paths))
    names = {path: [entity.name for entity in code.file(path).entities] for path in gold}
    features = structs.replace(
        features, entity_features=compact(features.entity_features), links=compact(features.links)
    )
    blobs = [snapshot.blobs[path] for path in features.paths]
    edits = {path: sorted({edit.line for edit in own}) for path, own in edits_of(case.patch).items()}
    lines = list(_edited_entities(features, edits, snapshot, found.query))
    return Example(case, features, names, edits, blobs, lines, found.candidates.paths)


def _edited_entities(
    features: FeatureTable, edits: dict[str, list[int]], snapshot: Snapshot, query: Query
) -> Iterator[EditedEntity]:
    for path in features.paths:
        if path not in edits:
            continue
        source = lines_of(snapshot, path)
        entities = features.rows_of(path)
        for entity in sorted({owner_of(entities, line) for line in edits[path]}):
            if numbers := own_lines(source, entities, entity):
                labels = np.isin(numbers, edits[path]).astype(float)
                yield EditedEntity(
                    score_lines(path, source, numbers, query).features, labels, path, entity, numbers
                )
