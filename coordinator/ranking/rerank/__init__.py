"""The registry of reranker back ends. The last one that accepts what the user gave runs it."""

from coordinator.ranking.rerank import llama, server
from coordinator.ranking.rerank.call import Reranker
from coordinator.settings import Settings
from domain_workers.registry import Registry

BACKENDS = Registry(llama.BACKEND, server.BACKEND)


def open_reranker(settings: Settings) -> Reranker | None:
    if not (given := settings.reranker):
        return None
    return Reranker([backend for backend in BACKENDS if backend.accepts(given)][-1].open(settings))
