"""The named inputs of the fitted stages, derived from the findings' raw features.

Raw scores vary with the issue and the repository, so most enter as a share of the query's best.
"""

import numpy as np

from coordinator.findings import Findings
from coordinator.fusion import SURVIVING_FILES, Fused, ranked
from coordinator.fusion.opinions import best_of_file
from domain_workers.analysis import UNIT_KINDS, Column, Style
from domain_workers.arrays import Floats, Ints, find, share_of_best, spans, total_by
from domain_workers.channels import channel_of
from domain_workers.channels.coverage import OCHIAI, RAN
from domain_workers.channels.lexical import SUB_ISSUE
from partitions.roles import Role

Inputs = dict[str, Floats]

_RANKED = (
    "lexical.mix",
    "lexical.title",
    "lexical.all",
    "history.similar_100",
    "history.year",
    "symbol.defined",
)
_UNSCALED = (
    "lexical.mix",
    "lexical.title",
    "lexical.all",
    "lexical.prose",
    "lexical.code",
    "lexical.opening",
)


def ranks(scores: Floats) -> Ints:
    """From 1. Equal scores share the better rank."""
    return 1 + np.sort(-scores).searchsorted(-scores)


def surviving_units(findings: Findings, files: Floats) -> Ints:
    survivors = np.sort(ranked(files)[:SURVIVING_FILES])
    return spans(findings.unit_starts[survivors], np.diff(findings.unit_starts)[survivors])


def _is_fitted(name: str) -> bool:
    return not name.startswith(SUB_ISSUE) and channel_of(name) != "coverage"


def _scaled(name: str, raw: Floats, reference: Floats) -> Inputs:
    """`reference` is 1 for the rows that set the scale."""
    if channel_of(name) in ("prior", "trace"):
        return {name: raw}
    top = float((raw * reference).max()) or float(raw.max()) or 1.0
    inputs = {f"{name}/best": np.minimum(raw / top, 1.5)}
    if name not in _UNSCALED:
        inputs[f"{name}/log"] = np.log1p(raw)
    if name in _RANKED:
        inputs[f"{name}/rank"] = (raw > 0) / np.sqrt(ranks(raw * np.maximum(reference, 0.6)))
    return inputs


def file_inputs(findings: Findings) -> Inputs:
    is_docs, is_config = (np.equal(findings.roles, role).astype(float) for role in (Role.DOCS, Role.CONFIG))
    is_code = 1 - is_docs - is_config
    inputs: Inputs = {}
    for name, raw in findings.files.items():
        if _is_fitted(name):
            inputs |= _scaled(name, raw, is_code)
    for name, raw in findings.entities.items():
        if _is_fitted(name) and channel_of(name) not in ("trace", "prior"):
            top = best_of_file(findings, raw).astype(float)
            scaled = _scaled(name, top, is_code)
            inputs[f"{name}/entity"] = scaled[f"{name}/best"]
            if name in _RANKED:
                inputs[f"{name}/entity_rank"] = scaled[f"{name}/rank"]
    lengths = np.add.reduceat(findings.units[:, Column.LENGTH], findings.unit_starts[:-1])
    inputs |= {
        "prior.docs": is_docs,
        "prior.config": is_config,
        "prior.length": np.log1p(lengths) / 4,
        "prior.entities": np.log(np.diff(findings.unit_starts)) / 2,
        "prior.no_entities": (np.diff(findings.unit_starts) == 1).astype(float),
    }
    if (imports := findings.links.get("graph.imports")) is not None:
        inputs["graph.in_degree"] = np.log1p(imports.sum(axis=0, dtype=float))
        inputs["graph.out_degree"] = np.log1p(imports.sum(axis=1, dtype=float))
    return inputs


def entity_inputs(findings: Findings, files: Floats, units: Ints) -> Inputs:
    """For `units`, which are whole files, given each file's chance."""
    table, unit_files = findings.units[units], findings.unit_files()[units]
    file_starts = np.flatnonzero(np.diff(unit_files, prepend=-1))
    sizes = np.diff(file_starts, append=len(units))
    parents = units.searchsorted(findings.parents()[units])
    is_code = (findings.roles[unit_files] != Role.DOCS) * (table[:, Column.KIND] != 0).astype(float)
    inputs: Inputs = {}
    for name, scores in findings.entities.items():
        if not _is_fitted(name):
            continue
        raw = scores[units].astype(float)
        inputs |= _scaled(name, raw, is_code)
        if name in _RANKED or name in ("history.churn", "graph.reach"):
            in_file = np.maximum.reduceat(raw * is_code, file_starts).repeat(sizes)
            inputs[f"{name}/file"] = np.minimum(raw / np.maximum(in_file, 1e-9), 1.5)
        if name in _OWNER_FEATURES:
            inputs[f"{name}/owner"] = inputs[f"{name}/best"][parents] * (table[:, Column.PARENT] > 0)
    if "symbol.named/best" in inputs:
        owner_named = inputs["symbol.named/owner"]
        inputs["symbol.member_of_named"] = inputs["symbol.named/best"] * owner_named
        inputs["symbol.constructor_of_named"] = (table[:, Column.STYLE] == Style.CONSTRUCTOR) * owner_named
        if "graph.base/owner" in inputs:
            inputs["graph.inherited_member"] = inputs["symbol.named/best"] * inputs["graph.base/owner"]
    inputs |= {
        f"prior.{kind}": (table[:, Column.KIND] == n).astype(float) for n, kind in enumerate(UNIT_KINDS)
    }
    inputs |= {f"prior.{s.name.lower()}": (table[:, Column.STYLE] == s).astype(float) for s in Style if s}
    return inputs | {
        "prior.file_chance": np.log(files[unit_files]) / 3,
        "prior.file_entities": np.log(sizes).repeat(sizes) / 2,
        "prior.length": np.log1p(table[:, Column.LENGTH]) / 3,
        "prior.lines": np.log1p(table[:, Column.END] - table[:, Column.START]) / 3,
        "prior.calls": np.log1p(np.bincount(findings.calls[:, 0], minlength=len(findings.units))[units]) / 2,
        "prior.siblings": np.log(np.bincount(parents)[parents]) / 2,
    }


_OWNER_FEATURES = (
    "lexical.mix",
    "lexical.title_name",
    "symbol.named",
    "symbol.defined",
    "symbol.title",
    "symbol.like_title",
    "graph.base",
    "graph.test_calls",
)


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


def coverage_inputs(features: dict[str, Floats], size: int) -> Inputs:
    """Of files or of units. All 0 without a failing test."""
    suspicion, ran = (features.get(name, np.zeros(size)) for name in (OCHIAI, RAN))
    return {f"{OCHIAI}/best": share_of_best(suspicion), RAN: ran, f"{RAN}/any": (ran > 0).astype(float)}
