"""A back end runs a language model: a prompt in, a reply out."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from coordinator.settings import Settings

MAX_REPLY_TOKENS = 400  # three full lists of labels take about half of this


class ModelFailed(Exception):
    """One call gave nothing to use. The message has the cause, and the cure if there is one."""


class LanguageModel(Protocol):
    name: str  # its trust is saved under this
    identity: str  # its replies are cached under this
    in_flight: int  # how many calls it takes at once

    def reply(self, prompt: str, schema: dict[str, Any]) -> str: ...


class Backend(NamedTuple):
    name: str
    accepts: Callable[[str], bool]  # what the user gives as the reranker
    open: Callable[
        [Settings], LanguageModel
    ]  # fails at once if the model cannot be had, and may load it later
