"""A figure is a ratio of two sums over cases, with a 95% interval. docs/accuracy.md defines each one."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from wherefix.evaluation.gold import Gold, Hunk
from wherefix.evaluation.predictions import Prediction, fold_constructor

CUTOFFS = (1, 3, 5, 10)  # those that published results use
FAR = 5  # a graph distance of this much or more, or no path at all

# A figure whose name ends in this is no ratio: its shares hold a confidence, and whether it came true.
CALIBRATION = "calibration_error"

_SHORTLIST = 15  # files that a reader could still look through
_NEAR = 10  # lines from a hunk, within which a guess has found it
_BINS = 5  # of equal size, by confidence
_RESAMPLES = 1000  # enough for a bound to about a tenth of a point
_Z = 1.96  # of a 95% interval


class Figure(Struct, frozen=True):
    value: float
    low: float
    high: float
    cases: int


class Share(NamedTuple):
    """What one case adds to a figure's two sums. A bool makes the figure a proportion of cases."""

    part: float
    whole: float = 1


Shares = dict[str, Share]  # by figure; a case has no share in the figures that do not apply to it


def ranking_shares(level: str, ranked: Sequence[str], gold: set[str]) -> Shares:
    if not gold:
        return {}
    hits = {k: len(gold.intersection(ranked[:k])) for k in CUTOFFS}
    first = next((rank for rank, item in enumerate(ranked, 1) if item in gold), math.inf)
    return (
        {f"{level}_acc@{k}": Share(hits[k] == min(k, len(gold))) for k in CUTOFFS}
        | {f"{level}_recall@{k}": Share(hits[k] / len(gold)) for k in CUTOFFS}
        | {f"{level}_mrr": Share(1 / first)}
    )


def set_shares(chosen: set[str], gold: set[str]) -> Shares:
    right = len(chosen & gold)
    return {
        "set_precision": Share(right, len(chosen)),
        "set_recall": Share(right, len(gold)),
        "set_micro_f1": Share(2 * right, len(chosen) + len(gold)),
        "set_all_gold": Share(gold <= chosen),
    }


def hunk_shares(lines: Sequence[str], hunks: Sequence[Hunk]) -> Shares:
    spots = (line.rpartition(":") for line in lines[:10])
    guesses = [(path, int(number) if number.isdecimal() else -math.inf) for path, _, number in spots]

    def found(hunk: Hunk, count: int) -> bool:
        return any(
            path == hunk.path and abs(n - line) <= _NEAR for path, n in guesses[:count] for line in hunk.lines
        )

    if not hunks:
        return {}
    return {
        "hunk_first": Share(any(found(hunk, 1) for hunk in hunks)),
        "hunk_recall@10": Share(sum(found(hunk, 10) for hunk in hunks) / len(hunks)),
    }


def shares_of(found: Prediction, gold: Gold, distance: int | None, offered: set[str]) -> Shares:
    """`offered` names the fields that some prediction has: other tools give no change set or gate."""
    files, entities = set(gold.files), set(map(fold_constructor, gold.entities))
    shares = ranking_shares("file", found.found_files, files)
    shares |= ranking_shares("function", list(map(fold_constructor, found.found_entities or [])), entities)
    if offered & {"found_lines", "found_edit_locs"}:
        lines = found.found_lines or list(_located_lines(found))
        shares |= ranking_shares("line", lines, set(gold.lines())) | hunk_shares(lines, gold.hunks)
    shares[f"file_any@{_SHORTLIST}"] = Share(not files.isdisjoint(found.found_files[:_SHORTLIST]))
    if "confidence" in offered:
        shares[CALIBRATION] = Share(found.confidence or 0.0, shares["file_acc@1"].part)
    if "change_set" in offered:
        shares |= set_shares(set(found.change_set or []), files)
    if "gate" in offered:
        agreed = found.gate == "agree"
        shares["gate_agree_share"] = Share(agreed)
        shares["file_acc@1_agree" if agreed else "file_acc@1_disagree"] = shares["file_acc@1"]
        if agreed and "change_set" in offered:
            shares["set_micro_f1_agree"] = shares["set_micro_f1"]
    if distance is not None:
        shares |= {f"graph_within@{hops}": Share(distance <= hops) for hops in range(FAR - 1)}
        shares["graph_distance"] = Share(distance, 100)  # in hops, where all others are in percent
    return shares


def figures_of(cases: Sequence[Shares]) -> dict[str, Figure]:
    names = dict.fromkeys(name for shares in sorted(cases, key=len, reverse=True) for name in shares)
    own = {name: [shares[name] for shares in cases if name in shares] for name in names}
    return {name: (_calibration if name.endswith(CALIBRATION) else figure_of)(own[name]) for name in names}


def _calibration(shares: Sequence[Share]) -> Figure:
    """Chance alone makes an error, so the interval reaches equally far to either side of the value."""
    said, right = np.array(shares, float).T
    gaps, count = (said - right)[np.argsort(said, kind="stable")], len(shares)
    draws = np.sort(np.random.default_rng(0).integers(count, size=(_RESAMPLES, count)))
    sums = np.pad(np.vstack([gaps, gaps[draws]]).cumsum(axis=1), ((0, 0), (1, 0)))
    errors = 100 * np.abs(np.diff(sums[:, np.arange(_BINS + 1) * count // _BINS])).sum(axis=1) / count
    value, reach = float(errors[0]), _Z * float(errors[1:].std())
    return Figure(
        round(value, 2), round(max(value - reach, 0.0), 2), round(min(value + reach, 100.0), 2), count
    )


def figure_of(shares: Sequence[Share]) -> Figure:
    """In percent."""
    part, whole = sum(share.part for share in shares), sum(share.whole for share in shares)
    is_proportion = all(isinstance(share.part, bool) for share in shares)
    low, high = _wilson(part / whole, len(shares)) if is_proportion else _bootstrap(shares)
    value = 100 * part / max(whole, 1)
    return Figure(round(value, 2), round(100 * low, 2), round(100 * high, 2), len(shares))


def _wilson(proportion: float, cases: int) -> tuple[float, float]:
    """Unlike resampling, it does not claim certainty when a few cases all went the same way."""
    spread = _Z * _Z / cases
    reach = math.sqrt(spread * proportion * (1 - proportion) + spread * spread / 4)
    middle = proportion + spread / 2
    return max(0.0, (middle - reach) / (1 + spread)), (middle + reach) / (1 + spread)


def _bootstrap(shares: Sequence[Share]) -> tuple[float, float]:
    # Equal shares are drawn together, which is quick and makes the order of the cases immaterial.
    distinct, counts = np.unique(np.array(shares, float), axis=0, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(shares), counts / len(shares), _RESAMPLES)
    parts, wholes = (draws @ distinct).T
    low, high = np.quantile(parts / np.maximum(wholes, 1), [0.025, 0.975])
    return float(low), float(high)


def _located_lines(found: Prediction) -> Iterator[str]:
    for path, locations in (found.found_edit_locs or {}).items():
        for row in "\n".join(locations).splitlines():
            if row.startswith("line:"):
                yield f"{path}:{row.removeprefix('line:').strip()}"
