"""Benchmarks report in Markdown tables, which the docs take as they are."""

from collections.abc import Mapping, Sequence

import numpy as np

from wherefix.evaluation.figures import Shares, figures_of

_DRAWS = 1000


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the heading."""
    return "".join(f"| {' | '.join(row)} |\n" for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]))


def levels(outcomes: Sequence[Shares], columns: Mapping[str, str]) -> list[str]:
    """One cell for each column, which maps a heading to a figure."""
    found = figures_of([{name: own[name] for name in columns.values() if name in own} for own in outcomes])
    return [f"{found[name].value:.1f}" if name in found else "" for name in columns.values()]


def gains(before: Sequence[Shares], after: Sequence[Shares], columns: Mapping[str, str]) -> list[str]:
    """Return each figure's gain in points, with a 95% interval from a paired bootstrap."""
    cells = []
    for name in columns.values():
        shares = [(old[name], new[name]) for old, new in zip(before, after, strict=True) if name in old]
        if not shares:
            cells.append("")
            continue
        pairs = np.array(shares, float)  # [case, before or after, part or whole]
        draws = np.random.default_rng(0).integers(len(pairs), size=(_DRAWS, len(pairs)))
        sums = np.array([pairs.sum(axis=0), *(pairs[draw].sum(axis=0) for draw in draws)])
        gain, *drawn = 100 * np.diff(sums[:, :, 0] / sums[:, :, 1])[:, 0]
        low, high = np.percentile(drawn, [2.5, 97.5])
        cells.append(f"{gain:+.1f} ({low:+.1f} to {high:+.1f})")
    return cells
