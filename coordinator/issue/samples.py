"""The classes that a reporter's sample defines. A file of the same name is a coincidence."""

import re
from typing import TypeVar

from coordinator.issue.lines import HEAD, Kind, Line
from coordinator.issue.patterns import lazy
from domain_workers.text.clues import Frame, PathMention
from domain_workers.text.tokens import loosely, parts_of

_DEFINITION = lazy(
    r"(?:>>> |\.\.\. )?\s*+(?:[a-z]++(?:\(crate\))? ){0,4}?"
    r"(?:class|struct|interface|enum|trait|record|object|defmodule|function|type(?= \w++ struct)) "
    r"([A-Z]\w*+)\s*+(?:[({:<;]|extends |implements |struct |do$|$)",
    re.ASCII,
)
_PROGRAM = r"(?:>>> )?\s*+(?:import|from|use|using|require|#include) |.*\bmain ?\("
_IMPORT = lazy(r"\s*+(?:import|from|use|using) ")
_BARE_NAME = lazy(r"(?<![\w.:/])[A-Z]\w*+|(?<=[^:]:)[A-Z]\w*+", re.ASCII)
_QUALIFIED_NAME = lazy(r"(?:(?<=[a-z]\.)|(?<=[a-z]::))[A-Z]\w*+", re.ASCII)

_Place = TypeVar("_Place", Frame, PathMention)


def sample_classes(lines: list[Line], title: str, paths: list[PathMention]) -> frozenset[str]:
    """Code may also be quoted from the repository: in a diff, beside its path, or as the title's subject."""
    code = [line.text[:HEAD] for line in lines if line.kind is Kind.CODE]
    defined = {found[1] for text in code if (found := _DEFINITION.match(text))}
    if not defined or any(text.startswith("@@ -") for text in code):
        return frozenset()
    for text in code:  # `class Model(models.Model)` still uses the library's
        defined.difference_update((_BARE_NAME if _IMPORT.match(text) else _QUALIFIED_NAME).findall(text))
    placed = {loosely(_stem_of(named.path)) for named in paths if "/" in named.path}
    if not any(re.match(_PROGRAM, text) for text in code):
        defined.difference_update(re.findall(r"\w+", title))
        placed.update(loosely(_stem_of(named.path)) for named in paths if named.line)
    return frozenset(name for name in defined if loosely(name) not in placed)


def outside_sample(places: list[_Place], classes: frozenset[str]) -> list[_Place]:
    return [place for place in places if "/" in place.path or _stem_of(place.path) not in classes]


def topics_of(classes: frozenset[str]) -> list[str]:
    """The words of a name such as `LenientDateParser` still say what the sample is about."""
    return [" ".join(parts) for parts in map(parts_of, sorted(classes)) if len(parts) > 1]


def without_classes(text: str, classes: frozenset[str]) -> str:
    return _BARE_NAME.sub(lambda name: "" if name[0] in classes else name[0], text) if classes else text


def _stem_of(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]
