"""The names that a reproduction script uses, seen through its imports and variables.

Scripts in issues are fragments in any language, often without indentation, so they are scanned, not parsed.
"""

import re
from collections.abc import Iterator

from coordinator.issue.names import CHAIN, IDENTIFIER, MOST_PARTS, Parts, Sighting, is_compound, parts_of
from coordinator.issue.paths import is_file_name, without_paths
from coordinator.issue.patterns import lazy
from domain_workers.languages import keywords

_IMPORT = lazy(
    r"(?:^|(?<=;))[ \t]*+(?:from (?P<module>[\w.]{1,300}+)"
    r" import (?P<members>\([^()]{0,1000}+\)|[\w ,*]{1,1000}+)"
    r"|import (?P<bindings>[\w\s,{}*]{1,400}?) from ['\"](?P<file>[^'\"\n]{1,300}+)['\"]"
    r"|(?:import(?: static)?|use) (?P<modules>[\w.:, ]{1,1000}+))",
    re.MULTILINE | re.ASCII,
)
_BINDING = lazy(rf"({CHAIN})(?: as ({IDENTIFIER}))?", re.ASCII)
_CLASS = lazy(
    rf"\b(?:class|struct|interface) ({IDENTIFIER})(?:(?:\(| extends )({CHAIN}))?",
    re.ASCII,
)
_FUNCTION = lazy(
    rf"\b(?:def|function|func|fn) (?:\([^()\n]{{0,80}}+\) )?({IDENTIFIER}) ?\(([^()]{{0,400}}+)", re.ASCII
)
# `name=value,` at the end of a line is a keyword argument, which the repository defines.
_VARIABLE = lazy(
    rf"(?:^|;|\b(?:const|let|var|mut|for)(?= ))[ \t]*+(?:[A-Z][\w<>]{{0,80}}+ )?"
    rf"(?P<names>{IDENTIFIER}(?:, ?{IDENTIFIER}){{0,9}}+),?"
    r"(?: :?=(?!=) ?|=(?!=)(?![^\n]{0,200},$)| (?:in|of) )"
    rf"(?:new |&)?(?:(?P<value>{CHAIN})[({{])?",
    re.MULTILINE | re.ASCII,
)
_CONTEXT_VARIABLE = lazy(rf"\bwith ({CHAIN})\([^\n]{{0,200}}?\) as ({IDENTIFIER})", re.ASCII)
_TOKEN = lazy(
    r"""(?P<text>"[^"\n]{0,400}+"|'[^'\n]{0,400}+'|(?<!\S)(?:#|//)[^\n]*+)"""
    rf"|(?P<dot>\.)?(?P<chain>{CHAIN})(?P<call>\()?|[()]",
    re.ASCII,
)
_NAME = lazy(CHAIN, re.ASCII)
_BUILTIN_TEXT = """
console dict enumerate float getattr hasattr int isinstance len list object open print range repr require
set str tuple type zip
"""
_BUILTINS = frozenset(_BUILTIN_TEXT.split())


class Script:
    """All the code of one issue, since later snippets use the names of earlier ones."""

    def __init__(self, code: str) -> None:
        self._imported: list[Parts] = []
        self._aliases: dict[str, Parts] = {}
        self._body = _IMPORT.sub(self._read_import, code) if code else ""
        self._own: set[str] = set()
        self._types: dict[str, Parts] = {}  # where the attributes of the script's own names come from
        if self._body:  # an issue without code need not compile the patterns
            self._read_definitions()

    def _read_import(self, match: re.Match[str]) -> str:
        source = match["module"] or (match["file"] or "").removesuffix(".js")
        module = tuple(re.findall(r"\w+", source))[-MOST_PARTS:]
        for name, alias in _BINDING.findall(match["members"] or match["bindings"] or match["modules"] or ""):
            if name in keywords():
                continue
            parts = module if module[-1:] == (name,) and match["file"] else module + parts_of(name)
            self._imported.append(parts)
            if alias or module or parts[-1][0].isupper():
                self._aliases[alias or parts[-1]] = parts
        return ""

    def _read_definitions(self) -> None:
        classes = _CLASS.findall(self._body)
        for name, base in classes:
            self._own.add(name)
            if base and (inherited := self._class_of(parts_of(base))):
                self._types[name] = inherited
        for name, parameters in _FUNCTION.findall(self._body):
            # A method shown without its class is quoted from the repository, as is a private function.
            if not (name.startswith("_") or parameters.startswith(("self", "cls"))) or classes:
                self._own.add(name)
            self._own.update(re.findall(r"(?:^|,)[\s*]*+(\w++)", parameters))
        assignments = [(match["names"], match["value"]) for match in _VARIABLE.finditer(self._body)]
        assignments += [(name, value) for value, name in _CONTEXT_VARIABLE.findall(self._body)]
        for names, value in assignments:
            # Constants are settings that the repository reads.
            self._own.update(name for name in names.replace(",", " ").split() if not name.isupper())
            if value and (made := self._class_of(parts_of(value))):
                self._types[names] = made

    def _class_of(self, callee: Parts) -> Parts:
        """The class that a call makes, going by its capital letter."""
        if callee[-1] == "new":
            callee = callee[:-1]
        if len(callee) == 1 and callee[0] in self._own:
            return self._types.get(callee[0], ())
        name = (self._aliases.get(callee[0], callee) if len(callee) == 1 else callee)[-1:]
        return name if name and name[0][0].isupper() else ()

    def resolved(self, parts: Parts) -> Parts:
        """The name as the repository would know it; empty for the script's own."""
        head, rest = parts[0], parts[1:]
        if head in self._types and rest:
            return self._types[head] + rest
        if head in self._aliases:
            return self._aliases[head] + rest
        return rest if head in self._own or head in keywords() else parts

    def sightings(self) -> Iterator[Sighting]:
        for parts in self._imported:
            yield Sighting(parts, in_code=True)
        open_calls: list[Parts] = []
        receiver: Parts = ()  # the class made by the call that has just closed
        for token in _TOKEN.finditer(self._body):
            if token["text"]:
                yield from _names_in_text(token["text"])
            elif token["chain"]:
                written, called = parts_of(token["chain"]), bool(token["call"])
                parts = receiver + written if token["dot"] else self.resolved(written)
                is_telling = called or token["dot"] or len(written) > 1 or _stands_out(parts)
                is_builtin = not token["dot"] and written[0] in _BUILTINS
                if parts and is_telling and not is_builtin and (called or not is_file_name(token["chain"])):
                    yield Sighting(parts, called, in_code=True)
                if called:
                    open_calls.append(self._class_of(written))
            elif token[0] == "(":
                open_calls.append(())
            receiver = open_calls.pop() if token[0] == ")" and open_calls else ()


def _stands_out(parts: Parts) -> bool:
    return len(parts) > 1 or any(is_compound(part) or part.istitle() for part in parts)


def _names_in_text(text: str) -> Iterator[Sighting]:
    """Strings and comments name things too, among ordinary words."""
    for chain in _NAME.findall(without_paths(text)):
        parts = parts_of(chain)
        if len(parts) > 2 or any(map(is_compound, parts)):
            yield Sighting(parts, in_code=True)
