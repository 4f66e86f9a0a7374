"""The inputs of the second passes: what the first chances of the other candidates say about each one."""

import numpy as np

from coordinator.findings import Findings
from coordinator.fusion import Fused
from coordinator.fusion.inputs import Inputs
from coordinator.fusion.opinions import best_of_file
from domain_workers.analysis import Column
from domain_workers.arrays import Floats, find, share_of_best, total_by


def neighbour_inputs(findings: Findings, fused: Fused) -> Inputs:
    """For each ranked entity: the chance held by its callers, callees, namesakes and siblings."""
    units, chances, count = fused.units, fused.entities, len(fused.units)
    unit_files = findings.unit_files()[units]
    parents = units.searchsorted(findings.parents()[units])
    names, groups = np.unique(findings.units[units, Column.NAME], return_inverse=True)
    namesakes = np.bincount(groups)
    inputs: Inputs = {
        "prior.siblings_chance": total_by(parents, chances, count)[parents] - chances,
        "prior.adjacent_chance": np.append(chances[1:], 0) + np.append(0, chances[:-1]),
        "prior.namesakes": np.log(namesakes[groups]) / 2,
        "prior.namesakes_chance": np.sqrt((total_by(groups, chances, len(names))[groups] - chances).clip(0)),
    }
    if "graph.reach" not in findings.entities:
        return inputs
    ranked_calls, callers = find(units, findings.calls[:, 0])
    resolved, callees = find(names, findings.calls[ranked_calls, 1])
    callers = callers[resolved]
    share = 1 / np.sqrt(namesakes[callees] * np.bincount(callers, minlength=count)[callers])
    name_chances = total_by(groups, chances, len(names))
    # The same again within one file, where a name is far less ambiguous.
    own_names, own_groups = np.unique(unit_files * len(names) + groups, return_inverse=True)
    local, local_callees = find(own_names, unit_files[callers] * len(names) + callees)
    local_callers = np.bincount(local_callees, minlength=len(own_names))
    own_chances = total_by(own_groups, chances, len(own_names))
    return inputs | {
        # A helper with one caller is as good as a part of it.
        "graph.helper_chance": np.sqrt(
            total_by(local_callees, chances[callers[local]] / local_callers[local_callees], len(own_names))[
                own_groups
            ]
        ),
        "graph.local_callees_chance": np.sqrt(total_by(callers[local], own_chances[local_callees], count)),
        "graph.local_callers": np.log1p(local_callers[own_groups]) / 2,
        "graph.callers_chance": np.sqrt(total_by(callees, chances[callers] * share, len(names))[groups]),
        "graph.callees_chance": np.sqrt(total_by(callers, name_chances[callees] * share, count)),
        "graph.local_callers_chance": np.sqrt(
            total_by(local_callees, chances[callers[local]], len(own_names))[own_groups]
        ),
        "graph.callers": np.log1p(np.bincount(callees, minlength=len(names)) / namesakes)[groups] / 2,
    }


def related_inputs(findings: Findings, files: Floats) -> Inputs:
    """For each file: how the other files' chances lead to it."""
    inputs: Inputs = {}
    for name, link in findings.links.items():
        others = link.astype(float)
        np.fill_diagonal(others, 0)
        inputs[f"{name}/from"] = np.sqrt((files[:, None] * others).sum(axis=0))
        if name in ("graph.imports", "history.co_change"):
            inputs[f"{name}/to"] = np.sqrt((others * files).sum(axis=1))
    return inputs


def lifted_inputs(findings: Findings, fused: Fused) -> Inputs:
    """For each file: what its entities' chances say."""
    chances = np.zeros(len(findings.units))
    chances[fused.units] = fused.entities
    total = np.add.reduceat(chances, findings.unit_starts[:-1])
    return {
        "prior.first_chance": np.log(fused.files) / 3,
        "prior.entities_chance": np.log(total + 1e-4) / 3,
        "prior.best_entity_chance": np.log(best_of_file(findings, chances) + 1e-4) / 3,
        "prior.best_entity_share": share_of_best(best_of_file(findings, chances)),
    }
