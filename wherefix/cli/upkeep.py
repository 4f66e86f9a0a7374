"""The commands around `locate`: `index`, `domains`, `cache` and `mcp`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument

from coordinator.settings import Settings
from wherefix.cli import options
from wherefix.cli.streams import emit, progress_line, report
from wherefix.render.text import inert, json_text

if TYPE_CHECKING:
    from coordinator.cluster.indexer import Index

_COLUMNS = ("files", "source", "test", "docs", "config")


@options.with_settings(fusion="fitted", weights=None, no_routing=False, reranker="")
def index(settings: Settings, repo: options.Repo = Path(), rev: options.Rev = None) -> None:
    """Fill the cache ahead of the first query. Optional: every query indexes what has changed."""
    from wherefix.session import Session

    with progress_line() as progress, Session(repo, settings, progress) as session:
        prepared = session.prepare(rev)
    emit(_summary(prepared))
    for warning in prepared.all_warnings():
        report(f"warning: {warning}")


def domains(
    repo: options.Repo = Path(),
    rev: options.Rev = None,
    config: options.ConfigFile = None,
    format: options.TextOrJson = "text",
) -> None:
    """Show how the repository is divided into domains, with their sizes. Needs no index."""
    from coordinator.cluster.configuration import ConfigSource
    from coordinator.cluster.shards import make_plan
    from io_bounded.snapshot.repository import Repository

    snapshot = Repository(repo).snapshot(rev)
    plan = make_plan(snapshot, given=ConfigSource(config).current(snapshot), keep=False)
    for warning in plan.warnings:
        report(f"warning: {warning}")
    counts: dict[str, Counter[str]] = {
        name: Counter(files=size) for name, size in plan.domain_sizes().items()
    }
    for shard in plan.shards:
        counts[shard.domain].update(file.role.name.lower() for file in plan.files_of(shard))
    sizes = {name: {column: own[column] for column in _COLUMNS} for name, own in counts.items()}
    skipped = dict(sorted((snapshot.skipped | plan.survey.skipped).items()))
    if format == "json":
        document = {
            "domains": [{"name": name, **size} for name, size in sizes.items()],
            "skipped": [{"path": path, "reason": reason} for path, reason in skipped.items()],
        }
        emit(json_text(document))
        return
    rows = [(_COLUMNS, "domain"), *((size.values(), inert(name)) for name, size in sizes.items())]
    table = "".join("".join(f"{cell:>7}" for cell in cells) + f"  {name}\n" for cells, name in rows)
    emit(table + _skipped_lines(skipped))


def cache(
    action: Annotated[
        Literal["info", "path", "clear"],
        Argument(
            metavar="ACTION", help="info: where and how large. path: the folder alone. clear: empty it."
        ),
    ] = "info",
) -> None:
    """Show or clear the cache. WHEREFIX_CACHE moves it, and WHEREFIX_CACHE_MB caps it."""
    from io_bounded.cache.space import clear, size_limit, size_of
    from io_bounded.cache.store import cache_root

    root = cache_root()
    where = inert(str(root))
    if action == "path":
        emit(f"{where}\n")
    elif action == "info":
        emit(f"{where}\n{_megabytes(size_of(root))} of at most {size_limit() >> 20} MB\n")
    else:
        size = size_of(root)
        clear(root)
        emit(f"cleared {_megabytes(size)} from {where}\n")


@options.with_settings()
def mcp(settings: Settings, repo: options.Repo = Path(), rev: options.Rev = None) -> None:
    """Serve one repository to a coding agent, by the Model Context Protocol on stdin and stdout."""
    from wherefix.mcp_server.serving import serve

    serve(repo, rev, settings)


def _summary(index: "Index") -> str:
    history = index.history
    return (
        f"files indexed: {index.pool.totals.files} ({index.pool.outlined} newly analysed)\n"
        f"domains: {len(index.plan.domain_sizes())}\n"
        f"commits: {f'none ({inert(history)})' if isinstance(history, str) else len(history.times)}\n"
    ) + _skipped_lines(index.skipped)


def _skipped_lines(skipped: dict[str, str]) -> str:
    counts = Counter(skipped.values()).most_common()
    return "".join(f"skipped {count}: {inert(reason)}\n" for reason, count in counts)


def _megabytes(size: int) -> str:
    return f"{size / (1 << 20):.1f} MB"
