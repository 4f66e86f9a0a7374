"""One module per evidence channel. A channel turns a query into named features of files and units."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from domain_workers.arrays import Floats
from domain_workers.query import Query
from domain_workers.scope import Scope


class Reading(NamedTuple):
    """What a channel saw in a scope. Features are raw, never negative, and named `channel.feature`."""

    files: dict[str, Floats]
    units: dict[str, Floats]
    reason: Callable[[slice], str]  # in words, for a range of one file's units; "" if it saw nothing there


class Channel(Protocol):
    def __call__(self, scope: Scope, query: Query) -> Reading: ...


def channel_of(feature: str) -> str:
    return feature.partition(".")[0]
