"""A kind of finding is one way in which a change can break or forget something."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from coordinator.findings.diff import Diff
from coordinator.result import Level


class Flaw(NamedTuple):
    """A finding, as its kind reports it."""

    path: str
    line: int
    level: Level
    message: str


class Kind(NamedTuple):
    name: str
    summary: str  # one sentence, for the rules of a SARIF log
    find: Callable[[Diff], Iterable[Flaw]]
    is_default: bool = True  # otherwise it runs only if wherefix.toml switches it on
