"""The course of real issues. Their rivals come from the whole ranking, with every channel but the encoder."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from benchmarks.fit.examples import Example
from benchmarks.fit.labels import file_labels, unit_labels
from benchmarks.fit.reading import passages_of
from benchmarks.semantic.courses import RIVALS, Course, Lesson
from coordinator.fusion.fitted import fuse_fitted
from coordinator.fusion.model import load_weights
from coordinator.intake import read_clues
from domain_workers.arrays import Ints
from domain_workers.channels.semantic.gist import entity_gist, issue_gist
from domain_workers.tokens import key_of

_ONE_IN = 3  # the fusion must be fitted on cases that the encoder never saw, and needs most of them
_MAX_CHANGED = 8


def is_taught(instance_id: str) -> bool:
    return key_of(instance_id) % _ONE_IN == 0


def issue_course(examples: Iterable[Example], repos: Path) -> Course:
    course, weights = Course([], [], []), load_weights()
    numbers: dict[tuple[str, str], int] = {}

    def add(example: Example, units: Ints) -> list[int]:
        first = len(course.passages)
        for passage in passages_of(example, units.tolist(), repos):
            course.passages.append(entity_gist(*passage))
            course.entities.append(numbers.setdefault((passage.path, passage.name), len(numbers)))
        return list(range(first, len(course.passages)))

    for example in examples:
        if not (labels := unit_labels(example)).any():
            continue
        fused = fuse_fitted(example.findings, weights)
        order = fused.units[fused.unit_order()]
        unchanged = order[labels[order] == 0]
        is_sibling = file_labels(example)[example.findings.unit_files()[unchanged]] > 0
        changed = np.flatnonzero(labels)[:_MAX_CHANGED]
        groups = changed, unchanged[is_sibling][:RIVALS], unchanged[~is_sibling][:RIVALS]
        issue = issue_gist(read_clues(example.case.problem_statement))
        course.lessons.append(Lesson(issue, *(add(example, units) for units in groups)))
    return course
