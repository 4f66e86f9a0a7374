"""A session is one repository with a warm coordinator, which threads take in turn."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self, TypeVar

from msgspec import structs

from coordinator.cluster.indexer import Index
from coordinator.explain.answer import Answer
from coordinator.session import Coordinator
from coordinator.settings import Progress, Question, Settings
from io_bounded.errors import WherefixError
from io_bounded.reads import lines_of
from io_bounded.snapshot.branches import default_branch
from io_bounded.snapshot.inventory import Unreadable
from io_bounded.snapshot.repository import Repository, Snapshot
from partitions.config import matcher
from wherefix.questions import include_warnings

T = TypeVar("T")


class Session:
    def __init__(self, repo: Path, settings: Settings, progress: Progress | None = None) -> None:
        self.root = Repository(repo).root  # so a wrong path fails here, and not at the first query
        self._coordinator: Coordinator | None = Coordinator(settings, progress)
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Waits for a running query."""
        with self._lock:
            coordinator, self._coordinator = self._coordinator, None
            if coordinator is not None:
                coordinator.close()

    def locate(self, question: Question) -> Answer:
        with self._turn() as coordinator:
            answer = coordinator.locate(self.root, question)
        if not answer.result.files:
            answer.result.warnings.extend(include_warnings(question.include, answer.snapshot.blobs))
        if question.patches == ():  # a failed command before a pipe leaves an empty diff too
            answer.result.warnings.append("the diff changes no content: check the command that wrote it")
        return answer

    def check(self, question: Question) -> Answer:
        """Answer a question about a change, which by default is all that the default branch lacks."""
        if question.patches is None and question.diff_base is None:
            question = structs.replace(question, diff_base=default_branch(Repository(self.root)))
        return self.locate(question)

    def with_snapshot(self, rev: str | None, work: Callable[[Snapshot], T]) -> T:
        with self._turn() as coordinator:
            return work(coordinator.indexer.snapshot(self.root, rev))

    def lines_of(self, rev: str | None, path: str) -> list[str]:
        """Return a file's lines, unless the configuration excludes it."""
        with self._turn() as coordinator:
            snapshot = coordinator.indexer.snapshot(self.root, rev)
            config, _ = coordinator.indexer.config.current(snapshot)
            if matcher(config.exclude)(path):
                raise Unreadable(path, config.exclusion)
            return lines_of(snapshot, path)

    def prepare(self, rev: str | None) -> Index:
        with self._turn() as coordinator:
            return coordinator.indexer.prepare(coordinator.indexer.snapshot(self.root, rev))

    def with_index(self, rev: str | None, work: Callable[[Index], T]) -> T:
        with self._turn() as coordinator:
            indexer = coordinator.indexer
            return indexer.run(indexer.snapshot(self.root, rev), work)

    @contextmanager
    def _turn(self) -> Iterator[Coordinator]:
        with self._lock:
            if self._coordinator is None:
                raise WherefixError("this Locator is closed: ask inside its `with` block, or make a new one")
            yield self._coordinator
