"""A pool: numbered Ray actors that each run one service, reached through a driver process."""

import itertools
import os
import pickle
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

from coordinator.cluster.executors import WorkerLost, has_ray
from coordinator.cluster.executors.address import Cluster, reach
from coordinator.cluster.executors.ray_environment import private_environment
from coordinator.cluster.executors.ray_orders import Call, Hire, Open, Order
from domain_workers.actor import Answer, Service
from io_bounded.errors import WherefixError

T = TypeVar("T")

_STOP_SECONDS = 30  # then the driver counts as hung, and is killed


class WorkerFailed(Exception):
    """A bug in another process. The message is its traceback."""


class ActorPool:
    def __init__(self, make_service: Callable[[], Service], workers: int | None, address: str | None) -> None:
        """Each actor calls `make_service`, which must pickle. Only a cluster may leave `workers` open."""
        if not has_ray():
            raise WherefixError(
                "Ray is not available here: run in process, without --executor ray and --ray-address, "
                "or install wherefix on Linux or on a Mac with Apple silicon"
            )
        cluster = None if address is None else reach(address)
        # On this machine, workers must read the user's git configuration and models as the caller would.
        environment = {} if cluster else {"HOME": str(Path.home())}
        self._open = Open(cluster, workers, pickle.dumps(make_service), environment)
        wanted = self._start_ray()
        try:
            self.workers = self._link.demand(Hire(wanted))
            if not self.workers:
                raise WherefixError("no Ray worker could be started: check that a node with CPUs is running")
        except BaseException:
            self.close()
            raise

    def _start_ray(self) -> list[int]:
        try:
            self._link = _Link(self._open.cluster)
        except OSError as error:
            raise WherefixError(f"cannot start Ray ({error}): use --executor local") from error
        try:
            return self._link.demand(self._open)
        except BaseException:
            self.close()
            raise

    def call(self, worker: int, message: bytes, decode: Callable[[bytes], T]) -> Future[T]:
        """The future raises WorkerLost, WorkerFailed, or the WherefixError that the service raised."""
        return self._link.ask(Call(worker, message), decode, WorkerLost(worker))

    def replace(self, worker: int) -> None:
        if self._link.broken:  # Ray itself died. The other workers are found lost when they are next called.
            self.close()
            self._start_ray()
        if not self._link.demand(Hire([worker])):
            self.workers = [other for other in self.workers if other != worker]

    def close(self) -> None:
        self._link.broken = True
        self._link.close()


class _Link:
    """A driver process. Threads do the reading and writing, so that Ctrl-C never cuts a message in two."""

    def __init__(self, cluster: Cluster | None) -> None:
        home = Path(tempfile.mkdtemp(prefix="wherefix-ray-"))
        near, far = socket.socketpair()
        near.setblocking(True)  # whatever default timeout the caller has set
        far.setblocking(True)
        with far:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "coordinator.cluster.executors.ray_driver", str(far.fileno())],
                cwd=home,  # Ray puts the driver's folder first on every worker's import path
                env=private_environment(home, cluster),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[far.fileno()],
                start_new_session=True,  # out of reach of Ctrl-C, so that it lives to clean up
            )
        self.broken = False
        self._outbox: SimpleQueue[tuple[int, Order] | None] = SimpleQueue()
        self._tickets = itertools.count()
        self._waiting: dict[int, Callable[[Answer], None]] = {}
        self._lock = threading.Lock()
        self.close = weakref.finalize(self, _stop, process, near, home, os.getpid())  # at exit too
        for task in (self._write, self._read):
            threading.Thread(target=task, args=(Connection(os.dup(near.fileno())),), daemon=True).start()

    def demand(self, order: Open | Hire) -> list[int]:
        stopped = WherefixError("Ray stopped unexpectedly: check its machines, or use --executor local")
        return self.ask(order, list[int], stopped).result()

    def ask(self, order: Order, decode: Callable[[Any], T], if_lost: Exception) -> Future[T]:
        future: Future[T] = Future()

        def settle(answer: Answer) -> None:
            status, value = answer
            try:
                if status == "done":
                    future.set_result(decode(value))
                else:
                    errors = {"refused": WherefixError, "failed": WorkerFailed}
                    future.set_exception(errors[status](value) if status in errors else if_lost)
            except Exception as undecodable:
                future.set_exception(undecodable)

        with self._lock:
            if self.broken:
                future.set_exception(if_lost)
            else:
                ticket = next(self._tickets)
                self._waiting[ticket] = settle
                self._outbox.put((ticket, order))
        return future

    def _write(self, driver: Connection) -> None:
        with driver, suppress(OSError):
            while order := self._outbox.get():
                driver.send(order)

    def _read(self, driver: Connection) -> None:
        with driver, suppress(EOFError, OSError):
            while True:
                ticket, answer = driver.recv()
                self._waiting.pop(ticket)(answer)
        with self._lock:
            self.broken = True
        self._outbox.put(None)
        for settle in self._waiting.values():
            settle(("lost", None))


def _stop(process: subprocess.Popen[bytes], near: socket.socket, home: Path, owner: int) -> None:
    if os.getpid() != owner:  # a fork of the caller is exiting
        return
    with near, suppress(OSError):
        near.shutdown(socket.SHUT_RDWR)
    try:
        process.wait(_STOP_SECONDS)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    shutil.rmtree(home, ignore_errors=True)  # a driver that was killed has not done it
