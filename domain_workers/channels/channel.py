"""A channel is one kind of evidence. It turns clues into named features of files, entities and lines."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from domain_workers.arrays import Floats, Ints, Mask
from domain_workers.history.index import HistoryIndex
from domain_workers.index.scope import Scope
from domain_workers.languages.paths import PathTable
from domain_workers.query import Query, QueryKeys, Reference, Retrieval
from domain_workers.reasons import Reason
from domain_workers.text.clues import Clues
from partitions.roles import Role

# A feature enters as a share of the query's best, as it is, or only through others made of it.
Transform = Literal["share", "raw", "none"]
# Further inputs from a feature: its rank; and, for entities, their share of the best in the file, their
# class's score, and the square root, by which any trace of a sparse feature counts.
Form = Literal["rank", "file", "owner", "root"]
Status = tuple[Literal["active", "idle", "thin"], str]  # with a note for the user


class Scores(NamedTuple):
    """What a channel saw in a scope. Features are raw, never negative, and named `channel.feature`."""

    files: dict[str, Floats]
    entities: dict[str, Floats]
    reasons: Callable[[slice], list[Reason]] = lambda _: []  # for a range of one file's entities


class Lines(NamedTuple):
    """The lines that one entity owns, stripped, and without the blank ones."""

    path: str
    numbers: Ints
    texts: list[str]
    calls: Ints  # [call, 2]: the row of its line, and the `Field.CALLS` key of its callee
    is_statement: Mask  # it decides or computes; outside code, every line counts as one
    is_remark: Mask  # a docstring or a comment, in a file of code


class LineScores(NamedTuple):
    features: dict[str, Floats]
    # For the features that count as reasons: how telling one is beside the other channels', and a row's.
    reasons: Mapping[str, tuple[int, Callable[[int], Reason | None]]]


class Feature(NamedTuple):
    """How a feature enters the ranker. A channel declares only those that depart from its own `transform`."""

    name: str
    transform: Transform | None = None
    forms: tuple[Form, ...] = ()
    # The weights that the fit pulls it towards, in log-odds, as a feature of files, of entities and of lines.
    file_prior: float = 0.0
    entity_prior: float = 0.0
    line_prior: float = 0.0
    # A pointer may lead on from the files that have another feature. Its file then takes over their log-odds:
    # by how much it trails the best of them is an input of the second pass, with a prior weight of its own.
    leads_from: str = ""
    lead_prior: float = 0.0
    names_place: bool = False  # a file that has it is one that the issue names, or holds what it names
    points_at_place: bool = False  # a file that has it proves that the issue is about this repository


class Symptom(NamedTuple):
    """The entities that lead by this feature show the fault, and the graph is walked from them."""

    feature: str
    limit: int
    strength: float  # how plainly the best of them shows it, up to 1
    roles: tuple[Role, ...] = (Role.SOURCE,)


class Activity(NamedTuple):
    """What a query had to go on."""

    clues: Clues
    query: Query
    reached: int  # entities, over the graph
    history: HistoryIndex | str  # or why there is none
    is_shallow: bool
    encoder: str | None
    embedded: int  # entities
    partial_patches: int = 0  # of the commits whose patches were read, those that lack some objects


class Channel(NamedTuple):
    name: str
    status: Callable[[Activity], Status]
    wording: Mapping[str, Callable[..., str]]  # by kind of reason, from its values
    predicate: str  # in a story, true of every candidate for which the channel gives a reason
    specificity: float  # among channels that like a candidate equally, the more specific is told first
    support: tuple[str, ...]  # the features that say how it would rank the candidates on its own
    transform: Transform = "share"
    forms: tuple[Form, ...] = ("root",)  # of all its features
    features: tuple[Feature, ...] = ()
    # It makes features of files, or of entities, from the raw ones of the whole pool.
    derive: Callable[[Mapping[str, Floats]], dict[str, Floats]] | None = None
    keys: Mapping[str, Callable[[Clues], QueryKeys]] = {}
    references: Callable[[Clues, PathTable], list[Reference]] | None = None
    retrievals: tuple[Retrieval, ...] = ()
    symptoms: tuple[Symptom, ...] = ()
    score: Callable[[Scope, Query], Scores] | None = None  # in the workers; None if it needs every domain
    score_lines: Callable[[Lines, Query], LineScores] | None = None


def active_if(count: int, counted: str, why_idle: str) -> Status:
    return ("active", f"{count} {counted}") if count else ("idle", why_idle)
