"""Gathers what the folders lack, one repository to a process, so that a fit resumes and a trial is quick."""

import sys
import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec import structs

from benchmarks.fit import omissions
from benchmarks.fit.columns import Scorer, joined, split
from benchmarks.fit.commits import commit_cases
from benchmarks.fit.examples import Frozen, LabelledCase, store, stored
from benchmarks.fit.folders import LINES, Folders
from benchmarks.fit.freezing import SETTINGS, freeze, steering_of
from coordinator.cluster.indexer import Index, Indexer
from domain_workers.channels import CHANNELS
from io_bounded.errors import WherefixError
from io_bounded.snapshot.repository import Repository
from wherefix.evaluation.cases import repository_of

OFF_TOPIC = ".off-topic"  # ends the name of a case that is asked another repository's issue
_CASES_PER_OFF_TOPIC, _CASES_PER_OMISSION = 6, 3


def gather(
    cases: Sequence[LabelledCase], repos: Path, folders: Folders, workers: int, commits: int = 0
) -> None:
    """Freeze the cases and compute their columns. With `commits`, also ask what so many commits left out."""
    by_repository = defaultdict(list)
    for case in cases:
        by_repository[case.repo].append(case)
    work = partial(_gather_repository, repos, folders, commits, cases)
    with ProcessPoolExecutor(workers) as pool:
        list(pool.map(work, sorted(by_repository.values(), key=len, reverse=True)))


def _gather_repository(
    repos: Path, folders: Folders, commits: int, everyone: Sequence[LabelledCase], cases: list[LabelledCase]
) -> None:
    name, path = cases[0].repo, repository_of(cases[0], repos)
    indexer, repository, scorer = Indexer(SETTINGS), Repository(path), Scorer(path)
    # Projects of one owner often share their code.
    strangers = [case for case in everyone if case.repo.split("/")[0] != name.split("/")[0]]

    def age(case: LabelledCase) -> int:
        try:
            return repository.commit_time(case.base_commit)
        except WherefixError:
            return 0

    def search(case: LabelledCase, work: Callable[[Index], None]) -> None:
        try:
            indexer.run(indexer.snapshot(path, case.base_commit), work)
        except WherefixError as error:
            print(f"{case.instance_id}: {error}", file=sys.stderr)

    cases = sorted(cases, key=age)
    for place, case in enumerate(cases):
        if not all(_is_current(case.instance_id + ending, folders, scorer) for ending in ("", OFF_TOPIC)):
            (folders.frozen / case.instance_id).unlink(missing_ok=True)
        if not (folders.frozen / case.instance_id).exists():
            stranger = None
            if strangers and place % _CASES_PER_OFF_TOPIC == 0:
                stranger = strangers[zlib.crc32(case.instance_id.encode()) % len(strangers)]
            search(case, partial(_freeze_case, case, stranger, folders, scorer))
        if (
            commits
            and place % _CASES_PER_OMISSION == 1
            and not (folders.omissions / case.instance_id).exists()
        ):
            search(case, partial(_freeze_omission, case, folders))
    if commits and age(cases[-1]):
        head = repository.commit_id(cases[-1].base_commit)
        for case in sorted(commit_cases(name, path, head, commits), key=age, reverse=True):
            if not (folders.omissions / case.instance_id).exists():
                search(case, partial(_freeze_commit, case, folders))
    print(f"{name}: {len(cases)} cases", file=sys.stderr)


def _is_current(name: str, folders: Folders, scorer: Scorer) -> bool:
    """Compute the columns that a frozen case lacks, and tell whether its candidates would still be chosen."""
    lacking = [group for group, folder in folders.groups.items() if not (folder / name).exists()]
    if not lacking or not (folders.frozen / name).exists():
        return True
    frozen = stored(folders.frozen / name, Frozen)
    if any(keys not in frozen.query.keys for channel in CHANNELS for keys in channel.keys):
        return False
    groups = scorer.columns(frozen)
    features = joined(frozen, list(groups.values())).features
    if steering_of(frozen.clues, features.file_features, features.entity_features) != frozen.steering:
        return False
    for group in lacking:
        store(folders.groups[group] / name, groups[group])
    return True


def _freeze_case(
    case: LabelledCase,
    stranger: LabelledCase | None,
    folders: Folders,
    scorer: Scorer,
    index: Index,
) -> None:
    def keep(name: str, searched: Frozen) -> None:
        frozen, groups = split(searched)
        for group, columns in (groups | {LINES: scorer.lines(frozen)}).items():
            store(folders.groups[group] / name, columns)
        store(folders.frozen / name, frozen)

    searched = freeze(case, index)
    if stranger:
        unlabelled = structs.replace(case, patch="", gold_files=[], gold_functions=[])
        with suppress(WherefixError):  # nothing matched, which needs no confidence
            asked = structs.replace(unlabelled, problem_statement=stranger.problem_statement)
            keep(case.instance_id + OFF_TOPIC, freeze(asked, index))
    keep(case.instance_id, searched)  # the last, since it marks the case as done


def _freeze_omission(case: LabelledCase, folders: Folders, index: Index) -> None:
    store(folders.omissions / case.instance_id, list(omissions.of_case(freeze(case, index), index)))


def _freeze_commit(case: LabelledCase, folders: Folders, index: Index) -> None:
    store(folders.omissions / case.instance_id, list(omissions.of_commit(case, index)))
