"""How many excerpts masking changes in real repositories, and what it adds to a warm query.

    python -m benchmarks.masking CASES --repos DIR [--show]

Each repository is taken at its newest case's commit. An excerpt is twelve lines of a searched file. `--show`
prints what was masked, real credentials too, so that a reader can tell which excerpts held none.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from unittest.mock import patch

from coordinator.cluster.indexer import Index
from coordinator.session import Coordinator
from coordinator.settings import Question, Settings
from io_bounded.credentials import masking
from io_bounded.reads import lines_in, lines_of
from io_bounded.snapshot.repository import Repository
from wherefix.evaluation.cases import Case, read_cases, repository_of

EXCERPT_LINES = 12
QUERIES = 25
_CALLERS = ("snapshot.repository", "snapshot.log", "git.history", "credentials.masking")


def excerpts(index: Index) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Yield each excerpt's place, and its changed lines before and after."""
    for path in index.pool.paths():
        with patch("io_bounded.snapshot.repository.masked", lambda content: content):
            content = index.plan.snapshot.read(path)
        pairs = list(zip(lines_in(content), lines_of(index.plan.snapshot, path), strict=True))
        for start in range(0, len(pairs), EXCERPT_LINES):
            own = pairs[start : start + EXCERPT_LINES]
            yield f"{path}:{start + 1}", [(before, after) for before, after in own if before != after]


def added_share(coordinator: Coordinator, repo: Path, questions: list[Question]) -> float:
    """Return the time spent masking over the rest of the queries' time, which a machine's drift spares."""
    spent, original = 0.0, masking.masked

    def timed(content: bytes) -> bytes:
        nonlocal spent
        start = time.perf_counter()
        result = original(content)
        spent += time.perf_counter() - start
        return result

    with ExitStack() as stack:
        for module in _CALLERS:
            stack.enter_context(patch(f"io_bounded.{module}.masked", timed))
        start = time.perf_counter()
        for question in questions:
            coordinator.locate(repo, question)
        return spent / (time.perf_counter() - start - spent)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--repos", type=Path, required=True)
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    by_repository = defaultdict(list)
    for line in read_cases(arguments.cases, Case, print):
        if (repo := repository_of(line.row, arguments.repos)).is_dir():
            by_repository[repo].append(line.row)
    for repo, cases in by_repository.items():
        rev = max((case.base_commit for case in cases), key=Repository(repo).commit_time)
        questions = [Question(issue=case.problem_statement, rev=rev) for case in cases[-QUERIES:]]
        with closing(Coordinator(Settings(executor="local"))) as coordinator:
            indexer = coordinator.indexer
            found = indexer.run(indexer.snapshot(repo, rev), lambda index: list(excerpts(index)))
            added_share(coordinator, repo, questions)  # warms up
            share = added_share(coordinator, repo, questions)
        changed = [(place, lines) for place, lines in found if lines]
        print(f"{repo.name}: {len(changed)} of {len(found):,} excerpts changed; {share:.1%} added to a query")
        for place, lines in changed if arguments.show else ():
            print(f"  {place}", *(f"{before.strip()[:120]!r}" for before, _ in lines[:2]))


if __name__ == "__main__":
    main()
