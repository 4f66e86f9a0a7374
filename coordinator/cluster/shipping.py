"""Shipping: what a node is sent in place of the repository, which it cannot see."""

from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress

from msgspec import structs

from coordinator.cluster.executors import WorkerLost
from coordinator.cluster.pool import WorkerPool
from domain_workers.history.commits import CommitRecords, read_commit_records, store_commit_records
from domain_workers.protocol import CheckReplica, FillReplica, Load, ReadCommits, Source
from io_bounded.cache.replica import object_files, parcels
from io_bounded.snapshot.inventory import Unreadable
from io_bounded.snapshot.repository import Repository, Snapshot

# Copying so much costs this machine about as much as reading one file or commit for a node.
_BYTES_PER_READ = 64 << 10


def replicate(pool: WorkerPool, source: Source, reads: int) -> None:
    """Bring every node's replica up to date, if that is cheaper than `reads` files and commits are."""
    repository = pool.plan.snapshot.repository
    if not (reads and repository.git_dir):
        return
    files = object_files(repository.common_dir / "objects")
    request = CheckReplica(source, {name: file.size for name, file in files.items()})
    states = pool.ask_living(dict.fromkeys(pool.executor.workers, request))
    lacking = {name for state in states.values() for name in state.lacking}
    if sum(files[name].size for name in lacking) > reads * _BYTES_PER_READ:
        return
    receivers = {state.place: worker for worker, state in states.items() if state.lacking}.values()
    earlier: Mapping[int, Future[None]] = {}
    for parcel in parcels({name: file for name, file in files.items() if name in lacking}):
        fill = FillReplica(source, parcel)
        earlier, due = {worker: pool.executor.submit(worker, fill) for worker in receivers}, earlier
        _wait(due)  # the next parcel is read while this one travels
    _wait(earlier)


def _wait(futures: Mapping[int, Future[None]]) -> None:
    for future in futures.values():
        with suppress(WorkerLost):  # its first task will show that again
            future.result()


def with_contents(task: Load, paths: list[str], snapshot: Snapshot) -> Load:
    contents, unreadable = dict(task.contents), dict(task.unreadable)
    for path in paths:
        try:
            contents[path] = snapshot.read(path)
        except Unreadable as error:
            unreadable[path] = error.reason, error.permanent
    return structs.replace(task, contents=contents, unreadable=unreadable)


def kept_here(job: ReadCommits, reply: CommitRecords, repository: Repository) -> CommitRecords:
    """A commit for which the node lacked an object, or git, is read again on this machine."""
    whole = reply.current("")
    store_commit_records(repository.cache, whole)
    known = whole.commits.keys() & whole.patches.keys() if job.with_patches else whole.commits.keys()
    if not (others := [commit for commit in job.commits if commit not in known]):
        return whole
    read = read_commit_records(repository, repository.cache, others, job.with_patches)
    return CommitRecords(whole.commits | read.commits, whole.patches | read.patches, read.error)
