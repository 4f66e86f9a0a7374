"""Parameters and arguments, read between their brackets in any language."""

import re
from typing import NamedTuple

from coordinator.findings.lexing import listed
from coordinator.findings.source import SourceFile

_OPENING = re.compile(
    r"\s*+(?:(?:::)?<[^(){};]{0,200}>|\[[^()]{0,200}\]|[:=]\s*+(?:async\s*+)?(?:function\s*+)?)?\s*+\("
)
_CALL_OPENING = re.compile(r"[ \t]*+(?:(?:::)?<[^(){};|&]{0,200}>)?\(")
_OWN_OBJECT = r"(?:&\s*(?:'\w+\s+)?)?(?:mut\s+)?(?:self|cls|this)\b(?!\s+\w)"
_VARIADIC = r"\.\.\.|^(?:params|vararg)\s"
_OPTIONAL = r"(?<![=!<>])=(?![=>])|^\w+\?"
_KEYWORD = r"(\w+)\s*=(?!=)"


class Call(NamedTuple):
    counts: set[int]  # of its positional arguments; a comma between angle brackets can be read in two ways
    keywords: set[str]


class Signature(NamedTuple):
    names: list[str]  # of the positional parameters
    required: int  # how many of those, from the first, have no default
    is_variadic: bool
    keywords: dict[str, bool]  # those that only Python has, each with whether it is required
    takes_any_keyword: bool

    def misfit(self, call: Call) -> str:
        """Return why a call does not fit, or nothing if it may."""
        reasons = [self._misfit(count, call.keywords) for count in sorted(call.counts)]
        return reasons[0] if all(reasons) else ""

    def _misfit(self, count: int, keywords: set[str]) -> str:
        unknown = sorted(keywords.difference(self.names, self.keywords))
        if unknown and not self.takes_any_keyword:
            return f"has no parameter {unknown[0]}"
        if count > len(self.names) and not self.is_variadic:
            return f"takes at most {_arguments(len(self.names))}, and this call gives {count}"
        if not keywords.issuperset(self.names[count : self.required]):
            given = count + len(keywords.intersection(self.names))
            return f"needs {_arguments(self.required)}, and this call gives {given}"
        missing = [
            name for name, is_required in self.keywords.items() if is_required and name not in keywords
        ]
        return f"needs the argument {missing[0]}" if missing else ""


def _arguments(count: int) -> str:
    return f"{count} argument" if count == 1 else f"{count} arguments"


def signature_at(file: SourceFile, offset: int, is_method: bool = False) -> Signature | None:
    """Return the signature that follows a function's name, which ends at `offset`."""
    opening = _OPENING.match(file.code, offset)
    if not opening or not (found := listed(file.code, opening.end() - 1, nests_angles=True)):
        return None
    has_stars = file.family in ("python", "ruby")
    names: list[str] = []
    keywords: dict[str, bool] = {}
    required, is_variadic, takes_any_keyword, is_keyword_only = 0, False, False, False
    for place, item in enumerate(found.items):
        name, is_optional = (
            re.split(r"\W", item)[0],
            bool(re.search(_OPTIONAL, re.sub(r"[<({].*[>)}]", "", item, flags=re.S))),
        )
        if item in ("/", "void") or (place == 0 and is_method and re.match(_OWN_OBJECT, item)):
            continue
        if has_stars and item.startswith("**"):
            takes_any_keyword = True
        elif has_stars and item.startswith("*"):
            is_variadic, is_keyword_only = item != "*", True
        elif not has_stars and re.search(_VARIADIC, item):
            is_variadic = True
        elif is_keyword_only:
            keywords[name] = not is_optional
        else:
            names.append(name)
            required = required if is_optional else len(names)
    return Signature(names, required, is_variadic, keywords, takes_any_keyword)


def call_at(file: SourceFile, offset: int) -> Call | None:
    """Return the call that follows a name which ends at `offset`, unless its arguments cannot be counted."""
    if not (opening := _CALL_OPENING.match(file.code, offset)):
        return None
    plain, nested = (listed(file.code, opening.end() - 1, nests) for nests in (False, True))
    if not plain or not nested:
        return None
    spread = "*" if file.family in ("python", "ruby") else "..."
    if any(item.startswith(spread) or item.endswith("...") for item in plain.items):
        return None
    if file.family == "go" and len(plain.items) == 1 and plain.items[0].endswith(")"):
        return None  # it may return several values
    # The parameters of a closure have commas but no brackets.
    if any(re.match(r"(?:move\s*)?\|[^|]*$|lambda\b[^:]*$", item) for item in plain.items):
        return None
    named = (re.match(_KEYWORD, item) for item in plain.items if file.family == "python")
    keywords = {found[1] for found in named if found}
    counts = {len(plain.items) - len(keywords), len(nested.items) - len(keywords)}
    if file.language.name in ("kotlin", "swift", "scala") and file.code[plain.end :].lstrip(" ").startswith(
        "{"
    ):
        counts.add(len(plain.items) + 1)
    return Call(counts, keywords)
