"""The paired comparison: disagreements with no reranker, with the user's, and with a perfect one."""

from collections.abc import Sequence
from statistics import fmean

from msgspec import Struct

from coordinator.batch import Outcome
from coordinator.explain.shortlist import SHORTLIST
from coordinator.settings import Trust
from wherefix.evaluation.figures import Figure, Share, figure_of, figures_of, ranking_shares, set_shares
from wherefix.evaluation.trials import Trial

_FIGURES = ("file_acc@1", "file_acc@3", "file_mrr", "set_micro_f1")

_Proposal = tuple[list[str], set[str]]  # files in order, and the change set


class Arm(Struct, frozen=True):
    figures: dict[str, Figure]
    seconds: float | None  # the mean of one query


class Comparison(Struct, frozen=True):
    model: str
    disagreements: int
    reranked: int  # fewer, if the model failed, earned no trust, or there was a single candidate
    fixed: int  # cases whose first file became right
    broken: int
    arms: dict[str, Arm]  # "none", "model" and "perfect"
    change: dict[str, Figure]  # of file_acc@1, in points: on "disagreements" and on "all" cases
    unusable: int = 0  # calls that failed, or broke the schema
    first_position: int = 0  # the other replies that chose the prompt's first file
    trust: Trust | None = None  # fitted on all the replies, if there were enough


def compare(
    model: str, cases: int, trials: Sequence[Trial], plain: Sequence[Outcome], reranked: Sequence[Outcome]
) -> Comparison:
    """`trials` are the disagreements among `cases` cases."""
    if not trials:
        return Comparison(model, 0, 0, 0, 0, {}, {})
    golds = [set(trial.gold.files) for trial in trials]
    before, after = list(map(_proposal, plain)), list(map(_proposal, reranked))

    def arm(proposals: list[_Proposal], outcomes: Sequence[Outcome]) -> Arm:
        figures = figures_of(
            [
                ranking_shares("file", files, gold) | set_shares(chosen, gold)
                for (files, chosen), gold in zip(proposals, golds, strict=True)
            ]
        )
        seconds = round(fmean(outcome.seconds for outcome in outcomes), 2) if outcomes else None
        return Arm({name: figures[name] for name in _FIGURES}, seconds)

    gains = [
        len(gold.intersection(new[:1])) - len(gold.intersection(old[:1]))
        for (old, _), (new, _), gold in zip(before, after, golds, strict=True)
    ]
    perfect = list(map(_perfect, before, golds))
    return Comparison(
        model,
        disagreements=len(trials),
        reranked=sum(outcome.result.gate.reranked for outcome in reranked if outcome.result),
        fixed=gains.count(1),
        broken=gains.count(-1),
        arms={"none": arm(before, plain), "model": arm(after, reranked), "perfect": arm(perfect, ())},
        change={
            "disagreements": figure_of([Share(gain) for gain in gains]),
            "all": figure_of([Share(gain) for gain in gains + [0] * (cases - len(gains))]),
        },
    )


def _proposal(outcome: Outcome) -> _Proposal:
    if outcome.result is None:
        return [], set()
    return [file.path for file in outcome.result.files], {change.path for change in outcome.result.change_set}


def _perfect(proposal: _Proposal, gold: set[str]) -> _Proposal:
    shown, rest = proposal[0][:SHORTLIST], proposal[0][SHORTLIST:]
    return sorted(shown, key=lambda path: path not in gold) + rest, gold.intersection(shown) or set(shown[:1])
