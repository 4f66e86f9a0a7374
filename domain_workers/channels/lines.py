"""The suspect lines of an entity."""

import re
from collections.abc import Callable, Sequence
from itertools import islice

import numpy as np

from domain_workers.arrays import Floats, Ints
from domain_workers.channels import CHANNELS
from domain_workers.channels.channel import Lines, LineScores
from domain_workers.index.analysis import Column
from domain_workers.languages import conventions
from domain_workers.linear import Model, ranked, softmax
from domain_workers.protocol import EntityId, SuspectLine
from domain_workers.query import Query
from domain_workers.reasons import Reason

MAX_LINES = 5  # of one entity, so that three entities fit on a screen
_IN_VIEW = 10  # lines on either side
_MAX_OWNED = 2000  # lines of one entity, which bounds the time for a huge table
_MAX_TEXT = 200  # characters of a line, for the same reason
_SHAPES = {
    "comment": r"#|//|/?\*",
    "signature": r"(?:export |async |public |private |static )*(?:def|class|func|fn|function)\b|@",
    "branch": r"(?:\} )?(?:if|elif|else|while|for|switch|case|except|catch|match)\b",
    "return": r"return\b|yield\b",
    "raise": r"raise\b|throw\b|panic|assert\b",
    "import": r"import\b|from\b|use\b|#include",
    "assignment": r"[\w.,\[\] ]+[:+|-]?=[^=]",
    "closing": r"[)\]}'\",;]+$",
}
_WORD = re.compile(r"\w")
_SHAPE = re.compile("|".join(f"({pattern})" for pattern in _SHAPES.values()))


def own_lines(source: Sequence[str], rows: Ints, entity: int) -> list[int]:
    """Return an entity's line numbers, without its members' and blank lines. `rows` are its file's."""
    start, end = rows[entity, Column.START], min(rows[entity, Column.END], len(source))
    owned = np.ones(len(source) + 1, bool)
    for inner in np.flatnonzero(rows[1:, Column.PARENT] == entity) + 1:
        owned[rows[inner, Column.START] : rows[inner, Column.END] + 1] = False
    return [line for line in range(start, end + 1) if owned[line] and source[line - 1].strip()][:_MAX_OWNED]


def score_lines(path: str, source: Sequence[str], numbers: list[int], query: Query) -> LineScores:
    texts, count = [_text(source, number) for number in numbers], len(numbers)
    kinds = np.array([match.lastindex if match else 0 for match in map(_SHAPE.match, texts)])
    shapes = dict(zip(_SHAPES, kinds == np.arange(1, len(_SHAPES) + 1)[:, None], strict=True))
    quotes = np.array([text.count('"""') + text.count("'''") for text in texts])
    in_docstring = (quotes > 0) | (quotes.cumsum() % 2 == 1)
    is_comment = shapes["comment"] | np.array([text.startswith("-- ") for text in texts])
    is_remark = (in_docstring | is_comment) & conventions().is_code(path)
    lines = Lines(path, np.array(numbers), texts, shapes["signature"], in_docstring, is_remark)
    features: dict[str, Floats] = {f"prior.{shape}": own.astype(float) for shape, own in shapes.items()}
    features |= {
        "prior.docstring": in_docstring.astype(float),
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
    source: Sequence[str], rows: Ints, entity: EntityId, query: Query, model: Model
) -> list[SuspectLine]:
    if not (numbers := own_lines(source, rows, entity.number)):
        return []
    features, reasons = score_lines(entity.path, source, numbers, query)
    # Brackets and quotes alone are no place to look.
    order = line_order(model.scores(features), numbers).tolist()
    best = (row for row in order if _WORD.search(source[numbers[row] - 1]))
    return [
        SuspectLine(
            numbers[row],
            _text(source, numbers[row]),
            list(filter(None, (at(row) for name, (_, at) in reasons.items() if features[name][row]))),
        )
        for row in islice(best, MAX_LINES)
    ]


def _text(source: Sequence[str], number: int) -> str:
    return source[number - 1].strip()[:_MAX_TEXT]
