"""The parts of an evaluation that need the repositories: localizing, graph distances, depth of history."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from coordinator.batch import locate_all, runs_of
from coordinator.jobs import Outcome
from coordinator.settings import Progress, Settings
from coordinator.workspace import Workspace
from io_bounded.errors import WherefixError
from io_bounded.history import ancestors
from io_bounded.repository import Repository
from wherefix.evaluation.cases import Report
from wherefix.evaluation.distance import graph_distance
from wherefix.evaluation.figures import FAR
from wherefix.evaluation.predictions import Prediction, prediction_of
from wherefix.evaluation.trials import Trial

_MAX_DEPTH = 2_000_000


def run_trials(
    trials: Sequence[Trial], settings: Settings, progress: Progress, note: Report, complain: Report
) -> list[Outcome]:
    outcomes = {}
    for place, outcome in locate_all(settings, [trial.job() for trial in trials], progress) if trials else ():
        outcomes[place] = outcome
        if outcome.result is None:
            complain(f"{trials[place].where}: {outcome.error}")
        for warning in outcome.result.warnings if outcome.result else ():
            note(f"{trials[place].where}: {warning}")
    return [outcomes[place] for place in range(len(trials))]


def predictions_of(trials: Sequence[Trial], outcomes: Sequence[Outcome]) -> list[Prediction | None]:
    return [
        None if outcome.result is None else prediction_of(trial.case.instance_id, outcome.result)
        for trial, outcome in zip(trials, outcomes, strict=True)
    ]


def graph_distances(
    trials: Sequence[Trial], predictions: Sequence[Prediction | None], progress: Progress, complain: Report
) -> list[int | None]:
    """None for a case with no edited entity, or whose repository cannot be read."""
    distances: list[int | None] = [FAR if trial.gold.entities else None for trial in trials]
    jobs = [trial.job() for trial in trials]
    settings = Settings(executor="local", without=("history",), keep_indexes=False)
    with closing(Workspace(settings)) as workspace:
        for done, place in enumerate((place for run in runs_of(jobs) for place in run), 1):
            trial, found = trials[place], predictions[place]
            if trial.gold.entities and found is not None and found.found_entities:
                first = found.found_entities[0]
                try:
                    if first in trial.gold.entities:  # needs no index
                        distances[place] = 0
                    else:
                        snapshot = workspace.snapshot(jobs[place].repo, trial.case.base_commit)
                        measure = partial(graph_distance, first, trial.gold.entities)
                        distances[place] = workspace.run(snapshot, measure)
                except WherefixError as error:
                    complain(f"{trial.where}: no graph distance: {error}")
                    distances[place] = None
            progress("measuring graph distances", done, len(trials))
    return distances


def history_depths(trials: Sequence[Trial]) -> dict[str, int]:
    """By repository, the commits behind its middle case in time. One that cannot be read has none."""
    commits: dict[tuple[str, Path], list[str]] = defaultdict(list)
    for trial in trials:
        if trial.repository is not None:
            commits[trial.case.repo, trial.repository].append(trial.case.base_commit)
    depths = {}
    for (name, path), revisions in commits.items():
        with suppress(WherefixError):
            repository = Repository(path)
            dated = []
            for revision in revisions:
                with suppress(WherefixError):
                    dated.append((repository.commit_time(revision), revision))
            if dated and (middle := repository.snapshot(sorted(dated)[len(dated) // 2][1]).commit):
                depths[name] = len(ancestors(repository, middle, _MAX_DEPTH))
    return depths
