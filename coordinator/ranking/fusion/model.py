"""Fitted weights: a JSON file with one linear model for each stage."""

from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from domain_workers.channels import CHANNELS, declared_features
from domain_workers.linear import Model
from domain_workers.reasons import channel_of
from io_bounded.errors import WherefixError

WEIGHTS_VERSION = 2
SHIPPED = Path(__file__).with_name("weights.json")


class OmissionModels(Struct, frozen=True):
    """The models for "what else must change?"."""

    order: Model  # which file joins the changed ones, if any does
    chance: Model  # each file's own probability
    whole: Model  # the probability that none does
    warn_above: float


class _Versioned(Struct, frozen=True):
    """All that a later release's file is sure to hold."""

    version: int


class Weights(_Versioned, frozen=True):
    files: Model
    files_again: Model  # given the probabilities that `files` gives to the linked files
    entities: Model
    lines: Model
    change: Model  # each file's probability of being in the fix
    confidence: Model
    on_topic: Model | None = None  # that the issue is about this repository, which `confidence` assumes
    joins: OmissionModels | None = None  # with an issue; a file without them uses the shipped ones
    joins_alone: OmissionModels | None = None

    def omission_models(self, has_issue: bool) -> OmissionModels:
        models = self.joins if has_issue else self.joins_alone
        assert models is not None, "the shipped weights have both"
        return models


class _Version1(Weights, frozen=True, kw_only=True):
    """Entities and the change set had two passes each, and coverage was added afterwards."""

    neighbours: Model
    rrf_confidence: Model
    covered_files: Model = Model({})
    covered_entities: Model = Model({})
    change_again: Model | None = None


def priors(level: str) -> dict[str, float]:
    """Return the weights that the channels declare for "file", "entity" or "line" features."""
    declared = {feature.name: getattr(feature, f"{level}_prior") for feature in declared_features()}
    if level == "file":
        declared |= {f"{feature.name}/lead": feature.lead_prior for feature in declared_features()}
    return {name: weight for name, weight in declared.items() if weight}


@cache
def shipped_weights() -> Weights:
    return msgspec.json.decode(SHIPPED.read_bytes(), type=Weights)


def load_weights(path: Path | None = None) -> tuple[Weights, list[str]]:
    """Return the weights, and the names of the stages and inputs in the file that count for nothing."""
    if path is None:
        return shipped_weights(), []
    try:
        text = path.read_text("utf-8-sig")
        version = msgspec.json.decode(text, type=_Versioned).version
        if version > WEIGHTS_VERSION:
            raise WherefixError(f"the weights in {str(path)!r} are of a later release: upgrade wherefix")
        if version < WEIGHTS_VERSION:
            weights, dropped = _migrated(msgspec.json.decode(text, type=_Version1))
        else:
            weights, dropped = msgspec.json.decode(text, type=Weights), []
    except (OSError, UnicodeError, msgspec.DecodeError) as error:
        raise WherefixError(f"cannot read the weights in {str(path)!r}: {error}") from error
    return weights, dropped + _unknown_inputs(weights)


def _migrated(old: _Version1) -> tuple[Weights, list[str]]:
    """Return the weights in today's form, and the stages that have no successor."""
    # The first pass entered the second as a third of its log-probability, which is a weighted sum itself.
    again = dict(old.files_again.weights)
    share = again.pop("prior.first_chance", 0.0) / 3
    for name, weight in old.files.weights.items():
        again[name] = again.get(name, 0.0) + share * weight
    # The priors take the place of the rules that followed every version 1 ranking.
    added = priors("file") | old.covered_files.weights
    files, files_again = Model(added | old.files.weights), Model(added | again)
    entities = priors("entity") | old.neighbours.weights | old.covered_entities.weights
    kept = old.lines, old.change, old.confidence, old.on_topic, old.joins, old.joins_alone
    dropped = {
        "entities": old.entities,
        "rrf_confidence": old.rrf_confidence,
        "change_again": old.change_again,
    }
    weights = Weights(WEIGHTS_VERSION, files, files_again, Model(entities), *kept)
    return weights, [f"stage {name}" for name, model in dropped.items() if model and model.weights]


def _input_names(value: object) -> set[str]:
    if isinstance(value, Model):
        return set(value.weights)
    return set().union(*map(_input_names, structs.astuple(value))) if isinstance(value, Struct) else set()


def _unknown_inputs(weights: Weights) -> list[str]:
    """The shipped weights name every input of each stage, but for those of a channel that was registered."""
    added = set(CHANNELS.names()) - set(map(channel_of, _input_names(shipped_weights())))
    stages = zip(structs.astuple(weights), structs.astuple(shipped_weights()), strict=True)
    unknown = {name for given, shipped in stages for name in _input_names(given) - _input_names(shipped)}
    return sorted(name for name in unknown if added.isdisjoint(map(channel_of, name.split(" * "))))
