"""The reranker: a model that is asked once about a shortlist, and whose replies are cached."""

from functools import cached_property
from pathlib import Path

from msgspec import structs

from coordinator.ranking.rerank.backend import LanguageModel, ModelFailed
from coordinator.ranking.rerank.prompt import Prompted, Shortlist
from coordinator.ranking.rerank.trust import saved_trust
from coordinator.settings import Reading
from io_bounded.cache.store import Cache, cache_root, digest, folder_name

FAILED = "the reranker failed, so this is the order without it"


def usable(reading: Reading | str) -> Reading | str:
    if isinstance(reading, Reading) and not reading.files:
        return f"{FAILED}: it answered by position, in the order of the prompt; use a larger model"
    return reading


class Reranker:
    def __init__(self, model: LanguageModel) -> None:
        self.model, self.trust = model, saved_trust(model.name)

    @cached_property
    def _cache(self) -> Cache:
        return Cache(cache_root() / folder_name(Path("replies")))

    def ask(self, question: Prompted) -> Reading | str:
        """Return the model's reading, or a warning if the call failed. Threads may share this."""
        key = f"reply.{digest(self.model.identity, question.prompt)}"
        try:
            if (reply := self._cache.load_records([key], bytes).get(key)) is None:
                reply = self.model.reply(question.prompt, question.schema).encode(errors="replace")
                question.read(reply.decode())  # one that is of no use is asked for again next time
                self._cache.store_records({key: reply})
            return structs.replace(question.read(reply.decode()), trust=self.trust)
        except Exception as error:  # whatever a model does, the answer without it is still good
            cause = " ".join(str(error).split())
            return (
                f"{FAILED}: {cause if isinstance(error, ModelFailed) else f'{type(error).__name__} {cause}'}"
            )

    def consult(self, question: Prompted) -> Reading | str:
        """As `ask`, but a model that is known not to help is spared the call."""
        self.trust = saved_trust(self.model.name)  # `eval` may have measured it since the last query
        if self.trust.weight > 0:
            return usable(self.ask(question))
        return f"the reranker was not asked: `eval` found that {self.model.name} does not help; use another"


class RerankCall:
    """It outlives the attempts of a query, so that one which starts again does not ask again."""

    def __init__(self, reranker: Reranker) -> None:
        self._reranker = reranker
        self._outcome: Reading | str | None = None

    def __call__(self, shortlist: Shortlist) -> Reading | str:
        if self._outcome is None:
            self._outcome = self._reranker.consult(shortlist)
        return self._outcome
