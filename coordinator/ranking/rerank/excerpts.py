"""The prompt's excerpts: as many of a file's most suspect lines of code as a budget of tokens holds."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from coordinator.ranking.rerank.tokens import defused, tokens_in
from domain_workers.index.line_kinds import LineKind, line_kinds
from domain_workers.languages import conventions, language_of
from io_bounded.reads import lines_in

_MAX_LINE_CHARS = 200  # so that one line of data cannot use up an excerpt
_NOT_CODE = (LineKind.COMMENT, LineKind.DOCSTRING, LineKind.IMPORT, LineKind.ANNOTATION)
_OPENING_COMMENTS = rb"(?s)(?:\s++|<\?[^\n]*+|/\*.*?\*/|<!--.*?-->|(?:#|//|--|;|\.\. )[^\n]*+)*+"
_LICENCE = rb"(?i)licen[cs]e|copyright"
_SHORT_ENTITY = 12  # lines of code, which are shown without choosing among them
_CONTEXT = (1, 3)  # lines on either side of a suspect one, at first and then if there is room


class Focus(NamedTuple):
    """An entity to show."""

    start_line: int
    end_line: int
    suspects: Sequence[int]  # lines, the most suspect first


def excerpt(path: str, source: Sequence[str], focuses: Sequence[Focus], tokens: float) -> str:
    """Return lines in the file's order. Only the one after a gap is numbered, since a digit costs a token."""
    code = _lines_of_code(path, source)
    numbers = list(code)
    gap_tokens = tokens_in(_gap(len(source)))
    rows: dict[int, str] = {}  # by place in `numbers`
    for place in _by_priority(numbers, focuses):
        if place in rows:
            continue
        row = _compact(code[numbers[place]])
        # A row opens a gap, lengthens a run or joins two runs.
        cost = tokens_in(row) + gap_tokens * (1 - (place - 1 in rows) - (place + 1 in rows))
        if cost <= tokens:
            rows[place], tokens = row, tokens - cost
        elif tokens < 2 * gap_tokens:
            break
    return "".join(
        rows[place] if place - 1 in rows else _gap(numbers[place]) + rows[place] for place in sorted(rows)
    )


def _lines_of_code(path: str, source: Sequence[str]) -> dict[int, str]:
    """Return, by number, the lines that are no licence, comment, import, blank or notebook's JSON."""
    content = language_of(path).searched("\n".join(source).encode(errors="replace"))
    opening = re.match(_OPENING_COMMENTS, content)
    if opening and re.search(_LICENCE, opening[0]):
        content = b"\n" * opening[0].count(b"\n") + content[opening.end() :]
    lines = dict(enumerate(lines_in(content), 1))
    if conventions().is_code(path):
        kinds = line_kinds(content, ()).tolist()
        lines = {number: line for number, line in lines.items() if kinds[number - 1] not in _NOT_CODE}
    return {number: line for number, line in lines.items() if line.strip(" \t#*/=-")}


def _by_priority(numbers: Sequence[int], focuses: Sequence[Focus]) -> Iterator[int]:
    """Yield places in `numbers`: each entity's first and suspect lines, then their context, then the rest."""
    spans = [range(bisect_left(numbers, f.start_line), bisect_right(numbers, f.end_line)) for f in focuses]
    # What starts a file is seldom a signature.
    signatures = [
        span[:1] if focus.start_line > 1 else () for span, focus in zip(spans, focuses, strict=True)
    ]
    suspects = [[bisect_left(numbers, line) for line in focus.suspects] for focus in focuses]
    for reach in _CONTEXT:
        for span, signature, centres in zip(spans, signatures, suspects, strict=True):
            yield from signature
            if len(span) <= _SHORT_ENTITY:
                yield from span
            for distance in range(reach + 1):
                near = (centre + side for centre in centres for side in (-distance, distance))
                yield from filter(span.__contains__, near)
    for span in spans:
        yield from span


def _compact(line: str) -> str:
    """Return a row with one space for each level of indentation."""
    wide = line.expandtabs(4)
    row = " " * ((len(wide) - len(wide.lstrip())) // 4) + defused(line.strip()[:_MAX_LINE_CHARS])
    return re.sub(r"^#(?= [FQI])", "##", row) + "\n"  # or it could pass for one of the prompt's headings


def _gap(following: int) -> str:
    return f"... {following}:\n"
