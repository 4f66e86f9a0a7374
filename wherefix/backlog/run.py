"""Triage of a backlog: one index, and then every issue against it."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from coordinator.batch import Job, locate_all
from coordinator.issue import read_templates
from coordinator.settings import Question, Settings
from coordinator.triage.ranges import check_since
from io_bounded.git.history import NoHistory
from io_bounded.snapshot.repository import Snapshot
from wherefix.backlog.fixes import Fix, claimed_fixes
from wherefix.backlog.reading import Issue
from wherefix.backlog.table import Backlog, backlog_of, row_of
from wherefix.evaluation import Reporter
from wherefix.session import Session


def triage_all(
    issues: Sequence[Issue], repo: Path, question: Question, settings: Settings, reporter: Reporter
) -> tuple[Backlog, Snapshot]:
    """`question` holds all but each issue's text."""
    # Workers that found no index would each build it. Ray builds it only where that wins its start back.
    for_index = (
        settings
        if settings.ray_address or settings.executor == "local"
        else structs.replace(settings, executor="auto")
    )
    with Session(repo, for_index, reporter.progress) as session:
        session.with_snapshot(question.rev, lambda snapshot: check_since(snapshot, question.since))
        snapshot = session.with_index(question.rev, lambda index: index.plan.snapshot)
    if question.rev is not None:  # a branch may move meanwhile
        question = structs.replace(question, rev=snapshot.commit)
    rows = [row_of(issue, None, issue.error) for issue in issues]
    readable = [number for number, issue in enumerate(issues) if not issue.error]
    jobs = [Job(session.root, structs.replace(question, issue=issues[number].text)) for number in readable]
    templates = read_templates(snapshot)
    warnings: dict[str, list[int]] = {}
    for place, outcome in locate_all(settings, jobs, reporter.progress):
        number = readable[place]
        rows[number] = row_of(issues[number], outcome.result, outcome.error, templates)
        for warning in outcome.result.warnings if outcome.result else ():
            warnings.setdefault(warning, []).append(number)
    for warning, numbers in sorted(warnings.items(), key=lambda item: min(item[1])):
        about = issues[numbers[0]].key if len(numbers) == 1 else f"{len(numbers)} issues"
        reporter.note(f"warning: {about}: {warning}")
    for row, _ in rows:
        if row.error:
            reporter.complain(f"{row.issue}: {row.error}")
    fixes = _fixes(issues, snapshot, reporter)
    rows = [
        (structs.replace(row, fixed_by=fix), profile) for (row, profile), fix in zip(rows, fixes, strict=True)
    ]
    return backlog_of(rows), snapshot


def _fixes(issues: Sequence[Issue], snapshot: Snapshot, reporter: Reporter) -> list[Fix | None]:
    if snapshot.repository.is_shallow:
        reporter.note(
            "warning: the clone is shallow, so some fixes may be missed: run `git fetch --unshallow`"
        )
    try:
        return claimed_fixes(issues, snapshot)
    except NoHistory as error:
        reporter.note(f"warning: no issue is marked as fixed: {error}")
        return [None] * len(issues)
