"""A syllabus deals courses into batches, in which each issue must pick a function that its fix changed."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.semantic.courses import Course, Lesson
from benchmarks.semantic.overlap import Overlap, Table

_FORM_SHARES = (0.55, 0.25, 0.2)  # see `_forms`


class Batch(NamedTuple):
    issues: list[str]
    passages: list[str]  # each issue's answer is at its own place
    also_right: NDArray[np.bool_]  # [issue, passage]: the fix's other functions, and other versions
    words: Overlap  # of the course

    def overlap(self) -> Table:
        return self.words.features(self.issues, self.passages)


def deal(courses: Sequence[Course], size: int, random: Random) -> list[Batch]:
    """Each lesson once, about `size` to a batch, shuffled. A course under half that size is left out."""
    batches = [batch for course in courses for batch in _batches(course, size, random)]
    return random.sample(batches, len(batches))


def _batches(course: Course, size: int, random: Random) -> Iterator[Batch]:
    # A gist starts with its path. So a batch holds neighbours, as a shortlist does.
    lessons = sorted(course.lessons, key=lambda lesson: course.passages[random.choice(lesson.changed)])
    bounds = np.linspace(0, len(lessons), round(len(lessons) / size) + 1, dtype=int)
    words = Overlap(course.passages)
    for start, end in pairwise(bounds):
        yield _batch(course, lessons[start:end], words, random)


def _batch(course: Course, lessons: list[Lesson], words: Overlap, random: Random) -> Batch:
    passages = [random.choice(lesson.changed) for lesson in lessons]
    passages += [random.choice(others) for x in lessons for others in (x.siblings, x.rivals) if others]
    entities = [course.entities[passage] for passage in passages]
    also_right = np.array([np.isin(entities, [course.entities[p] for p in x.changed]) for x in lessons])
    np.fill_diagonal(also_right, False)
    issues = [random.choices(_forms(lesson.issue), _FORM_SHARES)[0] for lesson in lessons]
    return Batch(issues, [course.passages[passage] for passage in passages], also_right, words)


def _forms(issue: str) -> tuple[str, str, str]:
    """Whole, the title alone, and without it: a commit's subject names its module, as few users do."""
    title, story, code = issue.split("\n")
    return issue, title, f"{story}\n{code}" if len(story) + len(code) > len(title) else issue
