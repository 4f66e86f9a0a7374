"""Settings last as long as a coordinator; a question is what one query asks."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

from domain_workers.channels import CHANNELS
from domain_workers.protocol import EntityId
from io_bounded.coverage import SpectrumSource
from io_bounded.errors import WherefixError
from io_bounded.git.patches import FilePatch

ExecutorName = Literal["auto", "ray", "local"]
FusionName = Literal["fitted", "rrf"]
Progress = Callable[[str, int, int], None]  # what is being done, how much is done, and of how much

DEFAULT_TOP, MAX_TOP = 10, 100  # a query has little more than a hundred candidates
MIN_TOKENS, DEFAULT_TOKENS, MAX_TOKENS = 500, 6000, 100_000  # the default fits a context of 8,192
DEFAULT_AGREE_AT = 0.68  # chosen on `train2`, in cross-validation


class Trust(Struct, frozen=True):
    """How far a model is believed. The defaults suit a capable one, and `eval` fits them."""

    weight: Annotated[float, Meta(ge=0, le=30)] = 6.0  # log-odds for its first choice
    # From the first file's blended log-odds to those of its being right.
    slope: Annotated[float, Meta(ge=-30, le=30)] = 0.3
    bias: Annotated[float, Meta(ge=-30, le=30)] = 0.0


class Reading(Struct, frozen=True, kw_only=True):
    """What a model chose from a shortlist, the likeliest first."""

    files: tuple[str, ...]  # none, if it only repeated the order of the prompt
    entities: tuple[EntityId, ...] = ()
    change_set: tuple[str, ...] = ()
    trust: Trust = Trust()


class Settings(Struct, frozen=True, kw_only=True):
    executor: ExecutorName = "auto"
    workers: int | None = None
    ray_address: str | None = None
    config: Path | None = None  # in place of the repository's wherefix.toml
    fusion: FusionName = "fitted"
    weights: Path | None = None  # in place of the shipped ones
    without: tuple[str, ...] = ()  # channels
    encoder: str | None = None
    reranker: str | None = None
    reranker_model: str | None = None  # as its server names it
    reranker_tokens: int = DEFAULT_TOKENS  # of the prompt
    agree_at: float = DEFAULT_AGREE_AT  # the change set's expected F1 score, above which the gate may agree
    routing: bool = True
    keep_indexes: bool = True  # off when each revision is visited once; analyses are cached either way

    def __post_init__(self) -> None:
        _require_choice("executor", self.executor, get_args(ExecutorName))
        _require_choice("fusion", self.fusion, get_args(FusionName))
        for channel in self.without:
            _require_choice("channel", channel, CHANNELS.names())
        if self.workers is not None and self.workers < 1:
            raise WherefixError(f"cannot run {self.workers} workers: ask for 1 or more")
        if not MIN_TOKENS <= self.reranker_tokens <= MAX_TOKENS:
            raise WherefixError(
                f"no reranker prompt has {self.reranker_tokens} tokens: give {MIN_TOKENS} to {MAX_TOKENS:,}"
            )
        if not 0 <= self.agree_at <= 1:
            raise WherefixError(f"the gate cannot agree at {self.agree_at}: give a number from 0 to 1")
        if self.ray_address is not None and self.executor == "local":
            raise WherefixError("the local executor cannot use a cluster: drop it, or the Ray address")


class Question(Struct, frozen=True, kw_only=True):
    issue: str
    rev: str | None = None
    top: int = DEFAULT_TOP
    include: tuple[str, ...] = ()  # globs that candidates must match
    exclude: tuple[str, ...] = ()
    rank_tests: bool = False
    tests: SpectrumSource | None = None
    hidden_commits: tuple[str, ...] = ()  # ancestors that an evaluation keeps out of the history
    explain: str | None = None  # a file to describe, wherever it ranks
    changed: tuple[str, ...] = ()  # with these three, the question is what else must change
    patches: tuple[FilePatch, ...] | None = None  # empty for a diff that changes no file's content
    diff_base: str | None = None
    must_apply: bool = True  # or else a diff that does not gets a warning, and guesses without findings
    since: str | None = None  # the last good revision
    shortlist_tokens: int | None = None  # to have the answer bring its shortlist, and no model asked
    reading: Reading | None = None  # of that shortlist, in place of a call

    def __post_init__(self) -> None:
        if not 1 <= self.top <= MAX_TOP:
            raise WherefixError(f"cannot list the top {self.top}: ask for 1 to {MAX_TOP}")
        if self.patches is not None and self.diff_base is not None:
            raise WherefixError("both a diff and a base to make one from were given: drop one")
        if self.since is not None and (self.changed or self.patches or self.diff_base is not None):
            raise WherefixError("a last good revision says nothing of what a change has missed: drop one")

    @property
    def has_issue(self) -> bool:
        return bool(self.issue.strip())

    @property
    def has_globs(self) -> bool:
        return bool(self.include or self.exclude)


def _require_choice(what: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise WherefixError(f"unknown {what} {value!r}: choose from {', '.join(choices)}")
