"""The actor: a process that answers bytes with bytes, for Ray to keep alive.

This module is sent to a cluster's nodes as code, and imports only the standard library at its top, so that
a node with no wherefix, or with another version, can still say so.
"""

import gc
import hashlib
import importlib.util
import os
import pickle
import traceback
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

Service = Callable[[bytes], bytes]
Status = Literal["done", "refused", "failed", "lost"]
Answer = tuple[Status, Any]  # a reply; one line for the user; a bug's traceback; or nothing

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
AS_IT_IS = b"\0"  # opens a request that is not compressed, as no zlib stream does
_WORKER_PACKAGES = ("domain_workers", "partitions", "io_bounded")


class Actor:
    def fingerprint(self) -> Answer:
        return "done", fingerprint()

    def start(self, make_service: bytes, environment: dict[str, str]) -> Answer:
        """`make_service` is a pickled callable."""
        os.environ.update(ONE_THREAD | environment)
        gc.set_threshold(100_000)  # parsing makes many objects and hardly any cycles

        def make() -> None:
            self._service: Service = pickle.loads(make_service)()

        return _answer(make)

    def call(self, message: bytes) -> Answer:
        return _answer(lambda: self._service(message))


def fingerprint() -> str | None:
    """A digest of the code that workers run here, since two builds can bear one version number."""
    digest = hashlib.sha256()
    for package in _WORKER_PACKAGES:
        spec = importlib.util.find_spec(package)
        if spec is None or spec.origin is None:
            return None
        for path in sorted(Path(spec.origin).parent.rglob("*")):
            if path.suffix in (".py", ".scm"):
                digest.update(path.read_bytes())
    return digest.hexdigest()


def serve_worker(on_cluster: bool) -> Service:
    from domain_workers.protocol import AnyRequest
    from domain_workers.worker import Worker
    from io_bounded.cache.space import size_limit, trim
    from io_bounded.cache.store import cache_root
    from io_bounded.packing import pack, unpack

    if on_cluster:  # the coordinator trims its own machine's cache only
        trim(cache_root(), size_limit())
    worker = Worker()
    any_request: Any = AnyRequest

    def serve(message: bytes) -> bytes:
        return pack(worker.handle(unpack(message, any_request)))

    def serve_from_afar(message: bytes) -> bytes:
        request = message[len(AS_IT_IS) :] if message.startswith(AS_IT_IS) else zlib.decompress(message)
        return zlib.compress(serve(request), 1)  # most features of most entities are 0

    return serve_from_afar if on_cluster else serve


def _answer(work: Callable[[], object]) -> Answer:
    from io_bounded.errors import WherefixError

    try:
        return "done", work()
    except WherefixError as error:
        return "refused", str(error)
    except Exception:
        return "failed", traceback.format_exc()
