"""What a pool asks of its driver. Each order travels with a ticket, which its answer bears too."""

from typing import NamedTuple

from coordinator.cluster.executors.address import Cluster


class Open(NamedTuple):
    """Start Ray. The reply lists the numbers of the workers to hire."""

    cluster: Cluster | None
    workers: int | None  # None on a cluster: one for each of its CPUs
    make_service: bytes  # the arguments of `Actor.start`
    environment: dict[str, str]


class Hire(NamedTuple):
    """Give each worker a new actor. The reply lists those that got one."""

    workers: list[int]


class Call(NamedTuple):
    worker: int
    message: bytes


Order = Open | Hire | Call
