"""A course is what the trainer reads of one repository: gists, and which of them answer which.

It is plain JSON, so that the machine that trains needs none of wherefix's dependencies.
"""

import json
import lzma
from pathlib import Path
from typing import NamedTuple

SUFFIX = ".json.xz"
ISSUES = f"issues{SUFFIX}"  # the course of real issues; the others are named owner__name
CASE_IDS = "cases.txt"  # of those issues
RIVALS = 10  # of each lesson


class Lesson(NamedTuple):
    """The numbers are places in the course's passages."""

    issue: str
    changed: list[int]
    siblings: list[int]  # unchanged, of the same files
    rivals: list[int]  # unchanged, and ranked high by wherefix; best first


class Course(NamedTuple):
    passages: list[str]
    entities: list[int]  # for each passage; versions of one function share a number
    lessons: list[Lesson]


def read_course(path: Path) -> Course:
    passages, entities, lessons = json.loads(lzma.decompress(path.read_bytes()))
    return Course(passages, entities, [Lesson(*lesson) for lesson in lessons])


def write_course(path: Path, course: Course) -> None:
    path.write_bytes(lzma.compress(json.dumps(course, separators=(",", ":")).encode()))
