"""A batch localizes every case of a file. Its output doubles as its journal, which lets it resume."""

from pathlib import Path

from coordinator.batch import locate_all
from coordinator.jobs import Job
from coordinator.rerank import open_reranker
from coordinator.settings import Progress, Question, Settings
from io_bounded.errors import WherefixError
from wherefix.evaluation.cases import (
    Case,
    Report,
    note_unknown_keys,
    read_cases,
    repository_of,
    require_repos,
)
from wherefix.evaluation.json_lines import append_line, encode_row, read_rows, write_lines
from wherefix.evaluation.predictions import TOP, Prediction, prediction_of


def job_of(case: Case, repository: Path, hidden_commits: tuple[str, ...] = ()) -> Job:
    question = Question(
        issue=case.problem_statement, rev=case.base_commit, top=TOP, hidden_commits=hidden_commits
    )
    return Job(repository, question)


def run_batch(
    cases: Path,
    repos: Path,
    out: Path,
    settings: Settings,
    progress: Progress,
    note: Report,
    complain: Report,
) -> None:
    """A case that fails gets no prediction, so the next run tries it again."""
    require_repos(repos)
    if settings.reranker is not None:
        open_reranker(settings.reranker)  # fails, or downloads, here and not in every worker
    lines = read_cases(cases, Case, complain)
    note_unknown_keys(cases, lines, note)
    done = _earlier_predictions(out)
    write_lines(out, done.values())
    waiting = [line for line in lines if line.row.instance_id not in done]
    if kept := len(lines) - len(waiting):
        note(f"{out} already holds {kept} of the {len(lines)} cases; delete it to start again")

    jobs = [job_of(line.row, repository_of(line.row, repos)) for line in waiting]
    for place, outcome in locate_all(settings, jobs, progress) if jobs else ():
        number, _, case = waiting[place]
        where = f"{cases}, line {number}: {case.instance_id}"
        if outcome.result is None:
            complain(f"{where}: {outcome.error}")
            continue
        for warning in outcome.result.warnings:
            note(f"{where}: {warning}")
        done[case.instance_id] = encode_row(prediction_of(case.instance_id, outcome.result))
        append_line(out, done[case.instance_id])

    in_order = [done.pop(line.row.instance_id) for line in lines if line.row.instance_id in done]
    write_lines(out, [*in_order, *done.values()])  # predictions for other cases stay, at the end
    note(f"{out} holds predictions for {len(in_order)} of {len(lines)} cases")


def _earlier_predictions(out: Path) -> dict[str, str]:
    if not out.is_file():
        return {}
    lines, problems = read_rows(out, Prediction)
    for problem in problems:
        if not problem.torn:
            raise WherefixError(
                f"cannot resume from {problem.told(out)}: remove that file, or choose another --out"
            )
    return {line.row.instance_id: line.text.rstrip("\n") + "\n" for line in lines}
