"""The named inputs of the fitted stages, derived from the feature table.

Raw scores vary with the issue and the repository, so most enter as a share of the query's best.
"""

from itertools import combinations_with_replacement

import numpy as np

from coordinator.ranking.fusion import SURVIVING_FILES, ranked
from coordinator.ranking.fusion.support import entity_support, file_support, is_own_code
from coordinator.retrieval.features import FeatureTable
from domain_workers.arrays import Floats, Ints, spans
from domain_workers.channels import CHANNELS
from domain_workers.channels.lexical import SUB_ISSUE
from domain_workers.index.analysis import ENTITY_KINDS, Column, Style
from domain_workers.reasons import channel_of
from partitions.roles import Role

Inputs = dict[str, Floats]
_Relative = list[tuple[str, str, Floats]]  # each feature's name, form and scores

_FITTED_SIZES = 100, 30_000  # files; the fit saw few repositories beyond them, so it says nothing there
_FITTED_LENGTHS = 90, 2_500  # characters of prose, likewise
# The features that also enter by rank, by their class's score, or times a fact of the issue. Chosen on `dev`.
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


def surviving_entities(features: FeatureTable, files: Floats) -> Ints:
    survivors = np.sort(ranked(files)[:SURVIVING_FILES])
    return spans(features.entity_starts[survivors], np.diff(features.entity_starts)[survivors])


def _scale(name: str) -> str:
    """Of a feature or a channel. A prior means the same in every query; sub-issues serve the change set."""
    if name.startswith(("prior.", SUB_ISSUE)):
        return "absolute" if name.startswith("prior.") else "apart"
    return CHANNELS[channel_of(name)].scale


def _on_scale(scale: str, features: Inputs) -> Inputs:
    return {name: raw for name, raw in features.items() if _scale(name) == scale}


def _fitted(support: dict[str, Floats]) -> Inputs:
    """The channels' support, under the names that stored weights have for it."""
    return {f"{channel}.opinion": scores for channel, scores in support.items() if _scale(channel) != "apart"}


def _share(raw: Floats, reference: Floats) -> Floats:
    """Of the best where `reference` is 1, so that docs do not set the scale for code. By the last axis."""
    best, overall = (raw * reference).max(axis=-1, keepdims=True), raw.max(axis=-1, keepdims=True)
    share: Floats = np.minimum(raw / np.where(best, best, np.where(overall, overall, 1)), 1.5)
    return share


def _nearness(raw: Floats, reference: Floats) -> Floats:
    nearness: Floats = (raw > 0) / np.sqrt(ranks(raw * np.maximum(reference, 0.6)))
    return nearness


def _products(inputs: Inputs) -> Inputs:
    """Two signs together say more, or less, than their sum."""
    return {f"{a} * {b}": inputs[a] * inputs[b] for a, b in combinations_with_replacement(inputs, 2)}


def plain_file_inputs(features: FeatureTable) -> Inputs:
    """Each feature in one form. The finer forms of `file_inputs` only help to pick the leader."""
    return _plain_inputs(features, _relative_features(features), _is_code(features))


def _plain_inputs(features: FeatureTable, relative: _Relative, is_code: Floats) -> Inputs:
    inputs = _on_scale("absolute", features.file_features)
    shares = _share(_stacked(relative, len(is_code)), is_code)
    inputs |= {f"{name}/{form}": share for (name, form, _), share in zip(relative, shares, strict=True)}
    lengths = np.add.reduceat(features.entity_rows[:, Column.LENGTH], features.entity_starts[:-1])
    inputs |= {
        "prior.docs": np.equal(features.roles, Role.DOCS).astype(float),
        "prior.config": np.equal(features.roles, Role.CONFIG).astype(float),
        "prior.length": np.log1p(lengths) / 4,
        "prior.entities": np.log(np.diff(features.entity_starts)) / 2,
        "prior.no_entities": (np.diff(features.entity_starts) == 1).astype(float),
    }
    if (imports := features.links.get("graph.imports")) is not None:
        inputs["graph.in_degree"] = np.log1p(imports.sum(axis=0, dtype=float))
        inputs["graph.out_degree"] = np.log1p(imports.sum(axis=1, dtype=float))
    return inputs | _fitted(file_support(features))


def _stacked(relative: _Relative, size: int) -> Floats:
    return np.array([raw for _, _, raw in relative], float).reshape(-1, size)


def _is_code(features: FeatureTable) -> Floats:
    return is_own_code(features).astype(float)


def _relative_features(features: FeatureTable) -> _Relative:
    """The form is a file's own score, or that of its best entity."""
    files = _on_scale("relative", features.file_features)
    entities = _on_scale("relative", features.best_entities)
    lifted = [(name, "entity", raw.astype(float, copy=False)) for name, raw in entities.items()]
    return [(name, "best", raw) for name, raw in files.items()] + lifted


def file_inputs(features: FeatureTable) -> Inputs:
    relative, is_code = _relative_features(features), _is_code(features)
    inputs = _plain_inputs(features, relative, is_code)
    of_code = _stacked(relative, len(is_code)) * is_code
    # Near 1 only if no other file comes close.
    alone = of_code / np.sqrt((of_code * of_code).sum(axis=1, keepdims=True) + 1e-9)
    for (name, form, raw), own in zip(relative, alone, strict=True):
        inputs[f"{name}/{form}_alone"] = own
        if name in _RANKED:
            inputs[f"{name}/{form}_rank"] = _nearness(raw, is_code)
    support = {name: scores for name, scores in inputs.items() if name.endswith(".opinion")}
    inputs |= _products(support)
    inputs |= {f"{name}/rank": _nearness(scores, np.ones(len(scores))) for name, scores in support.items()}
    kinds = {
        "issue.trace": float("trace.opinion" in support),
        "issue.script": float(features.issue["code"] > 50),
        "issue.length": np.log1p(np.clip(features.issue["prose"], *_FITTED_LENGTHS)) / 2 - 3,
        "repository.size": np.log(np.clip(features.issue["files"], *_FITTED_SIZES)) / 2 - 3.5,
    }
    varying = [*support, *(name for name in _BY_KIND_OF_ISSUE if name in inputs)]
    return inputs | {
        f"{name} * {kind}": inputs[name] * value for name in varying for kind, value in kinds.items()
    }


def entity_inputs(features: FeatureTable, files: Floats, entities: Ints) -> Inputs:
    """For `entities`, which are whole files, given each file's probability."""
    table, entity_files = features.entity_rows[entities], features.entity_files()[entities]
    file_starts = np.flatnonzero(np.diff(entity_files, prepend=-1))
    sizes = np.diff(file_starts, append=len(entities))
    parents = entities.searchsorted(features.parents()[entities])
    kinds = table[:, Column.KIND]
    is_code = (features.roles[entity_files] != Role.DOCS) * (kinds != 0).astype(float)
    inputs = {name: raw[entities] for name, raw in _on_scale("absolute", features.entity_features).items()}
    for name in _on_scale("relative", features.entity_features):
        raw = features.entity_features[name][entities].astype(float)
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
    inputs |= {f"prior.{kind}": (kinds == n).astype(float) for n, kind in enumerate(ENTITY_KINDS)}
    inputs |= {f"prior.{s.name.lower()}": (table[:, Column.STYLE] == s).astype(float) for s in Style if s}
    signs = {name: scores[entities] for name, scores in _fitted(entity_support(features)).items()}
    signs["prior.file_root"] = np.sqrt(files[entity_files])
    signs["prior.long"] = np.log1p(table[:, Column.LENGTH]) / 3 - 1.3
    inputs |= _products(signs)
    calls = np.bincount(features.calls[:, 0], minlength=len(features.entity_rows))[entities]
    return inputs | {
        "prior.file_chance": np.log(files[entity_files]) / 3,
        "prior.file_entities": np.log(sizes).repeat(sizes) / 2,
        "prior.length": np.log1p(table[:, Column.LENGTH]) / 3,
        "prior.lines": np.log1p(table[:, Column.END] - table[:, Column.START]) / 3,
        "prior.calls": np.log1p(calls) / 2,
        "prior.siblings": np.log(np.bincount(parents)[parents]) / 2,
    }
