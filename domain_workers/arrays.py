"""Array types, and the few array idioms that indexes and channels share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]


def offsets(sizes: Ints | Mask | list[int]) -> Ints:
    """Return where each of several runs starts when they are laid end to end, and where the last ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def spans(starts: Ints, sizes: Ints) -> Ints:
    """The ranges `start, ..., start + size - 1`, laid end to end."""
    ends = sizes.cumsum(dtype=np.int64)
    rows: Ints = np.arange(ends[-1] if len(ends) else 0) + (starts - ends + sizes).repeat(sizes)
    return rows


def run_starts(*columns: Ints) -> Ints:
    """Return the rows that differ from the row before in any column."""
    changed = np.empty(len(columns[0]), bool)
    changed[:1] = True
    np.not_equal(columns[0][1:], columns[0][:-1], out=changed[1:])
    for column in columns[1:]:
        changed[1:] |= column[1:] != column[:-1]
    return changed.nonzero()[0]


def run_lengths(starts: Ints, size: int) -> Ints:
    lengths: Ints = np.concatenate([starts[1:], [size]]) - starts
    return lengths


def find(sorted_keys: Ints, wanted: Ints) -> tuple[Ints, Ints]:
    """Return the places in `wanted` of those that are present, and their places in `sorted_keys`."""
    if not len(sorted_keys):
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    places = sorted_keys.searchsorted(wanted)
    present = (sorted_keys.take(places, mode="clip") == wanted).nonzero()[0]
    return present, places[present]


def total_by(groups: Ints, values: Floats, size: int) -> Floats:
    """Return the sum of each group's values, added in the order given."""
    return np.bincount(groups, values, size).astype(np.float64, copy=False)


def best(scores: Floats, limit: int) -> Ints:
    """Return the rows of the highest positive scores, best first. Ties keep their order."""
    positive = (scores > 0).nonzero()[0]
    if 0 < 4 * limit < len(positive):  # sorting is slow, so first drop what cannot make the cut
        positive = positive[scores[positive] >= np.partition(scores[positive], -limit)[-limit]]
    return positive[np.argsort(-scores[positive], kind="stable")[:limit]]


def share_of_best(scores: Floats) -> Floats:
    highest = scores.max(initial=0)
    return scores / highest if highest > 0 else scores


def nearby(scores: Floats) -> Floats:
    """Return, for each row, the scores of the three rows on either side, halved at each step."""
    return np.convolve(scores, [0.25, 0.5, 1, 0, 1, 0.5, 0.25])[3:-3]


def overlaps(
    left: tuple[Ints, Ints], right: tuple[Ints, Ints], weights: Floats, shape: tuple[int, int]
) -> Floats:
    """Return [left row, right row]: the weight of the keys that two rows share.

    Each side gives parallel keys and rows, and the right one is sorted by key. `weights` are the left's.
    """
    (left_keys, left_rows), (right_keys, right_rows) = left, right
    starts = right_keys.searchsorted(left_keys)
    sizes = right_keys.searchsorted(left_keys, side="right") - starts
    cells = left_rows.repeat(sizes) * shape[1] + right_rows[spans(starts, sizes)]
    return total_by(cells, weights.repeat(sizes), shape[0] * shape[1]).reshape(shape)
