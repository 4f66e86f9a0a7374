"""Turns mined pairs and real issues into courses for the trainer. A course that exists is kept."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.fit.examples import gather_examples, load_examples, read_cases
from benchmarks.semantic import courses, pairs
from benchmarks.semantic.issue_course import is_taught, issue_course
from benchmarks.semantic.mined_course import mined_course
from coordinator.executors.cores import usable_cores


def _prepare_mined(out: Path, path: Path) -> None:
    target = out / (path.name.removesuffix(pairs.SUFFIX) + courses.SUFFIX)
    if not target.exists() and (fixes := list(pairs.read_fixes(path))):
        courses.write_course(target, mined_course(fixes))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.semantic.prepare", description=__doc__)
    parser.add_argument("cases", type=Path, help="real issues, of which the encoder gets a third")
    parser.add_argument("--pairs", type=Path, required=True, help="as benchmarks.semantic.mine left it")
    parser.add_argument("--repos", type=Path, required=True, help="holds each repository as owner__name")
    parser.add_argument("--examples", type=Path, required=True, help="shared with benchmarks.fit")
    parser.add_argument("--out", type=Path, required=True, help="folder for the courses")
    options = parser.parse_args(arguments)
    options.out.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(usable_cores()) as pool:
        list(pool.map(partial(_prepare_mined, options.out), sorted(options.pairs.glob(f"*{pairs.SUFFIX}"))))

    cases = [case for case in read_cases(options.cases) if is_taught(case.instance_id)]
    gather_examples(cases, options.repos, options.examples, usable_cores())
    course = issue_course(load_examples(cases, options.examples), options.repos)
    courses.write_course(options.out / courses.ISSUES, course)
    (options.out / courses.CASE_IDS).write_text("".join(f"{case.instance_id}\n" for case in cases))


if __name__ == "__main__":
    main()
