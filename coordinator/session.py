"""The coordinator: the models and the warm workers that outlive a query."""

from pathlib import Path

from coordinator import pipeline
from coordinator.cluster.indexer import Indexer
from coordinator.explain.answer import Answer
from coordinator.issue.own_file import without_own_file
from coordinator.ranking.fusion.methods import Fusion
from coordinator.ranking.fusion.model import load_weights
from coordinator.ranking.rerank import open_reranker
from coordinator.ranking.rerank.call import RerankCall
from coordinator.settings import Progress, Question, Settings
from domain_workers.channels import semantic
from domain_workers.text.encoder import identify, open_encoder


class Coordinator:
    """Answers queries one at a time, about any repositories, and keeps its workers until it is closed."""

    def __init__(self, settings: Settings, progress: Progress | None = None) -> None:
        self._reranker = open_reranker(settings)
        self._encoder = None
        if settings.encoder and semantic.CHANNEL.name not in settings.without:
            self._encoder = open_encoder(identify(settings.encoder))
        self._settings = settings
        self._read_weights()
        self.indexer = Indexer(settings, progress)

    def _read_weights(self) -> None:
        weights, self._unused = load_weights(self._settings.weights)
        self._fusion = Fusion(self._settings.fusion, weights)

    def close(self) -> None:
        self.indexer.close()

    def locate(self, repo: Path, question: Question) -> Answer:
        if self._settings.weights and self._settings.weights.is_file():
            self._read_weights()  # the user may have fitted them again since the last query
        present = self.indexer.snapshot(repo, question.rev)
        snapshot, clues, changes = pipeline.read(present, question, self._settings)
        question = without_own_file(question, snapshot)
        call = RerankCall(self._reranker) if self._reranker else None
        models = pipeline.Models(self._fusion, self._encoder, call)
        answer = self.indexer.run(
            snapshot, lambda index: pipeline.answer(index, clues, changes, question, models), present
        )
        if self._unused:
            answer.result.warnings.append(
                f"these parts of the weights count for nothing: {', '.join(map(repr, self._unused))}; "
                "fit them again with `python -m benchmarks.fit`"
            )
        return answer
