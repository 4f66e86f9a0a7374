"""Options: command-line flags and settings, as the author typed them."""

import re

from coordinator.issue.lines import Kind, Line
from coordinator.issue.paths import URL
from coordinator.issue.patterns import lazy

_FLAG_OR_CONSTANT = lazy(
    r"(?<![\w-])(--[A-Za-z][\w-]{1,60}+|[A-Z][A-Z\d]{1,30}+(?:_[A-Z\d]{1,30}+){1,8}+)(?![\w-])", re.ASCII
)
_KEY = r"[A-Za-z]\w{0,60}+(?:[.-]\w{1,60}+){0,6}+"
_IN_SENTENCE = lazy(
    rf"`([a-z]++(?:-[a-z\d]++){{1,8}}+)`|`(?=[a-z])({_KEY})(?: ?=(?!=)|: )|(?<![\w.`?&-])({_KEY})=(?!=)",
    re.ASCII,
)
_IN_CONFIGURATION = lazy(rf"\s*+(?:- )?[\"']?({_KEY})[\"']?(?::(?: |$)|\s*+=(?!=))", re.ASCII)
_CONFIGURATION_LANGUAGES = frozenset({"yaml", "yml", "toml", "ini", "cfg", "json", "properties", "conf"})


def read_options(lines: list[Line]) -> list[str]:
    """Those in sentences come first, then those in code, then those in logs."""
    spoken, written, printed = [], [], []
    for line in lines:
        if not line.text or line.kind in (Kind.TRACE, Kind.BOILERPLATE):
            continue
        text = URL.sub(" ", line.text)
        if line.kind in (Kind.TITLE, Kind.PROSE):
            spoken += _FLAG_OR_CONSTANT.findall(text)
            spoken += [match[match.lastindex or 0] for match in _IN_SENTENCE.finditer(text)]
        elif line.kind is Kind.CODE:
            written += _FLAG_OR_CONSTANT.findall(text.removeprefix("diff --git "))
            key = _IN_CONFIGURATION.match(text)
            # Outside configuration, `a_b = 1` is a variable, but `a-b = 1` and `a_b: 1` are settings.
            if key and (line.language in _CONFIGURATION_LANGUAGES or re.search(r"\w-\w|_.*:", key[0][-100:])):
                written.append(key[1])
        elif line.kind is Kind.OUTPUT:
            printed += [option for option in _FLAG_OR_CONSTANT.findall(text) if option.startswith("--")]
    return [option for option in spoken + written + printed if len(option) > 2]
