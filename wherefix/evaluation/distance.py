"""Graph distance: how many edges of the code graph lie between the first entity found and an edited one."""

from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from coordinator.batch import runs_of
from coordinator.browse.neighbours import graph_around
from coordinator.cluster.indexer import Index, Indexer
from coordinator.settings import Settings
from domain_workers.protocol import EntityId
from io_bounded.errors import WherefixError
from wherefix.evaluation import Reporter
from wherefix.evaluation.figures import FAR
from wherefix.evaluation.predictions import Prediction, fold_constructor, split_entity
from wherefix.evaluation.trials import Trial


def graph_distances(
    trials: Sequence[Trial], predictions: Sequence[Prediction | None], reporter: Reporter, config: Path | None
) -> list[int | None]:
    """None for a case with no edited entity, or whose repository cannot be read."""
    distances: list[int | None] = [FAR if trial.gold.entities else None for trial in trials]
    jobs = [trial.job() for trial in trials]
    settings = Settings(config=config, executor="local", without=("history",), keep_indexes=False)
    with closing(Indexer(settings)) as indexer:
        for done, place in enumerate((place for run in runs_of(jobs) for place in run), 1):
            trial, found = trials[place], predictions[place]
            if trial.gold.entities and found is not None and found.found_entities:
                first = found.found_entities[0]
                try:
                    if first in trial.gold.entities:  # needs no index
                        distances[place] = 0
                    else:
                        snapshot = indexer.snapshot(jobs[place].repo, trial.case.base_commit)
                        measure = partial(_distance, first, trial.gold.entities)
                        distances[place] = indexer.run(snapshot, measure)
                except WherefixError as error:
                    reporter.complain(f"{trial.where}: no graph distance: {error}")
                    distances[place] = None
            reporter.progress("measuring graph distances", done, len(trials))
    return distances


def _distance(found: str, edited: Sequence[str], index: Index) -> int:
    """Searches from both ends, always widening the narrower one."""
    if fold_constructor(found) in map(fold_constructor, edited):
        return 0
    seen = [_entity_ids([found], index), _entity_ids(edited, index)]
    frontiers = [set(entity_ids) for entity_ids in seen]
    for hops in range(1, FAR):
        side = min((0, 1), key=lambda side: (not frontiers[side], len(frontiers[side])))
        ends = sorted(frontiers[side])
        edges = graph_around(index, ends).edges(ends) if ends else []
        frontiers[side] = {edge.target for edge in edges} - seen[side]
        if frontiers[side] & seen[1 - side]:
            return hops
        seen[side] |= frontiers[side]
    return FAR


def _entity_ids(entities: Sequence[str], index: Index) -> set[EntityId]:
    paths = {split_entity(entity)[0] for entity in entities}
    return {
        EntityId(path, number)
        for path, structure in index.pool.structures(filter(index.pool.has, paths)).items()
        for number, found in enumerate(structure.entities[1:], 1)
        if f"{path}:{found.name}" in entities
    }
