"""The named inputs of the fitted stages, derived from the findings' raw features.

Raw scores vary with the issue and the repository, so most enter as a share of the query's best.
"""

from itertools import combinations_with_replacement

import numpy as np

from coordinator.findings import Findings
from coordinator.fusion import SURVIVING_FILES, ranked
from coordinator.fusion.opinions import best_of_file, file_opinions, unit_opinions
from domain_workers.analysis import UNIT_KINDS, Column, Style
from domain_workers.arrays import Floats, Ints, share_of_best, spans
from domain_workers.channels import channel_of
from domain_workers.channels.coverage import OCHIAI, RAN
from domain_workers.channels.lexical import SUB_ISSUE
from partitions.roles import Role

Inputs = dict[str, Floats]
_Relative = list[tuple[str, str, Floats]]  # each feature's name, form and scores

_ABSOLUTE = ("prior", "trace")  # these features mean the same in every query
_RANKED = (
    "lexical.mix",
    "lexical.title",
    "lexical.all",
    "history.similar_100",
    "history.year",
    "symbol.defined",
)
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
_BY_KIND_OF_ISSUE = (
    "prior.docs",
    "prior.config",
    "prior.length",
    "prior.example",
    "lexical.title/entity",
    "lexical.mix_path/best",
    "history.year/best",
)


def ranks(scores: Floats) -> Ints:
    """From 1. Equal scores share the better rank."""
    return 1 + np.sort(-scores).searchsorted(-scores)


def surviving_units(findings: Findings, files: Floats) -> Ints:
    survivors = np.sort(ranked(files)[:SURVIVING_FILES])
    return spans(findings.unit_starts[survivors], np.diff(findings.unit_starts)[survivors])


def _is_fitted(name: str) -> bool:
    """Coverage and an encoder are seldom given, so they shift the scores afterwards."""
    return not name.startswith(SUB_ISSUE) and channel_of(name) not in ("coverage", "semantic")


def _is_relative(name: str) -> bool:
    return _is_fitted(name) and channel_of(name) not in _ABSOLUTE


def _share(raw: Floats, reference: Floats) -> Floats:
    """Of the best among the rows where `reference` is 1, so that docs do not set the scale for code."""
    share: Floats = np.minimum(raw / ((raw * reference).max() or raw.max() or 1.0), 1.5)
    return share


def _nearness(raw: Floats, reference: Floats) -> Floats:
    nearness: Floats = (raw > 0) / np.sqrt(ranks(raw * np.maximum(reference, 0.6)))
    return nearness


def _products(inputs: Inputs) -> Inputs:
    """Two signs together say more, or less, than their sum."""
    return {f"{a} * {b}": inputs[a] * inputs[b] for a, b in combinations_with_replacement(inputs, 2)}


def plain_file_inputs(findings: Findings) -> Inputs:
    """Each feature in one form. The finer forms of `file_inputs` only help to pick the leader."""
    return _plain_inputs(findings, _relative_features(findings), _is_code(findings))


def _plain_inputs(findings: Findings, relative: _Relative, is_code: Floats) -> Inputs:
    inputs = {name: raw for name, raw in findings.files.items() if channel_of(name) in _ABSOLUTE}
    inputs |= {f"{name}/{form}": _share(raw, is_code) for name, form, raw in relative}
    lengths = np.add.reduceat(findings.units[:, Column.LENGTH], findings.unit_starts[:-1])
    inputs |= {
        "prior.docs": np.equal(findings.roles, Role.DOCS).astype(float),
        "prior.config": np.equal(findings.roles, Role.CONFIG).astype(float),
        "prior.length": np.log1p(lengths) / 4,
        "prior.entities": np.log(np.diff(findings.unit_starts)) / 2,
        "prior.no_entities": (np.diff(findings.unit_starts) == 1).astype(float),
    }
    if (imports := findings.links.get("graph.imports")) is not None:
        inputs["graph.in_degree"] = np.log1p(imports.sum(axis=0, dtype=float))
        inputs["graph.out_degree"] = np.log1p(imports.sum(axis=1, dtype=float))
    return inputs | {f"{c}.opinion": scores for c, scores in file_opinions(findings).items() if _is_fitted(c)}


def _is_code(findings: Findings) -> Floats:
    return np.isin(findings.roles, (Role.DOCS, Role.CONFIG), invert=True).astype(float)


def _relative_features(findings: Findings) -> _Relative:
    """The form is a file's own score, or that of its best entity."""
    own = [(name, "best", raw) for name, raw in findings.files.items() if _is_relative(name)]
    return own + [
        (name, "entity", best_of_file(findings, raw).astype(float))
        for name, raw in findings.entities.items()
        if _is_relative(name)
    ]


def file_inputs(findings: Findings) -> Inputs:
    relative, is_code = _relative_features(findings), _is_code(findings)
    inputs = _plain_inputs(findings, relative, is_code)
    for name, form, raw in relative:
        # Near 1 only if no other file comes close.
        inputs[f"{name}/{form}_alone"] = raw * is_code / np.sqrt((raw * raw * is_code).sum() + 1e-9)
        if name in _RANKED:
            inputs[f"{name}/{form}_rank"] = _nearness(raw, is_code)
    opinions = {name: scores for name, scores in inputs.items() if name.endswith(".opinion")}
    inputs |= _products(opinions)
    inputs |= {f"{name}/rank": _nearness(scores, np.ones(len(scores))) for name, scores in opinions.items()}
    kinds = {
        "issue.trace": float("trace.opinion" in opinions),
        "issue.script": float(findings.issue["code"] > 50),
        "issue.length": np.log1p(findings.issue["prose"]) / 2 - 3,
        "repository.size": np.log(findings.issue["files"]) / 2 - 3.5,
    }
    varying = [*opinions, *(name for name in _BY_KIND_OF_ISSUE if name in inputs)]
    return inputs | {
        f"{name} * {kind}": inputs[name] * value for name in varying for kind, value in kinds.items()
    }


def entity_inputs(findings: Findings, files: Floats, units: Ints) -> Inputs:
    """For `units`, which are whole files, given each file's chance."""
    table, unit_files = findings.units[units], findings.unit_files()[units]
    file_starts = np.flatnonzero(np.diff(unit_files, prepend=-1))
    sizes = np.diff(file_starts, append=len(units))
    parents = units.searchsorted(findings.parents()[units])
    is_code = (findings.roles[unit_files] != Role.DOCS) * (table[:, Column.KIND] != 0).astype(float)
    inputs = {name: raw[units] for name, raw in findings.entities.items() if channel_of(name) in _ABSOLUTE}
    for name in filter(_is_relative, findings.entities):
        raw = findings.entities[name][units].astype(float)
        inputs[f"{name}/best"] = _share(raw, is_code)
        if channel_of(name) != "lexical":  # sparse, so that any trace of it counts
            inputs[f"{name}/root"] = np.sqrt(inputs[f"{name}/best"])
        if name in _RANKED:
            inputs[f"{name}/rank"] = _nearness(raw, is_code)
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
    signs = {f"{c}.opinion": scores[units] for c, scores in unit_opinions(findings).items() if _is_fitted(c)}
    signs["prior.file_root"] = np.sqrt(files[unit_files])
    signs["prior.long"] = np.log1p(table[:, Column.LENGTH]) / 3 - 1.3
    return (
        inputs
        | _products(signs)
        | {
            "prior.file_chance": np.log(files[unit_files]) / 3,
            "prior.file_entities": np.log(sizes).repeat(sizes) / 2,
            "prior.length": np.log1p(table[:, Column.LENGTH]) / 3,
            "prior.lines": np.log1p(table[:, Column.END] - table[:, Column.START]) / 3,
            "prior.calls": np.log1p(np.bincount(findings.calls[:, 0], minlength=len(findings.units))[units])
            / 2,
            "prior.siblings": np.log(np.bincount(parents)[parents]) / 2,
        }
    )


def coverage_inputs(features: dict[str, Floats], size: int) -> Inputs:
    """Of files or of units. All 0 without a failing test."""
    suspicion, ran = (features.get(name, np.zeros(size)) for name in (OCHIAI, RAN))
    # One input, because few bugs are there to fit on: apart, Ochiai's score could get a negative weight.
    return {"coverage.suspicion": (share_of_best(suspicion) + ran) / 2}
