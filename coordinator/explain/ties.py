"""Why a file belongs with a given change: its strongest ties to the changed files."""

from collections.abc import Sequence

import numpy as np

from coordinator.completion.shared_names import SharedNames
from coordinator.explain.wording import NAMED_TIES, PLAIN_TIES
from coordinator.ranking.ties import changed_inputs
from coordinator.retrieval.features import FeatureTable
from domain_workers.channels import history, lexical
from domain_workers.linear import Model
from domain_workers.reasons import Reason, channel_of

_TOLD = 2  # ties for one file, so that they fit on its line
_WEAKEST = 0.15  # of a tie, in log-odds; less is no reason
_RARELY = 0.05  # of an anchor's commits, which is none either
_CO_CHANGE = "history.with_it"
_WITHOUT_ISSUE = {"lexical.quoted": "change.same_line"}


class TieReasons:
    def __init__(self, features: FeatureTable, names: SharedNames, order: Model) -> None:
        """`order` knows what each kind of tie is worth."""
        self._features, self._names = features, names
        self._worth = {name: np.zeros(len(self._features.paths)) for name in self._features.ties}
        for name, values in changed_inputs(self._features).items():
            tie = name.partition("/")[0]
            # All kinds of co-change are told as one.
            told = _CO_CHANGE if channel_of(tie) == history.CHANNEL.name else tie
            self._worth[told] += order.weights.get(name, 0.0) * values

    def of(self, file: int) -> list[Reason]:
        features, reasons = self._features, []
        for tie in sorted(self._worth, key=lambda name: (-self._worth[name][file], name)):
            strengths = features.ties[tie][:, file]
            anchor = int(strengths.argmax())
            if self._worth[tie][file] < _WEAKEST or not strengths[anchor]:
                continue
            path = features.anchors[anchor]
            if tie == _CO_CHANGE and strengths[anchor] >= _RARELY:
                reasons.append(Reason("change.co_change", (float(strengths[anchor]), path)))
            elif tie in NAMED_TIES and (names := self._names.names(anchor, tie, features.paths[file])):
                reasons.append(Reason("change.named", (tie, names, path)))
            elif tie in PLAIN_TIES:
                reasons.append(Reason("change.plain", (tie, path)))
        return reasons[:_TOLD] or [Reason("change.near")]


def without_issue(reasons: Sequence[Reason]) -> list[Reason]:
    """Return the reasons that still hold where the changed lines stood in for an issue."""
    kept = (
        reason
        for reason in reasons
        if channel_of(reason.kind) in (lexical.CHANNEL.name, history.CHANNEL.name)
    )
    return [Reason(_WITHOUT_ISSUE.get(kind, kind), values) for kind, values in kept]
