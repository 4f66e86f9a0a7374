"""Whole statements and paragraphs around a line, found by brackets so that they serve every language."""

import re
from collections.abc import Sequence

_REACH = 8  # lines; a longer statement is a table or a chain of calls, and one entry of it says more
_INERT = re.compile(
    r"""(?:"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|`[^`]*+`|/\*.*?\*/)|(?:^|\s)(?://|#(?![\[!]|\w)).*"""
)
_BRACKET = re.compile(r"[(\[{}\])]")
_GOES_ON = ("\\", "&&", "||", " +", " =", " ?", ".", " and", " or")
_CONTINUES = (".", "&&", "||", "? ", ": ", "?.", "->", "|>")


def statement_around(source: Sequence[str], line: int, first: int, has_blocks: bool) -> tuple[int, int]:
    """Its first and last line. `first` starts the entity. With `has_blocks`, braces hold statements."""
    low, high = max(first, line - _REACH, 1), min(len(source), line + _REACH)
    codes = [_INERT.sub('""', text[:400]).removesuffix('""').strip() for text in source[low - 1 : high + 1]]
    opened: list[str] = []
    joined = {}  # by line: whether the next belongs to it
    for number, code, following in zip(range(low, high + 1), codes, [*codes[1:], ""], strict=False):
        for bracket in _BRACKET.findall(code):
            if bracket in "([{":
                opened.append(bracket)
            elif opened:
                opened.pop()
        is_inside = bool(opened) and not (has_blocks and opened[-1] == "{")
        ends_open = source[number - 1].rstrip().endswith(_GOES_ON) and code.endswith(_GOES_ON)
        joined[number] = is_inside or ends_open or following.startswith(_CONTINUES)
    start = end = line
    while joined.get(start - 1):
        start -= 1
    while joined.get(end):
        end += 1
    if end - start < _REACH and end <= high:
        return start, end
    return line, line


def paragraph_around(source: Sequence[str], line: int) -> tuple[int, int]:
    """Out to the nearest blank lines that no indented line follows."""

    def is_break(number: int) -> bool:
        return not source[number - 1].strip() and not "".join(source[number : number + 1])[:1].isspace()

    if not 0 < line <= len(source):
        return line, line
    start = end = line
    while start > max(1, line - 3 * _REACH) and not is_break(start - 1):
        start -= 1
    while end < min(len(source), line + 3 * _REACH) and not is_break(end + 1):
        end += 1
    return start, end
