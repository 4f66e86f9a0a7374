"""Shipping: what a node is sent in place of the repository, which it cannot see."""

from msgspec import structs

from domain_workers.history.batches import read_batch
from domain_workers.history.commits import CommitRecords, read_commit_records, store_commit_records
from domain_workers.protocol import AnalyseCommits, Load, ReadCommits
from io_bounded.errors import WherefixError
from io_bounded.git.packs import pack_of
from io_bounded.snapshot.inventory import Unreadable
from io_bounded.snapshot.repository import Repository, Snapshot


def with_contents(task: Load, paths: list[str], snapshot: Snapshot) -> Load:
    """Most blobs are deltas against versions that the node lacks, so packing them costs more than this."""
    contents, unreadable = dict(task.contents), dict(task.unreadable)
    for path in paths:
        try:
            contents[path] = snapshot.read(path)
        except Unreadable as error:
            unreadable[path] = error.reason, error.permanent
    return structs.replace(task, contents=contents, unreadable=unreadable)


def with_blobs(job: ReadCommits, repository: Repository) -> AnalyseCommits | None:
    """None if git cannot pack them, as when one is damaged."""
    try:
        batch = read_batch(repository, job.commits, job.with_patches)
        return AnalyseCommits(batch, pack_of(repository, batch.readable()))
    except WherefixError:
        return None


def kept_here(job: ReadCommits, reply: CommitRecords | None, repository: Repository) -> CommitRecords:
    """What a node could not do, as one without git cannot, is done on this machine."""
    if reply is None or reply.error:
        return read_commit_records(repository, repository.cache, job.commits, job.with_patches)
    store_commit_records(repository.cache, reply)
    return reply
