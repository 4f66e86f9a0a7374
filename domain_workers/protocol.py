"""What the coordinator asks of a worker, and what it gets back. Every message can be packed.

A reply follows from the request and the shards that the worker holds, and never from an earlier query.
"""

from typing import Any, Generic, NamedTuple, TypeVar, get_args

from msgspec import Struct

from domain_workers.arrays import Floats, Ints
from domain_workers.history.commits import CommitRecords
from domain_workers.index.analysis import Structure
from domain_workers.linear import Model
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
    root: str | None  # None on another machine, which is sent the files that it must read


class Shard(Struct, frozen=True, array_like=True):
    """A domain, or one part of a large one."""

    name: str
    domain: str
    key: str  # a digest of everything that its index depends on
    first: int  # the place of its first file among those of all shards
    size: int


class File(Struct, frozen=True, array_like=True, gc=False):
    """A file of a shard, with all that a worker needs to read it."""

    shard: str
    path: str
    blob: str
    role: Role  # as its path suggests
    on_disk: bool = False
    hand_written: bool = False  # it is declared so, whatever its content suggests


class Supplied(Struct, frozen=True):
    """What a worker on another machine said was missing, by path."""

    contents: dict[str, bytes] = {}
    unreadable: dict[str, tuple[str, bool]] = {}  # why, and whether it is for good

    def __or__(self, other: "Supplied") -> "Supplied":
        return Supplied(self.contents | other.contents, self.unreadable | other.unreadable)


class Loaded(Struct):
    missing: list[str] = []  # paths whose content the worker needs; the shard is not loaded until it has it
    totals: Totals = Totals()
    skipped: dict[str, str] = {}
    read: int = 0  # files that no earlier index of the shard held
    cache_trouble: str = ""
    provisional: bool = False  # a file could not be read this time, so the shard is to be loaded again


class Recall(Request[list[str]]):
    """Tell which of these shards, by name, the worker's machine has indexed at any revision."""

    source: Source
    shards: list[str]


class Open(Request[dict[str, Loaded]]):
    """Map those of the shards whose index is in the cache, and let go of any others that are not `kept`."""

    source: Source
    shards: list[Shard]
    kept: list[str]


class Load(Request[Loaded]):
    """Have this shard's word index ready, in place of any earlier shard of its name."""

    source: Source
    shard: Shard
    files: list[File]  # sorted by path
    keep: bool  # store the index in the cache
    supplied: Supplied = Supplied()


class ReadCommits(Request[CommitRecords]):
    """Read and cache a part of the history. Only a worker that sees the repository is asked."""

    source: Source
    commits: list[str]
    with_patches: bool


class CountKeys(Request[Ints]):
    """Reply [hit, 4]: a shard's place, a key's, and how many of its files hold it, in all and as source.

    The phrases are numbered after the keys.
    """

    shards: list[str]
    keys: Ints
    phrases: Ints


class HeldKeys(Struct):
    counts: Ints  # [key, 2]: how many files hold it, and how many of those are source
    hits: Ints  # [hit, 4]: a key's place, a shard's, a file's in the shard, and 1 if that is source


class FindHolders(Request[HeldKeys]):
    """Find the files, tests apart, that hold each key. A key that over `limit` source files hold has none."""

    shards: list[str]
    keys: Ints
    listed: int  # how many of the keys, from the first, get their files; the others are only counted
    limit: int


class FindFiles(Request[list[str]]):
    """Find the files that hold all the keys."""

    shards: list[str]
    keys: Ints


class Candidate(NamedTuple):
    score: float
    path: str


class Found(Struct):
    tops: list[list[Candidate]]  # of each retrieval
    relevance: dict[str, Floats]  # by shard: how well each file matches the issue's words


class Search(Request[Found]):
    """Rank the files of whole shards by the word index."""

    query: Query
    shards: list[str]
    retrievals: list[Retrieval]
    allowed: list[str] | None = None  # the only files to retrieve, tests as evidence apart


class Analysed(Struct, Generic[Reply]):
    missing: list[str]  # paths whose content the worker needs; there is no answer until it has it
    parsed: int = 0  # files that the cache did not hold
    unoutlined: dict[str, str] = {}  # by path: why a file counts as one entity this time
    cache_trouble: str = ""
    answer: Reply | None = None


class AboutFiles(Request[Analysed[Reply]], Generic[Reply], kw_only=True):
    """A request for which the worker first analyses some files, unless it has done so before.

    They are listed shard by shard, each in path order, and are at most `MAX_SHARD_FILES`.
    """

    files: list[File]
    supplied: Supplied = Supplied()
    fatal: list[str] = []  # the paths of those that are not to be parsed, since that kills a worker

    @classmethod
    def reply_type(cls) -> Any:
        return Analysed[super().reply_type()]  # type: ignore[misc]


class Analyse(AboutFiles[None]):
    """Only have the analyses in the cache."""


class GetStructures(AboutFiles[list[Structure]]):
    """Reply with each file's outline."""


class Confirm(AboutFiles[Ints]):
    """Reply [hit, 2]: the places of a key and of a file whose analysis holds it."""

    keys: Ints


class Features(Struct):
    """Every feature of some files and of all their entities, in the order asked."""

    structures: list[Structure]
    roles: Ints  # [file]
    file_names: list[str]
    files: Floats  # [feature, file]
    entity_names: list[str]
    entities: Floats  # [feature, entity]


class Inspect(AboutFiles[Features]):
    query: Query


class Compare(Request[list[tuple[EntityId, float]]]):
    """Compare passages with the issue. They come as text, since a worker on a cluster has no source."""

    encoder: Identity
    issue: Floats
    passages: list[tuple[EntityId, str]]


class SuspectLine(NamedTuple):
    number: int
    text: str
    reasons: list[Reason]  # the most telling first


class Explained(Struct):
    files: dict[str, list[Reason]]
    entities: list[tuple[EntityId, list[Reason]]]
    lines: list[tuple[EntityId, list[SuspectLine]]]


class Explain(AboutFiles[Explained]):
    """Give the reasons for the files and for some of their entities, and rank some entities' lines."""

    query: Query
    ids: list[EntityId]
    lines_of: list[EntityId]
    sources: dict[str, list[str]]  # the lines of their files
    line_model: Model


_Loading = Recall | Open | Load | ReadCommits
_ByWords = CountKeys | FindHolders | FindFiles | Search
_ByOutlines = Analyse | GetStructures | Confirm | Inspect | Explain
AnyRequest = _Loading | _ByWords | _ByOutlines | Compare
