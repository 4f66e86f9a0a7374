"""A backlog's rows and summary. Encoded as JSON, these structs are the output of `--format json`."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct, structs

from coordinator.issue import parse_issue
from coordinator.result import SCHEMA, Place, Result
from domain_workers.index.reports import MARKER
from wherefix.backlog.duplicates import Profile, likely_pairs, profile_of
from wherefix.backlog.fixes import Fix
from wherefix.backlog.reading import Issue

_HOT = 10  # domains, and files, in the summary
_LIKELY = 0.5  # the confidence below which a place is more often wrong than right
_MAX_DUPLICATES = 5  # in a row; the pairs have them all


class Row(Struct, frozen=True):
    issue: str
    title: str = ""
    url: str = ""
    domain: str = ""
    place: Place | None = None  # none if nothing matched
    confidence: float | None = None
    owners: list[str] = []
    duplicates: list[str] = []  # the likeliest first
    error: str = ""
    owners_guessed: bool = False  # from the history, since CODEOWNERS names nobody
    weak: bool = False  # nothing matched well, so only JSON gives the place
    guess: bool = False  # the place is more likely wrong than right
    fixed_by: Fix | None = None  # a commit says that it fixes the issue, so only JSON gives the place

    @property
    def status(self) -> str:
        """Return "fixed", "unplaced", "guess" or "likely". Only the likely rows are counted."""
        if self.fixed_by:
            return "fixed"
        if self.weak or self.place is None:
            return "unplaced"
        return "guess" if self.guess else "likely"

    def shown_owners(self) -> list[str]:
        return [f"{name} (a guess)" for name in self.owners] if self.owners_guessed else self.owners


class Count(Struct, frozen=True):
    name: str
    issues: int


class Backlog(Struct, frozen=True, kw_only=True):
    marker: str = MARKER
    schema: int = SCHEMA
    issues: list[Row]
    pairs: list[tuple[str, str]]  # possible duplicates, by their `issue`, the likeliest first
    domains: list[Count]  # those that are first for the most issues
    files: list[Count]


def row_of(
    issue: Issue, result: Result | None, error: str, templates: frozenset[str] = frozenset()
) -> tuple[Row, Profile | None]:
    """Return an issue's row of the table, and the profile by which its duplicates are found.

    `templates` are the lines of the repository's issue templates, which make no two issues alike.
    """
    if result is None:
        return Row(issue.key, issue.title, issue.address, error=error), None
    row = Row(issue.key, issue.title or result.title, issue.address)
    if verdict := result.verdict:
        summary = result.files[0].summary  # it names a function only if that is itself likely
        owners = [owner for owner in result.owners if verdict.place.path in owner.paths]
        row = structs.replace(
            row,
            domain=result.files[0].domain,
            place=summary.place if summary else verdict.place,
            confidence=verdict.confidence,
            owners=[owner.name for owner in owners],
            owners_guessed=any(owner.source == "history" for owner in owners),
            weak=verdict.weak,
            guess=verdict.weak or round(verdict.confidence, 2) < _LIKELY,  # as it is shown
        )
    return row, profile_of(parse_issue(issue.text, templates), result.files)


def backlog_of(answers: Sequence[tuple[Row, Profile | None]]) -> Backlog:
    keys = [row.issue for row, profile in answers if profile]
    positions = likely_pairs([profile for _, profile in answers if profile])
    pairs = [(keys[one], keys[other]) for one, other in positions]
    partners: dict[str, list[str]] = {row.issue: [] for row, _ in answers}
    for one, other in pairs:
        partners[one].append(other)
        partners[other].append(one)
    rows = [structs.replace(row, duplicates=partners[row.issue][:_MAX_DUPLICATES]) for row, _ in answers]
    counted = [(row.domain, row.place.path) for row in rows if row.place and row.status == "likely"]
    return Backlog(
        issues=rows,
        pairs=pairs,
        domains=_hottest(domain for domain, _ in counted),
        files=_hottest(path for _, path in counted),
    )


def _hottest(names: Iterable[str]) -> list[Count]:
    counts = sorted(Counter(names).items(), key=lambda item: (-item[1], item[0]))
    return [Count(*count) for count in counts[:_HOT]]
