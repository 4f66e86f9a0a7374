"""Code without its comments and strings, and the brackets in it. No parser is needed for either."""

import re
from functools import cache
from typing import NamedTuple

_DOUBLE, _SINGLE = r'"(?:\\[\s\S]|[^"\\\n])*+"', r"'(?:\\[\s\S]|[^'\\\n])*+'"
_LONG_DOUBLE, _LONG_SINGLE = r'"(?:\\[\s\S]|[^"\\])*+"?', r"'(?:\\[\s\S]|[^'\\])*+'?"
_TRIPLE = r'"""[\s\S]*?(?:"""|\Z)'
_CHARACTER = r"'(?:\\[^\n][^'\n]{0,8}|[^'\\\n])'"
_SLASHES, _HASH = r"//.*+|/\*[\s\S]*?(?:\*/|\Z)", r"(?<![$\\])#(?![\[{]).*+"
_HEREDOC = r"<<[-~<]?['\"]?(?P<end>[A-Z_]{2,})['\"]?.*+\n(?:(?![ \t]*+(?P=end)\b).*+\n)*+"
_PATTERN = r"(?<=[(,=:] |.[(,=:])/(?![/*])(?:\\.|[^/\\\n])++/"
# By family of languages: its comments, and its strings.
_LEXEMES = {
    "python": (r"#.*+", [_TRIPLE, r"'''[\s\S]*?(?:'''|\Z)", _DOUBLE, _SINGLE]),
    "javascript": (_SLASHES, [_DOUBLE, _SINGLE, r"`(?:\\[\s\S]|[^`\\])*+`?", _PATTERN]),
    "go": (_SLASHES, [_DOUBLE, _CHARACTER, r"`[^`]*+`?"]),
    "rust": (_SLASHES, [r'\bb?r(?P<signs>#*+)"[\s\S]*?(?:"(?P=signs)|\Z)', _LONG_DOUBLE, _CHARACTER]),
    "php": (f"{_SLASHES}|{_HASH}", [_HEREDOC, _LONG_DOUBLE, _LONG_SINGLE]),
    "ruby": (_HASH, [_HEREDOC, _DOUBLE, _SINGLE]),
    "shell": (_HASH, [_HEREDOC, _DOUBLE, _SINGLE]),
    "elixir": (_HASH, [_TRIPLE, _DOUBLE, _SINGLE]),
}
_C_LIKE = (
    _SLASHES,
    [_TRIPLE, r'@"(?:""|[^"])*+"?', r'R"(?P<mark>\w*+)\([\s\S]*?(?:\)(?P=mark)"|\Z)', _DOUBLE, _CHARACTER],
)
_MAX_LIST = 20_000  # characters between two brackets; a longer list is data
_PUNCTUATION = re.compile(r"[-=]>|<[<=]|>=|[(\[{<>}\]),]")


@cache
def _lexemes(family: str) -> re.Pattern[str]:
    comment, strings = _LEXEMES.get(family, _C_LIKE)
    return re.compile(f"(?P<comment>{comment})|{'|'.join(strings)}")


def code_only(text: str, family: str) -> str:
    """Return the text with blanks for its comments, and for each string a quote and blanks. Nothing moves."""

    def blanked(found: re.Match[str]) -> str:
        blanks = "\n".join(" " * len(line) for line in found[0].split("\n"))
        return blanks if found["comment"] else '"' + blanks[1:]

    return _lexemes(family).sub(blanked, text)


class Listed(NamedTuple):
    items: list[str]
    end: int  # the offset after the closing bracket


def listed(code: str, start: int, nests_angles: bool = False) -> Listed | None:
    """Return the items between the bracket at `start` and its partner, unless it has none."""
    items, first, depth, angles = [], start + 1, 0, 0
    for found in _PUNCTUATION.finditer(code, start, start + _MAX_LIST):
        sign = found[0]
        if sign in "([{":
            depth += 1
        elif sign in ")]}":
            depth -= 1
        elif sign in "<>" and nests_angles and depth == 1:
            angles = max(angles + (1 if sign == "<" else -1), 0)
        if depth == 0 or (sign == "," and depth == 1 and not angles):
            items.append(code[first : found.start()].strip())
            first = found.end()
        if depth == 0:
            return Listed(list(filter(None, items)), first)
    return None
