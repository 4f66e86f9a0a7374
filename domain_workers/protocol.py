"""What the coordinator asks of a worker, and what it gets back. Every message can be packed.

A reply follows from the request and the shards that the worker holds, and never from an earlier query.
"""

from typing import Any, Generic, NamedTuple, TypeVar, get_args

from msgspec import Struct

from domain_workers.arrays import Floats, Ints
from domain_workers.history.commits import CommitRecords
from domain_workers.index.shard import ShardIndex
from domain_workers.query import Query, Retrieval, Totals
from domain_workers.reasons import Reason
from domain_workers.text.encoder import Identity
from partitions.roles import Role

Reply = TypeVar("Reply")


class EntityId(NamedTuple):
    """One entity of the snapshot."""

    path: str
    number: int  # counted within the file; 0 is the module


class Request(Struct, Generic[Reply], tag=True):
    @classmethod
    def reply_type(cls) -> Any:
        return get_args(vars(cls)["__orig_bases__"][0])[0]


class Source(Struct, frozen=True):
    """Where a worker finds the repository and its cache."""

    folder: str  # the repository's folder in the cache
    cache_root: str | None  # None on another machine, which has a cache of its own
    root: str | None  # None on another machine, which is sent the files that it must analyse
    in_process: bool = False  # then the worker lends the coordinator its indexes


class Shard(Struct, frozen=True, array_like=True):
    """A domain, or one part of a large one."""

    name: str
    domain: str
    key: str  # a digest of everything that its index depends on
    first: int  # the place of its first file among those of all shards
    size: int


class ShardFiles(Struct, frozen=True):
    """The first three lists are parallel, and sorted by path."""

    paths: list[str]
    blobs: list[str]
    roles: list[Role]
    on_disk: list[str]
    hand_written: list[str] = []  # the paths that are declared so, whatever their content suggests


Files = dict[str, list[str]]  # paths, by the name of their shard


class Loaded(Struct):
    missing: list[str] = []  # paths whose content the worker needs; the shard is not loaded until it has it
    totals: Totals = Totals()
    skipped: dict[str, str] = {}
    analysed: int = 0  # blobs that the cache did not hold
    cache_trouble: str = ""
    provisional: bool = False  # a file could not be read this time, so the shard is to be loaded again
    index: ShardIndex | None = None  # only within one process


class Recall(Request[list[str]]):
    """Which of these shards, by name, the worker's machine has indexed at any revision."""

    source: Source
    shards: list[str]


class Open(Request[dict[str, Loaded]]):
    """Map those of the shards whose index is in the cache, and let go of all that are not `kept`."""

    source: Source
    shards: list[Shard]
    kept: list[str]


class Load(Request[Loaded]):
    """Have this shard's index ready, in place of any earlier shard of its name."""

    source: Source
    shard: Shard
    files: ShardFiles
    keep: bool  # store the index, and not only the analyses
    contents: dict[str, bytes] = {}
    unreadable: dict[str, tuple[str, bool]] = {}  # for each of the others: why, and whether it is for good


class ReadCommits(Request[CommitRecords]):
    """Read and cache a part of the history. Only a worker that sees the repository is asked."""

    source: Source
    commits: list[str]
    with_patches: bool


class CopyGraphs(Request[list[ShardIndex]]):
    """`ShardIndex.graph` of each shard."""

    shards: list[str]


class CountKeys(Request[Ints]):
    """[hit, 4]: a shard's place, a key's, and how many of its files hold it, in all and as source.

    The phrases are numbered after the keys.
    """

    shards: list[str]
    keys: Ints
    phrases: Ints


class FindFiles(Request[list[str]]):
    """The files that hold all the keys."""

    shards: list[str]
    keys: Ints


class Candidate(NamedTuple):
    score: float
    id: EntityId  # the module, in a ranking of files


class Found(Struct):
    tops: list[list[Candidate]]  # of each retrieval
    relevance: dict[str, Floats]  # by shard: how well each entity or its best member matches


class Search(Request[Found]):
    query: Query
    shards: list[str]
    retrievals: list[Retrieval]
    allowed: list[str] | None = None  # the only files to retrieve, tests as evidence apart


class Features(Struct):
    """Every feature of some files and of all their entities, in the order asked."""

    file_names: list[str]
    files: Floats  # [feature, file]
    entity_names: list[str]
    entities: Floats  # [feature, entity]


class Inspect(Request[Features]):
    query: Query
    files: Files


class Compare(Request[list[tuple[EntityId, float]]]):
    """Compare passages with the issue. They come as text, since a worker on a cluster has no source."""

    encoder: Identity
    issue: Floats
    passages: list[tuple[EntityId, str]]


class Reasons(Struct):
    files: dict[str, list[Reason]]
    entities: list[tuple[EntityId, list[Reason]]]


class Explain(Request[Reasons]):
    query: Query
    files: Files  # with those of the entities
    ids: list[EntityId]


_Loading = Recall | Open | Load | ReadCommits | CopyGraphs
AnyRequest = _Loading | CountKeys | FindFiles | Search | Inspect | Compare | Explain
