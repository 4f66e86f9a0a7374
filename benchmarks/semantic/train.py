"""Trains a network on the mined courses, then on the real issues. It needs torch and transformers alone."""

import argparse
import json
import shutil
from pathlib import Path

from benchmarks.semantic.courses import CASE_IDS, ISSUES, SUFFIX, Course, Lesson, read_course
from benchmarks.semantic.network import Network
from benchmarks.semantic.teaching import Recipe, teach

_PASSAGE_TOKENS = 48
_ON_COMMITS = Recipe(epochs=1, rate=1.2e-4, issue_tokens=96, passage_tokens=_PASSAGE_TOKENS, batch=48)
_ON_ISSUES = Recipe(epochs=3, rate=3e-5, issue_tokens=160, passage_tokens=_PASSAGE_TOKENS, batch=32)


def _likeness_to_an_issue(lesson: Lesson) -> float:
    """An issue says much, shows code, and is about few functions."""
    has_code = bool(lesson.issue.rpartition("\n")[2])
    likeness: float = (min(len(lesson.issue), 400) + 150 * has_code) / len(lesson.changed) ** 0.3
    return likeness


def _best_part(course: Course, skipped: float, share: float) -> Course:
    lessons = sorted(course.lessons, key=_likeness_to_an_issue, reverse=True)
    return course._replace(lessons=lessons[round(skipped * len(lessons)) : round(share * len(lessons))])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.semantic.train", description=__doc__)
    add = parser.add_argument
    add("courses", type=Path, help="as benchmarks.semantic.prepare left it")
    add("--base", type=Path, required=True, help="folder of a mean-pooled BERT to start from")
    add("--layers", type=int, help="keep so many of its layers; 0 leaves static token vectors")
    add("--share", type=float, default=1.0, help="of each mined course, the most issue-like lessons first")
    add("--skip", type=float, default=0.0, help="the first part of that share, if the base has had it")
    add("--out", type=Path, required=True)
    options = parser.parse_args()

    network = Network(options.base, options.layers)
    if options.share:
        mined = map(read_course, sorted(options.courses.glob(f"*__*{SUFFIX}")))
        teach(network, [_best_part(course, options.skip, options.share) for course in mined], _ON_COMMITS)
    teach(network, [read_course(options.courses / ISSUES)], _ON_ISSUES)

    network.save(options.out)
    tokens = {"issue_tokens": _ON_ISSUES.issue_tokens, "passage_tokens": _PASSAGE_TOKENS}
    (options.out / "gists.json").write_text(json.dumps(tokens) + "\n")
    shutil.copyfile(options.courses / CASE_IDS, options.out / "taught.txt")


if __name__ == "__main__":
    main()
