"""Workers that die when a test says so."""

from concurrent.futures import Future

from coordinator.cluster.executors import WorkerLost
from coordinator.cluster.pool import WorkerPool
from coordinator.session import Coordinator
from coordinator.settings import Settings
from domain_workers.worker import Worker


class Mortals:
    """An executor of real workers in this process. `doom` names those that die as a request is made."""

    def __init__(self, doom, *, replaceable=True, shares_filesystem=True):
        self.workers, self.shares_filesystem = [0, 1, 2], shares_filesystem
        self.requests = []
        self._doom, self._replaceable = doom, replaceable
        self._alive = {worker: Worker() for worker in self.workers}

    def submit(self, worker, request):
        for doomed in self._doom(len(self.requests), worker, request):
            self._alive.pop(doomed, None)
        self.requests.append((worker, request))
        future = Future()
        if worker in self._alive:
            future.set_result(self._alive[worker].handle(request))
        else:
            future.set_exception(WorkerLost(worker))
        return future

    def replace(self, worker):
        if self._replaceable:
            self._alive[worker] = Worker()
        else:
            self.workers.remove(worker)

    def close(self):
        pass


def coordinator_of(executor, **settings):
    coordinator = Coordinator(Settings(**settings))
    coordinator.indexer._pool = WorkerPool(executor)
    return coordinator
