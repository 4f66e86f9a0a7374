"""The benchmark's figure: where the time goes for each executor."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.speed.scaling import Timing


def plot_scaling(timings: Sequence[Timing], path: Path) -> None:
    figure = Figure(figsize=(9, 3.2), layout="constrained")
    cold, warm = figure.subplots(1, 2)
    labels = [f"Ray, {timing.workers}" if timing.workers else "in process" for timing in timings]
    cold_parts = {
        "workers": [timing.cold_in_workers for timing in timings],
        "coordinator": [timing.cold - timing.cold_in_workers for timing in timings],
        "Ray's start-up": [timing.start_up for timing in timings],
    }
    warm_parts = {stage: [t.stages[stage] * t.warm for t in timings] for stage in timings[0].stages}
    for axes, title, parts in ((cold, "Cold index", cold_parts), (warm, "Warm query", warm_parts)):
        ends = [0.0] * len(timings)
        for name, seconds in parts.items():
            axes.barh(labels, seconds, left=ends, label=name)
            ends = [end + part for end, part in zip(ends, seconds, strict=True)]
        axes.set(title=title, xlabel="seconds")
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False, fontsize=8, ncols=3, loc="upper center", bbox_to_anchor=(0.45, -0.25))
    figure.savefig(path, dpi=110)
