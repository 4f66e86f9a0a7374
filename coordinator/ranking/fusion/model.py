"""Fitted weights: a JSON file with one small model for each stage. Applying them needs only numpy."""

from collections.abc import Mapping
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct, structs

from domain_workers.arrays import Floats
from domain_workers.channels import CHANNELS
from domain_workers.reasons import channel_of
from io_bounded.errors import WherefixError

WEIGHTS_VERSION = 1
SHIPPED = Path(__file__).with_name("weights.json")


class Model(Struct, frozen=True):
    """A weighted sum of named inputs. An input that is absent, or has no weight, counts for nothing."""

    weights: dict[str, float]
    bias: float = 0.0

    def scores(self, inputs: Mapping[str, Floats]) -> Floats:
        size, names = len(next(iter(inputs.values()))), [name for name in self.weights if name in inputs]
        rows = np.array([inputs[name] for name in names], float).reshape(len(names), size)
        # Not a matrix product, whose order of adding depends on the processor.
        rows *= np.array([self.weights[name] for name in names])[:, None]
        total: Floats = rows.sum(axis=0) + self.bias
        return total

    def probabilities(self, inputs: Mapping[str, Floats]) -> Floats:
        """Each row's own probability, from 0 to 1."""
        probabilities: Floats = 1 / (1 + np.exp(-self.scores(inputs).clip(-30, 30)))
        return probabilities


class Joins(Struct, frozen=True):
    """The models for "what else must change?"."""

    order: Model  # which file joins the changed ones, if any does
    chance: Model  # each file's own probability
    whole: Model  # the probability that none does
    warn_above: float


class _Versioned(Struct, frozen=True):
    """All that a later release's file is sure to hold."""

    version: int


class Weights(_Versioned, frozen=True):
    files: Model  # from the files' own features
    entities: Model
    neighbours: Model  # entities again, given the probabilities of their callers and siblings
    files_again: Model  # given their entities and the other files
    lines: Model
    change: Model  # each file's probability of being in the fix
    confidence: Model
    rrf_confidence: Model
    covered_files: Model = Model({})  # added to the scores when failing tests are given
    covered_entities: Model = Model({})
    change_again: Model | None = None  # given the other files' probabilities
    joins: Joins | None = None  # with an issue; a file without them uses the shipped ones
    joins_alone: Joins | None = None
    on_topic: Model | None = None  # that the issue is about this repository; both confidences then assume it

    def joins_for(self, has_issue: bool) -> Joins:
        joins = self.joins if has_issue else self.joins_alone
        assert joins is not None, "the shipped weights have both"
        return joins


def load_weights(path: Path | None = None) -> Weights:
    try:
        text = (path or SHIPPED).read_text("utf-8-sig")
        if msgspec.json.decode(text, type=_Versioned).version > WEIGHTS_VERSION:
            raise WherefixError(f"the weights in {str(path)!r} are of a later release: upgrade wherefix")
        return msgspec.json.decode(text, type=Weights)
    except (OSError, UnicodeError, msgspec.DecodeError) as error:
        raise WherefixError(f"cannot read the weights in {str(path)!r}: {error}") from error


def input_names(value: object) -> set[str]:
    """Of every model in a set of weights."""
    if isinstance(value, Model):
        return set(value.weights)
    return set().union(*map(input_names, structs.astuple(value))) if isinstance(value, Struct) else set()


def unknown_inputs(weights: Weights) -> list[str]:
    """The shipped weights name every input, but for those of a channel that a program has registered."""
    known = input_names(load_weights())
    added = set(CHANNELS.names()) - set(map(channel_of, known))
    return sorted(
        name for name in input_names(weights) - known if added.isdisjoint(map(channel_of, name.split(" * ")))
    )
