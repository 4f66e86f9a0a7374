"""Penalised linear models: a softmax over each list, or a logistic for each row."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import minimize

from domain_workers.arrays import Floats, Ints, offsets
from domain_workers.linear import Inputs, Model

_BIAS = "bias"
_PRIOR_PENALTY = 60.0  # a declared prior counts about as much as a few hundred cases that have its feature
_ROUNDS = 2  # the penalties follow the curvature, which is known only near the solution
_TOLERANCE = 1e-5  # of the loss
_DIGITS = 3
_BLOCK = 50_000  # rows whose curvature is summed at once, which bounds the memory


@dataclass(frozen=True)
class Listing:
    """The rows of one case."""

    names: tuple[str, ...]
    rows: Floats  # [row, name]
    labels: Floats  # [row]: above 0 where the fix went
    weight: float
    shifts: Floats  # [row]: added to the score; a sampled row stands for several

    @classmethod
    def of(cls, inputs: Inputs, labels: Floats, weight: float, copies: Floats | None = None) -> "Listing":
        """`copies` says how many rows each stands for, and 0 leaves one out."""
        copies = np.ones(len(labels)) if copies is None else copies
        kept = np.flatnonzero(copies)
        rows = np.array(list(inputs.values()), np.float32)[:, kept].T
        return cls(tuple(inputs), rows, labels[kept], weight, np.log(copies[kept]))

    def with_inputs(self, inputs: Inputs) -> "Listing":
        rows = np.hstack([self.rows, np.array(list(inputs.values()), np.float32).T])
        return replace(self, names=self.names + tuple(inputs), rows=rows)

    def scores(self, model: Model) -> Floats:
        scores: Floats = (
            self.rows @ np.array([model.weights.get(name, 0.0) for name in self.names]) + self.shifts
        )
        return scores


class Penalty(NamedTuple):
    """What holds the weights back. Each is pulled towards its prior, or else towards 0."""

    size: float
    # It also penalises each weight by its input's variance, as dropout would. That spreads weight over
    # overlapping inputs, and carries over better to other repositories.
    spread: float = 0.0
    priors: Mapping[str, float] = {}


def fit_softmax(listings: Sequence[Listing], penalty: Penalty, start: Model | None = None) -> Model:
    """Fit which row of each list is right. A `start` near the solution only saves time."""
    if not (listings := [listing for listing in listings if listing.labels.any()]):
        return Model(dict(penalty.priors))
    names, matrix, starts = _stack(listings, penalty)
    firsts, sizes = starts[:-1], np.diff(starts)
    shifts = np.concatenate([listing.shifts for listing in listings])
    targets = np.concatenate([listing.weight * listing.labels / listing.labels.sum() for listing in listings])
    case_weights = np.array([listing.weight for listing in listings])

    def loss(scores: Floats) -> tuple[float, Floats]:
        scores = scores + shifts
        scores = scores - np.maximum.reduceat(scores, firsts).repeat(sizes)
        logs = scores - np.log(np.add.reduceat(np.exp(scores), firsts)).repeat(sizes)
        return -float(targets @ logs), np.exp(logs) * case_weights.repeat(sizes) - targets

    def curvature(scores: Floats) -> Floats:
        masses = (loss(scores)[1] + targets).clip(0).astype(np.float32)
        means = np.array([masses[a:b] @ matrix[a:b] for a, b in zip(firsts, starts[1:], strict=True)], float)
        hessian: Floats = _gram(matrix, masses) - means.T @ (means / case_weights[:, None])
        return hessian

    return _minimise(names, matrix, penalty, start, loss, curvature)


def fit_logistic(listings: Sequence[Listing], penalty: Penalty, start: Model | None = None) -> Model:
    """Fit each row's own probability. Its shift is the logarithm of how many rows it stands for."""
    names, matrix, _ = _stack(listings, penalty, _BIAS)
    matrix[:, -1] = 1
    labels = np.concatenate([listing.labels for listing in listings])
    row_weights = np.concatenate([listing.weight * np.exp(listing.shifts) for listing in listings])

    def probabilities(scores: Floats) -> Floats:
        chances: Floats = 1 / (1 + np.exp(-scores.clip(-30, 30)))
        return chances

    def loss(scores: Floats) -> tuple[float, Floats]:
        value = row_weights @ (np.logaddexp(0, scores) - labels * scores)
        return float(value), row_weights * (probabilities(scores) - labels)

    def curvature(scores: Floats) -> Floats:
        return _gram(matrix, row_weights * probabilities(scores) * probabilities(-scores))

    return _minimise(names, matrix, penalty, start, loss, curvature)


def _stack(listings: Sequence[Listing], penalty: Penalty, *further: str) -> tuple[list[str], Floats, Ints]:
    """Return the inputs' names, all rows as one matrix, and the row at which each listing starts."""
    layouts = {listing.names for listing in listings}
    names = [*sorted({name for layout in layouts for name in layout}.union(penalty.priors)), *further]
    places = {name: column for column, name in enumerate(names)}
    columns = {layout: np.array([places[name] for name in layout]) for layout in layouts}
    starts = offsets([len(listing.labels) for listing in listings])
    matrix = np.zeros((starts[-1], len(names)), np.float32)
    for listing, start in zip(listings, starts, strict=False):
        matrix[start : start + len(listing.labels), columns[listing.names]] = listing.rows
    return names, matrix, starts


def _gram(matrix: Floats, row_weights: Floats) -> Floats:
    total = np.zeros((matrix.shape[1],) * 2)
    for first in range(0, len(matrix), _BLOCK):
        rows = slice(first, first + _BLOCK)
        scaled = matrix[rows] * np.sqrt(row_weights[rows], dtype=np.float32)[:, None]
        total += scaled.T @ scaled
    return total


def _minimise(
    names: list[str],
    matrix: Floats,
    penalty: Penalty,
    start: Model | None,
    loss: Callable[[Floats], tuple[float, Floats]],
    curvature: Callable[[Floats], Floats],
) -> Model:
    """From the rows' scores, `loss` gives its value and slopes, and `curvature` the weights' Hessian."""
    centre = np.array([penalty.priors.get(name, 0.0) for name in names])
    is_bias = np.array(names) == _BIAS
    known = {**start.weights, _BIAS: start.bias} if start else penalty.priors
    weights = np.array([known.get(name, 0.0) for name in names])

    def objective(step: Floats, origin: Floats, factor: Floats, sizes: Floats) -> tuple[float, Floats]:
        point = origin + solve_triangular(factor, step)
        value, slopes = loss(matrix @ point.astype(np.float32))
        gradient = slopes.astype(np.float32) @ matrix + sizes * (point - centre)
        return value + sizes @ (point - centre) ** 2 / 2, solve_triangular(factor, gradient, trans="T")

    for _ in range(_ROUNDS):
        hessian = curvature(matrix @ weights.astype(np.float32))
        sizes = np.where(centre, _PRIOR_PENALTY, penalty.size + penalty.spread * hessian.diagonal())
        sizes[is_bias] = 0.1
        # The solver works in coordinates that make the Hessian the identity, and so needs few steps.
        factor = cholesky(hessian + np.diag(sizes))
        context = weights, factor, sizes
        found = minimize(
            objective, np.zeros(len(names)), context, "L-BFGS-B", True, options={"ftol": _TOLERANCE}
        )
        weights = weights + solve_triangular(factor, found.x)
    # A weight of 0 stays, so that the shipped file names every input.
    rounded = dict(zip(names, (weights.round(_DIGITS) + 0.0).tolist(), strict=True))
    bias = rounded.pop(_BIAS, 0.0)
    return Model(rounded, bias)
