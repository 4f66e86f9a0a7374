"""Mine regressions, locate each at its fix's parent, and report where the culprit ranks. It resumes.

python -m benchmarks.regressions REPOSITORY... --out DIR [--most N] [--exclude CASES...]
"""

import argparse
from contextlib import closing
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct

from benchmarks.fit.regression import Listing, Penalty, fit_softmax
from benchmarks.regressions.mining import Regression, git, mine
from benchmarks.tables import markdown_table
from coordinator.session import Coordinator
from coordinator.settings import Question, Settings
from coordinator.triage.suspects import MODEL, likeliest
from domain_workers.linear import Model
from wherefix.evaluation.cases import Case, read_cases

_PENALTY = 1.0


class Trial(Struct):
    """One query."""

    inputs: dict[str, list[float]]  # of each commit that was weighed
    is_culprit: list[bool]
    is_newest: bool  # the culprit is the newest commit to the first file
    is_first_file: bool  # the fix changed that file


class Trials(Struct):
    repository: str
    with_range: Trial
    without: Trial


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, nargs="*")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--most", type=int, default=30, help="of one repository, the newest")
    parser.add_argument("--exclude", type=Path, nargs="*", default=[], help="case files that no fit may see")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    excluded = {
        line.row.base_commit or "" for file in arguments.exclude for line in read_cases(file, Case, print)
    }
    for repo in arguments.repositories:
        with closing(Coordinator(Settings(executor="local"))) as coordinator:
            for case in islice(mine(repo, excluded), arguments.most):
                if not (file := arguments.out / f"{case.fix}.json").exists():
                    trials = (_trial(coordinator, repo, case, since) for since in (case.since, None))
                    file.write_bytes(msgspec.json.encode(Trials(repo.name, *trials)))
    files = sorted(arguments.out.glob("*.json"))
    print(_report([msgspec.json.decode(file.read_bytes(), type=Trials) for file in files]))


def _trial(coordinator: Coordinator, repo: Path, case: Regression, since: str | None) -> Trial:
    answer = coordinator.locate(repo, Question(issue=case.query, rev=case.parent, since=since))
    if answer.commit_candidates is None:
        return Trial({}, [], False, False)
    first = answer.result.files[0].path
    newest = git(repo, "log", "-1", "--no-merges", "--format=%H", case.parent, "--", first).strip()
    return Trial(
        {
            name: values.tolist()
            for name, values in answer.commit_candidates.inputs.items()
            if name != "named"
        },
        [suspect.id in case.culprits for suspect in answer.commit_candidates.commits],
        newest in case.culprits,
        first in case.files,
    )


def _fit(cases: list[Trials]) -> Model:
    trials = [trial for case in cases for trial in (case.with_range, case.without) if trial.is_culprit]
    listings = [
        Listing.of(
            {name: np.array(own) for name, own in one.inputs.items()}, np.array(one.is_culprit, float), 1.0
        )
        for one in trials
    ]
    return fit_softmax(listings, Penalty(_PENALTY))


def _rank(trial: Trial, model: Model) -> float:
    if not any(trial.is_culprit):
        return np.inf
    order = likeliest({name: np.array(own) for name, own in trial.inputs.items()}, model)
    return next((rank for rank, row in enumerate(order, 1) if trial.is_culprit[row]), np.inf)


def _report(cases: list[Trials]) -> str:
    repositories = {case.repository for case in cases}
    unseen = {name: _fit([case for case in cases if case.repository != name]) for name in repositories}
    rows = [
        ["", "weights", "first", "first three", "first five", "newest commit to the first file", "file@1"]
    ]
    for label, trials in (
        ("with a range", [c.with_range for c in cases]),
        ("without", [c.without for c in cases]),
    ):
        shipped, fitted = [MODEL] * len(cases), [unseen[case.repository] for case in cases]
        for weights, models in (("shipped", shipped), ("fitted on the other repositories", fitted)):
            ranks = np.array(list(map(_rank, trials, models)))
            others = [one.is_newest for one in trials], [one.is_first_file for one in trials]
            shares = (ranks <= 1, ranks <= 3, np.isfinite(ranks), *others)
            rows.append([label, weights, *(f"{100 * np.mean(share):.1f}" for share in shares)])
    heading = f"{len(cases)} regressions of {len(repositories)} repositories"
    return f"{heading}\n\n{markdown_table(rows)}\nFitted on all: {_fit(cases).weights}"


if __name__ == "__main__":
    main()
