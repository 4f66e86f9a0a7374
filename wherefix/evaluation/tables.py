"""Scores as plain text: a summary of four lines, or tables of all figures."""

import textwrap
from collections.abc import Mapping, Sequence

from wherefix.evaluation.comparison import Arm, Comparison
from wherefix.evaluation.figures import CUTOFFS, FAR, Figure
from wherefix.evaluation.scores import Group, Scores
from wherefix.evaluation.trust import FEWEST_CASES
from wherefix.render.text import cells, inert

_LEVELS = ("file", "function", "line")
_MEASURES = (*(f"acc@{k}" for k in CUTOFFS), *(f"recall@{k}" for k in CUTOFFS), "mrr")
_GROUP_FIGURES = ("file_acc@1", "file_acc@5", "function_acc@10", "set_micro_f1")
_WIDTH = 100  # of a note; about that of the tables above it
_ACCURACY_NOTE = (
    "acc@k asks for as many right places among the first k as fit there. For a fix of three files, acc@1 "
    "needs one of them and acc@5 needs all three, so acc@1 can be the higher. recall@k is the share of a "
    "fix's places among the first k, and mrr is the mean reciprocal rank of the first right place."
)


def scores_text(scores: Scores, verbose: bool) -> str:
    blocks = [
        *(_tables(scores) if verbose else [_summary(scores)]),
        _comparison(scores.reranker) if scores.reranker else "",
        *(textwrap.fill(note, _WIDTH) for note in scores.notes),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _summary(scores: Scores) -> str:
    first, recall, any_right = (scores.figures[f"file_{name}"] for name in ("acc@1", "recall@5", "any@15"))
    return (
        f"{_count(scores)} For all figures, add --verbose.\n"
        f"acc@1     {first.value:3.0f}% of the cases have a right file first "
        f"(95% interval: {first.low:.0f}% to {first.high:.0f}%).\n"
        f"recall@5  {recall.value:3.0f}% of a fix's files are among the first 5, on average.\n"
        f"any@15    {any_right.value:3.0f}% of the cases have a right file among the first 15."
    )


def _count(scores: Scores) -> str:
    missing = f", {scores.missing} with no prediction (counted as misses)" if scores.missing else ""
    return f"Cases: {scores.cases}{missing}."


def _tables(scores: Scores) -> list[str]:
    figures = scores.figures
    levels = [level for level in _LEVELS if f"{level}_mrr" in figures]
    ranking = [
        ["", *levels],
        ["cases", *(str(figures[f"{level}_mrr"].cases) for level in levels)],
        *([measure, *(_cell(figures[f"{level}_{measure}"]) for level in levels)] for measure in _MEASURES),
    ]
    ranking_names = {f"{level}_{measure}" for level in levels for measure in _MEASURES}
    others = [
        [f"{name} (hops, at most {FAR})" if name == "graph_distance" else name, _cell(figure)]
        for name, figure in sorted(figures.items(), key=lambda item: item[0].startswith("graph"))
        if name not in ranking_names
    ]
    return [
        f"{_count(scores)} Figures are percentages, with 95% intervals.",
        text_table(ranking),
        textwrap.fill(_ACCURACY_NOTE, _WIDTH),
        text_table(others),
        *(_breakdown(name, groups, figures) for name, groups in scores.breakdowns.items()),
    ]


def _breakdown(title: str, groups: Sequence[Group], overall: dict[str, Figure]) -> str:
    names = [name for name in _GROUP_FIGURES if name in overall]
    rows = [[f"by {title}", "cases", *names]]
    rows += [[g.name, str(g.cases), *(_cell(g.figures.get(name)) for name in names)] for g in groups]
    if any(group.history_depth is not None for group in groups):
        depths = ["-" if group.history_depth is None else f"{group.history_depth:,}" for group in groups]
        rows = [[*row, depth] for row, depth in zip(rows, ["commits", *depths], strict=True)]
    return text_table(rows)


def _comparison(comparison: Comparison) -> str:
    heading = f"Reranker {inert(comparison.model)}"
    if not comparison.disagreements:
        return f"{heading}: the gate never disagreed, so it was not called."
    lines = [
        f"{heading}, on {comparison.disagreements} disagreements: {comparison.reranked} reranked, "
        f"{comparison.fixed} fixed, {comparison.broken} broken.",
        _arms(comparison.arms),
        f"Change in file_acc@1: {_cell(comparison.change['disagreements'])} points on these, "
        f"{_cell(comparison.change['all'])} on all cases.",
        textwrap.fill(_verdict(comparison), _WIDTH),
    ]
    return "\n".join(lines + _control(comparison))


def _control(comparison: Comparison) -> list[str]:
    if (missed := comparison.control_missed) is None:
        return ["A large model may remember a public repository. To tell that from reading, add --control."]
    lines = [""]
    if missed.unusable:
        lines.append(f"{missed.unusable} replies of the control were of no use, and are not counted.")
    if not missed.cases:
        return [*lines, "The control missed no case, so nothing here shows a gain from reading the code."]
    return [
        *lines,
        f"With the issue alone, the model missed {missed.cases} cases. A gain on these comes from reading.",
        _arms(missed.arms),
        f"Change in file_acc@1: {_cell(comparison.change['control_missed'])} points on these.",
    ]


def _arms(arms: Mapping[str, Arm]) -> str:
    rows = [["reranker", *arms["none"].figures, "seconds"]]
    for name, arm in arms.items():
        seconds = "-" if arm.seconds is None else f"{arm.seconds:.2f}"
        rows.append([name, *map(_cell, arm.figures.values()), seconds])
    return text_table(rows)


def _verdict(comparison: Comparison) -> str:
    usable, trust = comparison.disagreements - comparison.unusable, comparison.trust
    said = [f"{comparison.unusable} replies were of no use."] if comparison.unusable else []
    if usable >= FEWEST_CASES and comparison.first_position > usable / 2:
        said.append(
            f"It answers by position: {comparison.first_position} of {usable} chose the first file shown."
        )
    if trust is None:
        said.append(f"Its trust is not fitted, which takes {FEWEST_CASES} usable replies.")
    elif trust.weight:
        said.append(
            f"It helps, and earns a weight of {trust.weight:g}. Each case was scored by a fit without it."
        )
    else:
        said.append("It does not help, and earns no trust.")
    return " ".join(said)


def _cell(figure: Figure | None) -> str:
    return "-" if figure is None else f"{figure.value:.1f} [{figure.low:.1f}, {figure.high:.1f}]"


def text_table(rows: Sequence[Sequence[str]]) -> str:
    shown = [[inert(cell) for cell in row] for row in rows]
    widths = [max(map(cells, column)) for column in zip(*shown, strict=True)]
    return "\n".join(
        "  ".join(
            cell + " " * (width - cells(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in shown
    )
