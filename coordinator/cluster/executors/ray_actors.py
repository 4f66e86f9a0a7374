"""Workers as Ray actors, on this machine or on a cluster."""

import zlib
from concurrent.futures import Future
from functools import partial

from coordinator.cluster.executors import Reply
from coordinator.cluster.executors.ray_pool import ActorPool
from domain_workers.actor import AS_IT_IS, serve_worker
from domain_workers.protocol import AboutFiles, Load, Request
from io_bounded.packing import pack, unpack


class RayExecutor:
    def __init__(self, workers: int | None, address: str | None) -> None:
        self.shares_filesystem = address is None
        self._sent = self._received = 0  # apart, since another thread receives
        self._pool = ActorPool(partial(serve_worker, on_cluster=address is not None), workers, address)

    @property
    def workers(self) -> list[int]:
        return self._pool.workers

    @property
    def bytes_moved(self) -> int:
        return self._sent + self._received

    def submit(self, worker: int, request: Request[Reply]) -> Future[Reply]:
        is_near = self.shares_filesystem

        def decode(packed: bytes) -> Reply:
            self._received += len(packed)
            reply: Reply = unpack(packed if is_near else zlib.decompress(packed), request.reply_type())
            return reply

        return self._pool.call(worker, self._encoded(request), decode)

    def _encoded(self, request: Request[Reply]) -> bytes:
        message = pack(request)
        if not self.shares_filesystem:
            # Compressing whole files would make this machine the limit of a cold index.
            has_files = isinstance(request, Load | AboutFiles) and request.supplied.contents
            message = AS_IT_IS + message if has_files else zlib.compress(message, 1)
        self._sent += len(message)
        return message

    def replace(self, worker: int) -> None:
        self._pool.replace(worker)

    def close(self) -> None:
        self._pool.close()
