"""The driver: the one process that talks to Ray. It starts actors and relays a pool's messages to them.

Ray takes over the environment, signals, import path and output of the process that starts it, and allows
one cluster to a process, so it gets a process of its own. When the pool's socket closes, as it does however
the caller ends, the driver ends Ray's processes and removes its folder.
"""

import os
import signal
import sys
import threading
import traceback
from collections import Counter
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NamedTuple

import ray
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from coordinator.cluster.executors.address import is_listening
from coordinator.cluster.executors.ray_node import kill_descendants, leave_cluster, start_node
from coordinator.cluster.executors.ray_orders import Call, Open, Order
from domain_workers import actor
from domain_workers.actor import Answer
from io_bounded.errors import WherefixError

_MAX_DEFAULT_WORKERS = 32  # so as not to take a whole shared cluster unasked
_ACTOR_START_SECONDS = 120  # a cold node may import from a slow disk
_GOODBYE_SECONDS = 5  # a cluster that is down must not hold up the exit


class Hired(NamedTuple):
    handle: Any
    node: dict[str, Any]  # a row of `ray.nodes()`


class Driver:
    # Both are set by the first order, which is always Open.
    _setup: Open
    _actor_class: Any

    def __init__(self, pool: Connection, home: Path) -> None:
        self._pool, self._home = pool, home
        self._orders: SimpleQueue[tuple[int, Order]] = SimpleQueue()
        self._answers: SimpleQueue[tuple[int, Answer]] = SimpleQueue()
        self._hired: dict[int, Hired] = {}
        self._goodbye: threading.Thread | None = None

    def run(self) -> None:
        for task in (self._listen, self._speak):
            threading.Thread(target=task, daemon=True).start()
        while True:
            ticket, order = self._orders.get()
            try:
                if isinstance(order, Call):
                    self._call(ticket, order)
                else:
                    done = self._open(order) if isinstance(order, Open) else self._hire(order.workers)
                    self._answers.put((ticket, ("done", done)))
            except WherefixError as error:
                self._answers.put((ticket, ("refused", str(error))))
            except Exception:
                self._answers.put((ticket, ("failed", traceback.format_exc())))

    def _open(self, order: Open) -> list[int]:
        self._setup = order
        node = start_node(self._home, order.workers or 0, order.cluster)
        signal.signal(signal.SIGTERM, lambda *_: self._end())
        if order.cluster:
            self._goodbye = threading.Thread(target=leave_cluster, args=(node,), daemon=True)
        ray.cloudpickle.register_pickle_by_value(actor)  # type: ignore[no-untyped-call]
        # An actor that reserved a CPU would wait forever where none is free.
        self._actor_class = ray.remote(num_cpus=0)(actor.Actor)
        cpus = int(sum(node["Resources"]["CPU"] for node in _nodes_with_cpus()))
        return list(range(order.workers or min(cpus, _MAX_DEFAULT_WORKERS)))

    def _hire(self, workers: list[int]) -> list[int]:
        """Give each of the workers a new actor. Returns those that have one."""
        self._dismiss(workers)
        # Ray takes a quarter of a minute to notice that a node is dead.
        nodes = [n for n in _nodes_with_cpus() if is_listening(n["NodeManagerAddress"], n["NodeManagerPort"])]
        if not nodes:
            return []
        for worker in workers:
            load = Counter(hired.node["NodeID"] for hired in self._hired.values())
            node = min(nodes, key=lambda node: load[node["NodeID"]] / node["Resources"]["CPU"])
            place = NodeAffinitySchedulingStrategy(node["NodeID"], soft=False)
            self._hired[worker] = Hired(self._actor_class.options(scheduling_strategy=place).remote(), node)
        try:
            checked = self._check_versions(workers) if self._setup.cluster else workers
            return list(self._ask_all(checked, "start", self._setup.make_service, self._setup.environment))
        except Exception:
            self._dismiss(workers)
            raise

    def _dismiss(self, workers: list[int]) -> None:
        for worker in workers:
            if (former := self._hired.pop(worker, None)) is not None:
                ray.kill(former.handle)

    def _check_versions(self, workers: list[int]) -> list[int]:
        own, fingerprints = actor.fingerprint(), self._ask_all(workers, "fingerprint")
        for worker, theirs in fingerprints.items():
            if theirs != own:
                has = "no wherefix" if theirs is None else "another version of wherefix"
                address = self._hired[worker].node["NodeManagerAddress"]
                raise WherefixError(f"the Ray node {address} has {has}: install this machine's version there")
        return list(fingerprints)

    def _ask_all(self, workers: list[int], method: str, *arguments: object) -> dict[int, Any]:
        """The replies of the actors that live to give one in time."""
        asked = {worker: getattr(self._hired[worker].handle, method).remote(*arguments) for worker in workers}
        ray.wait(list(asked.values()), num_returns=len(asked), timeout=_ACTOR_START_SECONDS)
        replies = {}
        for worker, reference in asked.items():
            try:
                status, replies[worker] = ray.get(reference, timeout=0)
            except RayError:
                self._dismiss([worker])
                continue
            if status != "done":
                raise (WherefixError if status == "refused" else RuntimeError)(replies[worker])
        return replies

    def _call(self, ticket: int, order: Call) -> None:
        if order.worker not in self._hired:
            self._answers.put((ticket, ("lost", None)))
            return
        reference = self._hired[order.worker].handle.call.remote(order.message)
        # The callback holds the reference: Ray would free a large reply that nobody refers to.
        reference.future().add_done_callback(partial(self._relay, ticket, reference))

    def _relay(self, ticket: int, _reference: object, answered: Future[Answer]) -> None:
        """An actor catches its own exceptions, so any that Ray raises means that it is gone."""
        self._answers.put((ticket, ("lost", None) if answered.exception() else answered.result()))

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                self._orders.put(self._pool.recv())
        self._end()

    def _speak(self) -> None:
        with suppress(OSError):
            while True:
                self._pool.send(self._answers.get())

    def _end(self) -> None:
        try:
            if self._goodbye is not None:
                self._goodbye.start()
                self._goodbye.join(_GOODBYE_SECONDS)
        finally:
            kill_descendants()
            # Becoming another program ends the main thread, which may still be filling the folder.
            os.execv("/bin/sh", ["sh", "-c", 'command -p rm -rf -- "$1"; kill -9 0', "sh", str(self._home)])


def _nodes_with_cpus() -> list[dict[str, Any]]:
    known = ray.nodes()  # type: ignore[no-untyped-call]
    nodes = [node for node in known if node["Alive"] and node["Resources"].get("CPU")]
    return sorted(nodes, key=lambda node: (node["NodeManagerAddress"], node["NodeID"]))


if __name__ == "__main__":
    descriptor = int(sys.argv[1])
    os.set_inheritable(descriptor, False)
    Driver(Connection(descriptor), Path(os.environ["HOME"])).run()
