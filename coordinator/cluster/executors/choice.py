"""Which executor to start. Ray takes seconds to start, so `auto` uses it only where it wins them back."""

from concurrent.futures import Future

from coordinator.cluster.executors import Executor, Reply, has_ray
from coordinator.cluster.executors.cores import usable_cores
from coordinator.settings import Settings
from domain_workers.protocol import Request
from domain_workers.worker import Worker

# Start-up takes about 3 s, and a file about 2 ms; the margin covers the slower queries that follow.
RAY_PAYS_ABOVE_FILES = 3_000  # files to analyse that other workers would take off this process
RAY_PAYS_ABOVE_JOBS = 8  # the same, for the questions of a batch


def worker_count(settings: Settings) -> int:
    return settings.workers or usable_cores()


def wants_ray(settings: Settings, files_to_analyse: float) -> bool:
    return _wants_ray(settings, files_to_analyse / RAY_PAYS_ABOVE_FILES)


def wants_ray_for_batch(settings: Settings, jobs: int) -> bool:
    return _wants_ray(settings, jobs / RAY_PAYS_ABOVE_JOBS)


def _wants_ray(settings: Settings, work: float) -> bool:
    """`work` is measured in start-ups of Ray."""
    if settings.executor != "auto":
        return settings.executor == "ray"
    if settings.ray_address is not None:
        return True
    return work > 1 and work * (1 - 1 / worker_count(settings)) > 1 and has_ray()


def start_executor(settings: Settings, on_ray: bool) -> Executor:
    if not on_ray:
        return LocalExecutor(worker_count(settings))
    from coordinator.cluster.executors.ray_actors import RayExecutor

    address = settings.ray_address
    return RayExecutor(settings.workers if address is not None else worker_count(settings), address)


class LocalExecutor:
    """One worker, in the calling process."""

    shares_filesystem = True
    bytes_moved = 0

    def __init__(self, threads: int = 1) -> None:
        self.workers = [0]
        self._threads = threads
        self._worker = Worker(threads)

    def submit(self, worker: int, request: Request[Reply]) -> Future[Reply]:
        answered: Future[Reply] = Future()
        answered.set_result(self._worker.handle(request))
        return answered

    def replace(self, worker: int) -> None:
        self._worker = Worker(self._threads)

    def close(self) -> None:
        self.replace(0)
