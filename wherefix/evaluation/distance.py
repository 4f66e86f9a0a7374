"""Graph distance: how many edges of the code graph lie between the first entity found and an edited one."""

from collections.abc import Sequence

from coordinator.code_graph import CodeGraph
from coordinator.workspace import Indexed
from domain_workers.messages import ListNames, Site
from wherefix.evaluation.figures import FAR
from wherefix.evaluation.predictions import fold_constructor


def graph_distance(found: str, edited: Sequence[str], indexed: Indexed) -> int:
    """Searches from both ends, always widening the narrower one."""
    if fold_constructor(found) in map(fold_constructor, edited):
        return 0
    crew = indexed.crew
    graph = CodeGraph(crew, indexed.plan.division.table, sorted(crew.held))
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
