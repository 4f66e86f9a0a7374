"""The suspect lines of an entity."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from domain_workers.arrays import Floats, Ints, find
from domain_workers.channels import CHANNELS
from domain_workers.channels.channel import Lines, LineScores
from domain_workers.index.analysis import Analysis, Column, Use
from domain_workers.index.line_kinds import LineKind, is_remark, is_statement
from domain_workers.languages import conventions
from domain_workers.linear import Model, ranked, softmax
from domain_workers.protocol import EntityId, SuspectLine
from domain_workers.query import Query
from domain_workers.reasons import Reason

MAX_LINES = 5  # of one entity, so that three entities fit on a screen
_IN_VIEW = 10  # lines on either side
_MAX_OWNED = 2000  # lines of one entity, which bounds the time for a huge table
_MAX_TEXT = 200  # characters of a line, for the same reason
_WEIGHED_KINDS = [kind for kind in LineKind if kind not in (LineKind.OTHER, LineKind.BLANK)]
_POINTED = 5  # how telling a line's reason is, at least, if a link or a frame gives that line
_WORD = re.compile(r"\w")


def own_lines(source: Sequence[str], rows: Ints, entity: int) -> list[int]:
    """Return an entity's line numbers, without its members' and blank lines. `rows` are its file's."""
    start, end = rows[entity, Column.START], min(rows[entity, Column.END], len(source))
    members = rows[1:][rows[1:, Column.PARENT] == entity]
    owned = np.zeros(len(source) + 1, bool)
    owned[start : end + 1] = True
    for first, last in members[:, [Column.START, Column.END]].tolist():
        owned[first : last + 1] = False
    return [line for line in np.flatnonzero(owned).tolist() if source[line - 1].strip()][:_MAX_OWNED]


def score_lines(
    path: str, source: Sequence[str], analysis: Analysis, numbers: list[int], query: Query
) -> LineScores:
    texts, count, places = [_text(source, number) for number in numbers], len(numbers), np.array(numbers)
    kinds = analysis.line_kinds.take(places - 1, mode="clip")
    is_code = conventions().is_code(path)
    uses = analysis.structure.uses
    inside, rows = find(places, uses[:, Use.LINE])
    calls = np.column_stack([rows, uses[inside, Use.NAME] ^ uses[inside, Use.FIELD]])
    lines = Lines(path, places, texts, calls, is_statement(kinds) | (not is_code), is_remark(kinds) & is_code)
    features: dict[str, Floats] = {
        f"prior.{kind.name.lower()}": 1.0 * (kinds == kind.value) for kind in _WEIGHED_KINDS
    }
    features |= {
        "prior.has_call": np.array(["(" in text for text in texts], float),
        "prior.length": np.log1p([len(text) for text in texts]) / 3,
        "prior.position": np.arange(count) / count,
        "prior.last": (np.arange(count) == count - 1).astype(float),
    }
    reasons: dict[str, tuple[int, Callable[[int], Reason | None]]] = {}
    for channel in CHANNELS:
        if channel.score_lines and channel.name not in query.without:
            scores = channel.score_lines(lines, query)
            features |= scores.features
            reasons |= scores.reasons
    return LineScores(features, dict(sorted(reasons.items(), key=lambda item: -item[1][0])))


def line_order(scores: Floats, numbers: Sequence[int]) -> Ints:
    """The first line is where an editor opens, so the lines in view around it count for it too."""
    lines, probabilities = np.array(numbers), softmax(scores)
    so_far = np.append(0, probabilities.cumsum())
    in_view = (
        so_far[lines.searchsorted(lines + _IN_VIEW, "right")] - so_far[lines.searchsorted(lines - _IN_VIEW)]
    )
    order, first = ranked(scores), (probabilities * in_view).round(12).argmax()
    return np.append(first, order[order != first])


def suspect_lines(
    source: Sequence[str], analysis: Analysis, entity: EntityId, query: Query, model: Model
) -> list[SuspectLine]:
    if not (numbers := own_lines(source, analysis.structure.rows, entity.number)):
        return []
    features, reasons = score_lines(entity.path, source, analysis, numbers, query)
    # Brackets and quotes alone are no place to look.
    order = line_order(model.scores(features), numbers).tolist()
    worded = [row for row in order if _WORD.search(source[numbers[row] - 1])]
    # Nor are comments and signatures, unless the issue points at one.
    kinds = analysis.line_kinds.take(np.array(numbers) - 1, mode="clip")
    is_aside = (is_remark(kinds) | (kinds == LineKind.SIGNATURE)) & conventions().is_code(entity.path)
    for name, (telling, _) in reasons.items():
        if telling >= _POINTED:
            is_aside &= features[name] == 0
    best = [row for row in worded if not is_aside[row]] or worded[:1]
    return [
        SuspectLine(
            numbers[row],
            _text(source, numbers[row]),
            list(filter(None, (at(row) for name, (_, at) in reasons.items() if features[name][row]))),
        )
        for row in best[:MAX_LINES]
    ]


def _text(source: Sequence[str], number: int) -> str:
    return source[number - 1].strip()[:_MAX_TEXT]
