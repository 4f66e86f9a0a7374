"""The Python API: `locate` and `check` for one question, `Locator` for several."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

from coordinator.result import Result
from coordinator.settings import (
    DEFAULT_AGREE_AT,
    DEFAULT_TOKENS,
    DEFAULT_TOP,
    ExecutorName,
    FusionName,
    Settings,
)
from io_bounded.coverage import DEFAULT_TEST_SECONDS
from wherefix.questions import (
    PathLike,
    Strings,
    default_model,
    default_reranker,
    make_check,
    make_question,
    spectrum_source,
    strings,
)
from wherefix.session import Session


class Locator:
    """Answers questions about one repository, and keeps its workers and indexes warm until it is closed.

    Each question sees the repository as it is then. Threads may share a Locator: they take turns.
    The keywords mean what the flags of `wherefix locate` with the same names mean.
    """

    def __init__(
        self,
        repo: PathLike = ".",
        *,
        config: PathLike | None = None,
        executor: ExecutorName = "auto",
        workers: int | None = None,
        ray_address: str | None = None,
        fusion: FusionName = "fitted",
        weights: PathLike | None = None,
        without: Strings = (),
        encoder: str | None = None,
        reranker: str | None = None,
        reranker_model: str | None = None,
        reranker_tokens: int = DEFAULT_TOKENS,
        agree_at: float = DEFAULT_AGREE_AT,
    ) -> None:
        settings = Settings(
            config=None if config is None else Path(config),
            executor=executor,
            workers=workers,
            ray_address=ray_address,
            fusion=fusion,
            weights=None if weights is None else Path(weights),
            without=strings(without),
            encoder=encoder,
            reranker=default_reranker(reranker),
            reranker_model=default_model(reranker, reranker_model),
            reranker_tokens=reranker_tokens,
            agree_at=agree_at,
        )
        self._session = Session(Path(repo), settings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the workers, after any running question. Closing twice does no harm."""
        self._session.close()

    def locate(
        self,
        issue: str = "",
        *,
        rev: str | None = None,
        top: int = DEFAULT_TOP,
        include: Strings = (),
        exclude: Strings = (),
        rank_tests: bool = False,
        coverage: PathLike | Iterable[PathLike] = (),
        failing: Strings = (),
        junit: PathLike | None = None,
        run_tests: str | None = None,
        test_timeout: float = DEFAULT_TEST_SECONDS,
        changed: PathLike | Iterable[PathLike] = (),
        diff: str | None = None,
        diff_base: str | None = None,
        since: str | None = None,
    ) -> Result:
        """Where the issue, given as text, must be fixed. `files` is empty when nothing matched.

        `since` is the last good revision, where the issue does not name it.
        With `changed`, `diff` (its text) or `diff_base`: what else must change. The issue is then optional.
        Raises WherefixError for a failure that the caller can cure.
        """
        tests = spectrum_source(coverage, failing, junit, run_tests, test_timeout)
        question = make_question(
            issue,
            rev=rev,
            top=top,
            include=include,
            exclude=exclude,
            rank_tests=rank_tests,
            tests=tests,
            changed=changed,
            diff=diff,
            diff_base=diff_base,
            since=since,
        )
        return self._session.locate(question).result

    def check(
        self,
        issue: str = "",
        *,
        base: str | None = None,
        diff: str | None = None,
        rev: str | None = None,
        staged: bool = False,
    ) -> Result:
        """Return what a change has broken or forgotten, in `findings`. It may have flaws beyond those.

        The change is `diff` (its text), or else the branch and the uncommitted edits since `base`, which by
        default is the default branch. Raises WherefixError for a failure that the caller can cure.
        """
        return self._session.check(make_check(issue, rev=rev, base=base, diff=diff, staged=staged)).result


def locate(
    issue: str = "",
    repo: PathLike = ".",
    *,
    rev: str | None = None,
    top: int = DEFAULT_TOP,
    include: Strings = (),
    exclude: Strings = (),
    config: PathLike | None = None,
    executor: ExecutorName = "auto",
    workers: int | None = None,
    changed: PathLike | Iterable[PathLike] = (),
    diff: str | None = None,
    diff_base: str | None = None,
    since: str | None = None,
) -> Result:
    """Where the issue, given as text, must be fixed. A `Locator` has more options, and stays warm."""
    with Locator(repo, config=config, executor=executor, workers=workers) as locator:
        return locator.locate(
            issue,
            rev=rev,
            top=top,
            include=include,
            exclude=exclude,
            changed=changed,
            diff=diff,
            diff_base=diff_base,
            since=since,
        )


def check(
    issue: str = "",
    repo: PathLike = ".",
    *,
    base: str | None = None,
    diff: str | None = None,
    rev: str | None = None,
    staged: bool = False,
    config: PathLike | None = None,
    executor: ExecutorName = "auto",
    workers: int | None = None,
) -> Result:
    """Return what a change has broken or forgotten, as `Locator.check` does."""
    with Locator(repo, config=config, executor=executor, workers=workers) as locator:
        return locator.check(issue, base=base, diff=diff, rev=rev, staged=staged)
