"""The answer to one query. Encoded as JSON, these structs are the output of `--format json`."""

from typing import Literal

from msgspec import Struct

from domain_workers.index.reports import MARKER

SCHEMA = 1
Level = Literal["error", "warning"]
DomainStatus = Literal["searched", "passed over", "lost"]


class Evidence(Struct, frozen=True):
    channel: str
    detail: str
    weight: float | None = None  # what its channel added to the log-odds, against the mean candidate's


class Place(Struct, frozen=True):
    """Where to open a file."""

    path: str
    line: int
    name: str  # of the entity there; empty outside every definition
    start_line: int  # of that entity or, outside one, of the paragraph
    end_line: int


class Passage(Struct, frozen=True):
    """A whole statement that a clue points at."""

    line: int  # its first
    lines: list[str]  # without the indentation that they share
    reason: str


class Summary(Struct, frozen=True):
    """What a reader is told of a file."""

    place: Place  # with a name only if that entity is itself likely, or is the type to add to
    reasons: list[str]  # at most three sentences, the most telling first
    passages: list[Passage] = []  # at most three, in the order of the file; only the first file has any
    is_addition: bool = False  # the issue asks for a member that the type at the place lacks


class FileCandidate(Struct, frozen=True):
    path: str
    domain: str
    score: float  # from 0 to 1; the scores of all candidate files sum to 1
    evidence: list[Evidence]  # strongest first
    support: dict[str, float] = {}  # per active channel, from 0 to 1, where 1 is the channel's favourite
    story: str = ""  # leading candidates only
    probability: float | None = None  # that the given change has missed it
    place: Place | None = None  # its likeliest
    factors: dict[str, float] = {}  # the parts of its log-odds, against the mean candidate's
    summary: Summary | None = None  # unless a change was given


class Statement(Struct, frozen=True):
    line: int
    text: str
    reason: str


class EntityCandidate(Struct, frozen=True):
    path: str
    name: str  # "Class.method"; "<module>" for the code outside every definition
    kind: str  # class, function, method, section or module
    start_line: int
    end_line: int
    score: float
    lines: list[int]  # suspect lines, most suspect first
    evidence: list[Evidence]
    statements: list[Statement] = []  # the same lines, with their text and reasons
    story: str = ""
    probability: float | None = None
    passages: list[Passage] = []  # for those of the lines that have a reason, most suspect first
    place: Place | None = None


class Change(Struct, frozen=True):
    path: str
    reason: str
    probability: float | None = None
    tests: list[Place] = []  # of a test file: those of its tests that match the issue
    line: int = 1  # at which to open it


class Finding(Struct, frozen=True, order=True):
    """Something that a given change has broken or forgotten. Lines are those of the tree after the change."""

    path: str
    line: int
    kind: str
    level: Level
    message: str
    code: str = ""  # the text of the line


class Completion(Struct, frozen=True):
    """The verdict on a given change. The change set then holds the files to warn of, and may be empty."""

    changed: list[str]
    complete: float  # how often changes like it lacked no file in the fit; nothing is checked or compiled
    nothing_more: bool  # that share is at least a half, and no file is warned of


class Verdict(Struct, frozen=True):
    """What every format says first."""

    place: Place
    confidence: float  # the gate's
    sure: bool
    rivals: list[Place] = []  # if it is not sure
    advice: str = ""  # what would then help most
    note: str = ""  # why the place has no function, where its language is not parsed
    weak: bool = False  # nothing matched well, so the place is one by chance, and only JSON gives it
    entity_confidence: float = 0.0  # that the entity at the place must change, and not only its file


class Regression(Struct, frozen=True):
    """The commits that may have brought the fault in."""

    good: str  # a tag, or `since` as it was given
    bad: str  # a tag; empty for the revision that was searched
    commits: int  # between them, without merges
    source: Literal["since", "report"]


class PastCommit(Struct, frozen=True):
    id: str
    subject: str
    date: str  # of the commit, in UTC: 2026-04-10
    pull_request: int | None
    reason: str
    files: list[str] = []  # the searched files that it changed, by their present names, source first


class Owner(Struct, frozen=True):
    name: str  # as CODEOWNERS has it, or an author's name; never an address
    source: Literal["CODEOWNERS", "history"]
    paths: list[str]  # of the change set


class Gate(Struct, frozen=True):
    decision: Literal["agree", "disagree"]  # `agree` if the first file is sure, and no other is in doubt
    confidence: float  # the estimated probability that the first file must change
    reranked: bool = False
    backing: list[str] = []  # channels that back the leader
    contradicting: list[str] = []  # channels that strongly prefer another file


class ChannelStatus(Struct, frozen=True):
    status: Literal["active", "idle", "thin", "off"]
    note: str = ""


class Skipped(Struct, frozen=True, gc=False):  # thousands of them would set the collector off
    path: str
    reason: str


class DomainSummary(Struct, frozen=True):
    name: str
    files: int
    suspicion: float  # the sum of its files' scores
    status: DomainStatus


class CausalNode(Struct, frozen=True):
    id: str
    role: Literal["sub_issue", "symptom", "step", "cause"]
    label: str  # a sub-issue's text, or an entity's name
    path: str = ""
    line: int = 0
    end_line: int = 0


class CausalEdge(Struct, frozen=True):
    """Runs from the symptom's side to the cause's."""

    source: str
    target: str
    kind: str  # a channel, from a sub-issue; else HasMember, ImportedBy, UsedBy, ExtendedBy, ImplementedBy
    detail: str  # the link in words, which also gives its direction: "calls", "is called by"


class CausalGraph(Struct, frozen=True):
    nodes: list[CausalNode] = []
    edges: list[CausalEdge] = []


class Result(Struct, frozen=True, kw_only=True):
    marker: str = MARKER
    schema: int = SCHEMA
    title: str
    files: list[FileCandidate]
    entities: list[EntityCandidate]
    change_set: list[Change]
    may_change: list[Change] = []  # guesses at what else the fix needs, a model's runners-up first
    tests_to_update: list[Change] = []
    changelog: Change | None = None  # the file, or the folder of fragments, that fixes customarily touch
    gate: Gate
    graph: CausalGraph = CausalGraph()
    domains: list[DomainSummary] = []
    channels: dict[str, ChannelStatus]
    skipped: list[Skipped]
    warnings: list[str] = []
    completion: Completion | None = None
    findings: list[Finding] = []  # about a given diff, the errors first
    verdict: Verdict | None = None  # none if nothing matched, or if a change was given
    regression: Regression | None = None
    suspect_commits: list[PastCommit] = []
    similar_fixes: list[PastCommit] = []
    owners: list[Owner] = []
    history_note: str = ""  # what the clone lacks for these four, and how to get it
