"""Where workers run: in this process, or as Ray actors."""

from __future__ import annotations

import os
from concurrent.futures import Future
from importlib.util import find_spec
from typing import TYPE_CHECKING, Protocol, TypeVar

if TYPE_CHECKING:  # Ray's driver process imports this package, and has no use for numpy
    from domain_workers.protocol import Request

Reply = TypeVar("Reply")


def has_ray() -> bool:
    """Return whether Ray workers can run here. pyproject.toml leaves Ray out where it has no wheel."""
    return os.name == "posix" and find_spec("ray") is not None


class WorkerLost(Exception):
    """A worker's process or machine is gone, and with it the indexes that it held."""

    def __init__(self, worker: int) -> None:
        super().__init__(worker)
        self.worker = worker


class Executor(Protocol):
    @property
    def workers(self) -> list[int]:
        """The numbers of the workers that can take requests."""

    @property
    def shares_filesystem(self) -> bool:
        """Whether the workers see this machine's repository and cache."""

    @property
    def bytes_moved(self) -> int:
        """Of all requests and replies so far. None move within one process."""

    def submit(self, worker: int, request: Request[Reply]) -> Future[Reply]:
        """A worker answers in the order asked. The future raises WorkerLost, or what the worker raised."""

    def replace(self, worker: int) -> None:
        """Put an empty worker in the place of a lost one or, failing that, take it out of `workers`."""

    def close(self) -> None: ...
