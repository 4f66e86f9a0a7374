"""Localizing cases. A batch does every case of a file, and resumes from its own output."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from coordinator.batch import Job, Outcome, locate_all
from coordinator.session import Coordinator
from coordinator.settings import Question, Settings
from io_bounded.errors import WherefixError
from io_bounded.git.patches import parse_diff
from wherefix.evaluation import Reporter
from wherefix.evaluation.cases import (
    Case,
    digest_of,
    note_unknown_keys,
    read_cases,
    repository_of,
    require_repos,
)
from wherefix.evaluation.json_lines import Line, Problem, append_line, encode_row, read_rows, write_lines
from wherefix.evaluation.predictions import TOP, Prediction, options_of, prediction_of

_OPENING = '{"instance_id": "", "found_files": ['  # of every prediction, without its name


def run_batch(cases: Path, repos: Path, out: Path, settings: Settings, reporter: Reporter) -> None:
    """A case that fails gets no prediction, so the next run tries it again."""
    require_repos(repos)
    require_models(settings)
    lines = read_cases(cases, Case, reporter.complain)
    note_unknown_keys(cases, lines, reporter.note)
    options = options_of(settings)
    digests = {line.row.instance_id: digest_of(line.row, repository_of(line.row, repos)) for line in lines}
    done = {}
    for _, text, row in _earlier_predictions(out, options):
        if row.wherefix_case in (None, digests.get(row.instance_id, row.wherefix_case)):
            done[row.instance_id] = text.rstrip("\n") + "\n"
        else:
            reporter.note(f"{row.instance_id} has changed since its prediction was made, and is done again")
    write_lines(out, done.values())
    if kept := sum(line.row.instance_id in done for line in lines):
        reporter.note(f"{out} already holds {kept} of the {len(lines)} cases; delete it to start again")

    waiting, jobs = [], []
    for line in (line for line in lines if line.row.instance_id not in done):
        try:
            jobs.append(job_of(line.row, repository_of(line.row, repos)))
            waiting.append(line)
        except WherefixError as error:
            reporter.complain(f"{line.where(cases)}: {error}")
    for place, outcome in localize(jobs, [line.where(cases) for line in waiting], settings, reporter):
        if outcome.result is not None:
            name = waiting[place].row.instance_id
            done[name] = encode_row(prediction_of(name, outcome.result, options, digests[name]))
            append_line(out, done[name])

    in_order = [done.pop(line.row.instance_id) for line in lines if line.row.instance_id in done]
    write_lines(out, [*in_order, *done.values()])  # predictions for other cases stay, at the end
    reporter.note(f"{out} holds predictions for {len(in_order)} of {len(lines)} cases")


def _earlier_predictions(out: Path, options: dict[str, str]) -> list[Line[Prediction]]:
    if not out.is_file():
        return []
    lines, problems = read_rows(out, Prediction)
    for problem in problems:
        if not _was_interrupted(problem, has_predictions=bool(lines)):
            raise WherefixError(
                f"cannot resume from {problem.told(out)}: remove that file, or choose another --out"
            )
    for line in lines:
        if (earlier := line.row.wherefix_options) not in (None, options):
            raise WherefixError(
                f"cannot resume from {out}: it was made with {_in_words(earlier or {})}, and this run has"
                f" {_in_words(options)}; give the same options, or choose another --out"
            )
    return lines


def _was_interrupted(problem: Problem, has_predictions: bool) -> bool:
    """Tell whether a bad line is a prediction that a run did not finish. Anything else is the user's."""
    if not problem.remnant:
        return problem.remnant is not None and has_predictions
    opening = re.sub(r'^\{"instance_id": "(?:[^"\\]|\\.)*+\\?', '{"instance_id": "', problem.remnant)
    return opening.startswith(_OPENING) or _OPENING.startswith(opening)


def _in_words(options: dict[str, str]) -> str:
    return " and ".join(map("=".join, options.items())) or "the default options"


def job_of(case: Case, repository: Path, hidden_commits: tuple[str, ...] = ()) -> Job:
    question = Question(
        issue=case.problem_statement,
        rev=case.base_commit,
        top=TOP,
        hidden_commits=hidden_commits,
        changed=case.given_files,
        patches=parse_diff(case.given_diff, "given_diff") if case.given_diff else None,
        must_apply=False,  # a benchmark may blank its patches' code, and the files can be ranked without it
    )
    return Job(repository, question)


def require_models(settings: Settings) -> None:
    """A model fails, or downloads, once and before any work, rather than in every worker."""
    Coordinator(settings).close()


def localize(
    jobs: Sequence[Job], names: Sequence[str], settings: Settings, reporter: Reporter
) -> Iterator[tuple[int, Outcome]]:
    """Each job's place with its outcome, as they finish. Errors and warnings are told under its name."""
    return told(locate_all(settings, jobs, reporter.progress), names, reporter)


def told(
    outcomes: Iterable[tuple[int, Outcome]], names: Sequence[str], reporter: Reporter
) -> Iterator[tuple[int, Outcome]]:
    for place, outcome in outcomes:
        if outcome.result is None:
            reporter.complain(f"{names[place]}: {outcome.error}")
        else:
            for warning in outcome.result.warnings:
                reporter.note(f"{names[place]}: {warning}")
        yield place, outcome
