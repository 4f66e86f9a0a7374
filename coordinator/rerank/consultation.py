"""A consultation: one query's single question to the reranker, and the blend of its answer with fusion's."""

import numpy as np

from coordinator.findings import Findings
from coordinator.fusion import Fused, softmax
from coordinator.rerank import PREVIEW_CHARS, SHORTLIST, Entry, Reranker
from domain_workers.analysis import Column
from domain_workers.arrays import Floats, Ints
from domain_workers.clues import Clues
from io_bounded.reads import preview
from io_bounded.snapshot import Snapshot, Unreadable

# The model is believed as if this share of its answers were guesses. That bounds what it can overturn.
GUESSING = 0.6

_PREVIEWED_ENTITIES = 3
_OPENING_LINES = 6


class Consultation:
    """It outlives the attempts of a query, so that one which starts again does not ask again."""

    def __init__(self, reranker: Reranker | None) -> None:
        self._reranker = reranker
        self._odds: dict[str, float] | None = None
        self.warnings: list[str] = []

    def rerank(self, clues: Clues, snapshot: Snapshot, findings: Findings, fused: Fused) -> Fused | None:
        """None if the order stands: there is no reranker or no choice, or the model failed."""
        files = fused.file_order()[:SHORTLIST]
        if self._reranker is None or len(files) < 2:
            return None
        paths = [findings.paths[file] for file in files]
        if self._odds is None:
            shortlist = [_entry(snapshot, findings, fused, file) for file in files]
            self._odds = self._ask(self._reranker, clues.text(), shortlist)
        if not self._odds:
            return None
        neutral = float(np.median(list(self._odds.values())))  # for a file that a later attempt brought
        odds = np.array([self._odds.get(path, neutral) for path in paths])
        return fused.with_files(blend(fused.files, files, odds), findings.unit_files())

    def _ask(self, reranker: Reranker, issue: str, shortlist: list[Entry]) -> dict[str, float]:
        try:
            odds = dict(
                zip((entry.path for entry in shortlist), reranker.weigh(issue, shortlist), strict=True)
            )
            if not np.isfinite(list(odds.values())).all():
                raise ValueError("its answer is not a number")
        except Exception as error:  # whatever a model does, the answer without it is still good
            cause = " ".join(str(error).split()) or type(error).__name__
            self.warnings.append(f"the reranker failed, so this is the order without it: {cause}")
            return {}
        return odds


def blend(chances: Floats, shortlist: Ints, odds: Floats) -> Floats:
    """The other files are weighed like the model's last choice, so none of them enters the shortlist."""
    belief = (1 - GUESSING) * softmax(odds) + GUESSING / len(odds)
    weights = np.full(len(chances), belief.min())
    weights[shortlist] = belief
    blended: Floats = chances * weights / (chances @ weights)
    return blended


def _entry(snapshot: Snapshot, findings: Findings, fused: Fused, file: int) -> Entry:
    path, ranked = findings.paths[file], fused.units[fused.unit_order()]
    leading = findings.units[ranked[findings.unit_files()[ranked] == file][:_PREVIEWED_ENTITIES]]
    spans = leading[:, [Column.START, Column.END]].tolist()
    # Every leading entity shows its opening before the first one shows its body.
    focus = [(start, min(end, start + _OPENING_LINES - 1)) for start, end in spans]
    try:
        return Entry(path, preview(snapshot, path, [*focus, *map(tuple, spans)], PREVIEW_CHARS).text)
    except Unreadable:  # edited while the query ran
        return Entry(path, "")
