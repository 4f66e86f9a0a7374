"""The named inputs of the models for files and entities, made from the features as their channels declare.

Raw scores vary with the issue and the repository, so most enter as a share of the query's best.
"""

from collections.abc import Mapping
from itertools import combinations_with_replacement

import numpy as np

from coordinator.ranking.fusion import SURVIVING_FILES
from coordinator.ranking.fusion.shapes import entity_shapes, file_shapes
from coordinator.ranking.fusion.support import entity_support, file_support, is_own_code
from coordinator.retrieval.features import FeatureTable
from coordinator.retrieval.links import IMPORTS
from domain_workers.arrays import Floats, Ints, spans
from domain_workers.channels import CHANNELS, declarations
from domain_workers.channels.channel import Transform
from domain_workers.index.analysis import ENTITY_KINDS, Column, Style
from domain_workers.linear import Inputs, ranked
from partitions.roles import Role

_FITTED_SIZES = 100, 30_000  # files; the fit saw few repositories beyond them, so it says nothing there
_MOST_SHARE = 1.5  # a document may outscore the best code by so much


def ranks(scores: Floats) -> Ints:
    """Return each row's rank, from 1. Equal scores share the better rank."""
    return 1 + np.sort(-scores).searchsorted(-scores)


def surviving_entities(features: FeatureTable, files: Floats) -> Ints:
    survivors = np.sort(ranked(files)[:SURVIVING_FILES])
    return spans(features.entity_starts[survivors], np.diff(features.entity_starts)[survivors])


def plain_file_inputs(features: FeatureTable) -> Inputs:
    """Return each feature in one form. The finer forms of `file_inputs` only help to pick the leader."""
    return _plain_inputs(features, *_relative_features(features))


def file_inputs(features: FeatureTable) -> Inputs:
    labels, raw = _relative_features(features)
    inputs, is_code = _plain_inputs(features, labels, raw), is_own_code(features).astype(float)
    of_code, declared = raw * is_code, declarations()
    alone = of_code / np.sqrt((of_code * of_code).sum(axis=1, keepdims=True) + 1e-9)  # 1 if it has no rival
    for row, (name, form) in enumerate(labels):
        inputs[f"{name}/{form}_alone"] = alone[row]
        if "rank" in declared[name].forms:
            inputs[f"{name}/{form}_rank"] = _nearness(raw[row], is_code)
    support = _opinions(file_support(features))
    inputs |= _products(support)
    if "lexical.opinion" in support:  # among few files, the best match of words says less
        size = np.log(np.clip(features.issue["files"], *_FITTED_SIZES)) / 2 - 3.5
        inputs["lexical.opinion * repository.size"] = support["lexical.opinion"] * size
    return inputs | {
        f"{name}/rank": _nearness(scores, np.ones(len(scores))) for name, scores in support.items()
    }


def entity_inputs(features: FeatureTable, files: Floats, entities: Ints) -> Inputs:
    """Return the inputs of `entities`, which are all those of some files, given each file's probability."""
    table, entity_files = features.entity_rows[entities], features.entity_files[entities]
    file_starts = np.flatnonzero(np.diff(entity_files, prepend=-1))
    sizes = np.diff(file_starts, append=len(entities))
    parents = entities.searchsorted(features.parents[entities])
    kinds, declared = table[:, Column.KIND], declarations()
    is_code = (features.roles[entity_files] != Role.DOCS) * (kinds != 0).astype(float)

    columns = features.entity_columns
    inputs = {name: columns[name][entities].astype(float) for name in _entering(columns, "raw")}
    names = _entering(columns, "share")
    raw = np.array([columns[name].take(entities) for name in names], float).reshape(-1, len(entities))
    shares = _share(raw, is_code)
    for name, scores, share in zip(names, raw, shares, strict=True):
        inputs[f"{name}/best"], forms = share, declared[name].forms
        if "root" in forms:
            inputs[f"{name}/root"] = np.sqrt(share)
        if "rank" in forms:
            inputs[f"{name}/rank"] = _nearness(scores, is_code)
        if "file" in forms:
            in_file = np.maximum.reduceat(scores * is_code, file_starts).repeat(sizes)
            inputs[f"{name}/file"] = np.minimum(scores / np.maximum(in_file, 1e-9), _MOST_SHARE)
        if "owner" in forms:
            inputs[f"{name}/owner"] = share[parents] * (table[:, Column.PARENT] > 0)
    if "symbol.named/best" in inputs:
        owner_named = inputs["symbol.named/owner"]
        inputs["symbol.member_of_named"] = inputs["symbol.named/best"] * owner_named
        inputs["symbol.constructor_of_named"] = (table[:, Column.STYLE] == Style.CONSTRUCTOR) * owner_named
        if "graph.base/owner" in inputs:
            inputs["graph.inherited_member"] = inputs["symbol.named/best"] * inputs["graph.base/owner"]
    inputs |= {f"prior.{kind}": (kinds == n).astype(float) for n, kind in enumerate(ENTITY_KINDS)}
    inputs |= {f"prior.{s.name.lower()}": (table[:, Column.STYLE] == s).astype(float) for s in Style if s}
    signs = {name: scores[entities] for name, scores in _opinions(entity_support(features)).items()}
    signs["prior.file_root"] = np.sqrt(files[entity_files])
    signs["prior.long"] = np.log1p(table[:, Column.LENGTH]) / 3 - 1.3
    inputs |= _products(signs)
    inputs |= entity_shapes(table)
    return inputs | {
        "prior.file_chance": np.log(files[entity_files]) / 3,
        "prior.file_entities": np.log(sizes).repeat(sizes) / 2,
        "prior.length": np.log1p(table[:, Column.LENGTH]) / 3,
        "prior.lines": np.log1p(table[:, Column.END] - table[:, Column.START]) / 3,
        "prior.siblings": np.log(np.bincount(parents)[parents]) / 2,
    }


def _entering(features: Mapping[str, Floats], transform: Transform) -> list[str]:
    declared = declarations()
    return [name for name in features if declared[name].transform == transform]


def _relative_features(features: FeatureTable) -> tuple[list[tuple[str, str]], Floats]:
    """Return names with their forms, and [feature, file]. A form is a file's score or its best entity's."""
    forms = {"best": features.file_columns, "entity": features.best_entities}
    labels = [(name, form) for form, columns in forms.items() for name in _entering(columns, "share")]
    return labels, np.array([forms[form][name] for name, form in labels], float).reshape(
        -1, len(features.paths)
    )


def _plain_inputs(features: FeatureTable, labels: list[tuple[str, str]], raw: Floats) -> Inputs:
    inputs = {name: features.file_columns[name] for name in _entering(features.file_columns, "raw")}
    shares = _share(raw, is_own_code(features).astype(float))
    inputs |= {f"{name}/{form}": share for (name, form), share in zip(labels, shares, strict=True)}
    lengths = np.add.reduceat(features.entity_rows[:, Column.LENGTH], features.entity_starts[:-1])
    inputs |= {
        "prior.docs": np.equal(features.roles, Role.DOCS).astype(float),
        "prior.config": np.equal(features.roles, Role.CONFIG).astype(float),
        "prior.length": np.log1p(lengths) / 4,
        "prior.entities": np.log(np.diff(features.entity_starts)) / 2,
        "prior.no_entities": (np.diff(features.entity_starts) == 1).astype(float),
    }
    if (imports := features.links.get(IMPORTS)) is not None:
        inputs["graph.in_degree"] = np.log1p(imports.sum(axis=0, dtype=float))
        inputs["graph.out_degree"] = np.log1p(imports.sum(axis=1, dtype=float))
    return inputs | file_shapes(features) | _opinions(file_support(features))


def _opinions(support: dict[str, Floats]) -> Inputs:
    """Return the channels' support, under the names that stored weights have for it."""
    return {
        f"{name}.opinion": scores for name, scores in support.items() if CHANNELS[name].transform != "none"
    }


def _share(raw: Floats, reference: Floats) -> Floats:
    """Divide each row by its best score where `reference` is 1, so that docs do not set the scale."""
    best, overall = (raw * reference).max(axis=-1, keepdims=True), raw.max(axis=-1, keepdims=True)
    share: Floats = np.minimum(raw / np.where(best, best, np.where(overall, overall, 1)), _MOST_SHARE)
    return share


def _nearness(raw: Floats, reference: Floats) -> Floats:
    nearness: Floats = (raw > 0) / np.sqrt(ranks(raw * np.maximum(reference, 0.6)))
    return nearness


def _products(inputs: Inputs) -> Inputs:
    """Two signs together say more, or less, than their sum."""
    return {f"{a} * {b}": inputs[a] * inputs[b] for a, b in combinations_with_replacement(inputs, 2)}
