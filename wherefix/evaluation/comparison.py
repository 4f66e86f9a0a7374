"""The paired comparison: disagreements with no reranker, with the user's, and with a perfect one."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from msgspec import Struct

from coordinator.batch import Outcome
from coordinator.settings import Reading, Trust
from wherefix.evaluation.figures import (
    Figure,
    Share,
    Shares,
    figure_of,
    figures_of,
    ranking_shares,
    set_shares,
)
from wherefix.evaluation.trials import Trial

# The last is the share of a fix's files that the change set and the five files after it hold.
_FIGURES = ("file_acc@1", "file_acc@3", "file_mrr", "set_micro_f1", "listed_recall")
_CONTROLS_GUESSES = 5


class Arm(Struct, frozen=True):
    figures: dict[str, Figure]
    seconds: float | None  # the mean of one query


class ControlMissed(Struct, frozen=True):
    """The disagreements whose first file the model did not know without the code."""

    cases: int
    arms: dict[str, Arm]  # "none" and "model"; empty without such a case
    unusable: int  # replies of the control that failed; their cases are not counted here or in its arm


class Comparison(Struct, frozen=True):
    model: str
    disagreements: int
    reranked: int  # fewer, if the model failed, earned no trust, or there was a single candidate
    fixed: int  # cases whose first file became right
    broken: int
    arms: dict[str, Arm]  # "none", "model", "perfect" and, if it was asked, "control"
    change: dict[str, Figure]  # of file_acc@1, in points: on "disagreements", "all" and "control_missed"
    control_missed: ControlMissed | None = None
    unusable: int = 0  # calls that failed, or broke the schema
    first_position: int = 0  # the other replies that chose the prompt's first file
    trust: Trust | None = None  # fitted on all the replies, if there were enough


class _Proposal(NamedTuple):
    files: Sequence[str]  # the likeliest first
    change_set: Sequence[str]
    guesses: Sequence[str] = ()

    def shares(self, gold: set[str]) -> Shares:
        listed = gold.intersection([*self.change_set, *self.guesses])
        shares = ranking_shares("file", self.files, gold) | set_shares(set(self.change_set), gold)
        return shares | ({"listed_recall": Share(len(listed) / len(gold))} if gold else {})


def compare(
    model: str,
    cases: int,
    trials: Sequence[Trial],
    plain: Sequence[Outcome],
    reranked: Sequence[Outcome],
    controls: Sequence[Reading | str] = (),
) -> Comparison:
    """Compare the answers with the reranker, without it, and from the control.

    `trials` are the disagreements among `cases` cases. A control that failed is its warning.
    """
    if not trials:
        return Comparison(model, 0, 0, 0, 0, {}, {})
    golds = [set(trial.gold.files) for trial in trials]
    before = [_proposal(outcome).shares(gold) for outcome, gold in zip(plain, golds, strict=True)]
    after = [_proposal(outcome).shares(gold) for outcome, gold in zip(reranked, golds, strict=True)]
    perfect = [_perfect(outcome, gold).shares(gold) for outcome, gold in zip(plain, golds, strict=True)]
    gains = [_is_right(new) - _is_right(old) for old, new in zip(before, after, strict=True)]
    arms = {"none": _arm(before, plain), "model": _arm(after, reranked), "perfect": _arm(perfect)}
    gains_on = {"disagreements": gains, "all": gains + [0] * (cases - len(gains))}

    recalled = {
        place: _recalled(reading).shares(golds[place])
        for place, reading in enumerate(controls)
        if isinstance(reading, Reading)
    }
    missed = [place for place, shares in recalled.items() if not _is_right(shares)]
    arms_on_missed = {}
    if recalled:
        arms["control"] = _arm(list(recalled.values()))
    if missed:
        gains_on["control_missed"] = [gains[place] for place in missed]
        for name, shares in (("none", before), ("model", after)):
            arms_on_missed[name] = _arm([shares[place] for place in missed])
    failed = len(controls) - len(recalled)
    return Comparison(
        model,
        disagreements=len(trials),
        reranked=sum(outcome.result.gate.reranked for outcome in reranked if outcome.result),
        fixed=gains.count(1),
        broken=gains.count(-1),
        arms=arms,
        change={name: figure_of(list(map(Share, own))) for name, own in gains_on.items()},
        control_missed=ControlMissed(len(missed), arms_on_missed, failed) if controls else None,
    )


def _is_right(shares: Shares) -> int:
    return int(shares.get("file_acc@1", Share(0)).part)


def _arm(shares: Sequence[Shares], outcomes: Sequence[Outcome] = ()) -> Arm:
    figures = figures_of(shares)
    seconds = round(fmean(outcome.seconds for outcome in outcomes), 2) if outcomes else None
    return Arm({name: figures[name] for name in _FIGURES if name in figures}, seconds)


def _proposal(outcome: Outcome) -> _Proposal:
    if (result := outcome.result) is None:
        return _Proposal([], [])
    return _Proposal(
        *([one.path for one in own] for own in (result.files, result.change_set, result.may_change))
    )


def _perfect(outcome: Outcome, gold: set[str]) -> _Proposal:
    """Return the proposal of a reader who chooses just the right files among those that the prompt shows."""
    plain = _proposal(outcome)
    right = sorted(gold.intersection(outcome.shortlist.files.values() if outcome.shortlist else ()))
    return _Proposal(list(dict.fromkeys([*right, *plain.files])), right or plain.files[:1])


def _recalled(reading: Reading) -> _Proposal:
    others = [path for path in reading.files if path not in reading.change_set]
    return _Proposal(reading.files, reading.change_set, others[:_CONTROLS_GUESSES])
