"""Graph distance: how many edges of the code graph lie between the first entity found and an edited one."""

from collections.abc import Sequence
from contextlib import closing
from functools import partial

from coordinator.batch import runs_of
from coordinator.browse import whole_graph
from coordinator.settings import Settings
from coordinator.workspace import Indexed, Workspace
from domain_workers.messages import ListNames, Site
from io_bounded.errors import WherefixError
from wherefix.evaluation.figures import FAR
from wherefix.evaluation.predictions import Prediction, fold_constructor
from wherefix.evaluation.trials import Trial
from wherefix.evaluation.voice import Voice


def graph_distances(
    trials: Sequence[Trial], predictions: Sequence[Prediction | None], voice: Voice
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
                        measure = partial(_distance, first, trial.gold.entities)
                        distances[place] = workspace.run(snapshot, measure)
                except WherefixError as error:
                    voice.complain(f"{trial.where}: no graph distance: {error}")
                    distances[place] = None
            voice.progress("measuring graph distances", done, len(trials))
    return distances


def _distance(found: str, edited: Sequence[str], indexed: Indexed) -> int:
    """Searches from both ends, always widening the narrower one."""
    if fold_constructor(found) in map(fold_constructor, edited):
        return 0
    graph = whole_graph(indexed)
    seen = [_sites([found], indexed), _sites(edited, indexed)]
    frontiers = [set(sites) for sites in seen]
    for hops in range(1, FAR):
        side = min((0, 1), key=lambda side: (not frontiers[side], len(frontiers[side])))
        frontiers[side] = {edge.target for edge in graph.edges(sorted(frontiers[side]))} - seen[side]
        if frontiers[side] & seen[1 - side]:
            return hops
        seen[side] |= frontiers[side]
    return FAR


def _sites(entities: Sequence[str], indexed: Indexed) -> set[Site]:
    paths = {entity.rpartition(":")[0] for entity in entities} & indexed.crew.worker_of.keys()
    return {
        Site(path, unit)
        for reply in indexed.crew.ask_paths(sorted(paths), ListNames)
        for path, names in reply.names.items()
        for unit, name in enumerate(names, 1)
        if f"{path}:{name}" in entities
    }
