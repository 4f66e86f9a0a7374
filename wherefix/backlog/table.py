"""A backlog's rows and summary. Encoded as JSON, these structs are the output of `--format json`."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct, structs

from coordinator.result import SCHEMA, Place, Result
from domain_workers.index.reports import MARKER
from wherefix.backlog.reading import Issue

_HOT = 10  # domains, and files, in the summary
_ENTITIES = 5  # of an answer; the later ones hold too little of its probability to matter
_ALIKE = 0.8  # the cosine from which two answers are the same one
_LEAST_CONFIDENCE = 0.25  # vague issues all get the busiest code, and are no duplicates for that
_MAX_DUPLICATES = 5
_MAX_COMPARED = 300  # issues with one first entity; beyond them, comparing all pairs would take minutes

Pointers = dict[tuple[str, str], float]  # a unit vector over entities


class Row(Struct, frozen=True):
    issue: str
    title: str = ""
    url: str = ""
    domain: str = ""
    place: Place | None = None  # none if nothing matched
    confidence: float | None = None
    owners: list[str] = []
    duplicates: list[str] = []  # the likest first
    error: str = ""
    owners_guessed: bool = False  # from the history, since CODEOWNERS names nobody
    weak: bool = False  # nothing matched well, so only JSON gives the place

    def shown_owners(self) -> list[str]:
        return [f"{name} (a guess)" for name in self.owners] if self.owners_guessed else self.owners


class Count(Struct, frozen=True):
    name: str
    issues: int


class Backlog(Struct, frozen=True, kw_only=True):
    marker: str = MARKER
    schema: int = SCHEMA
    issues: list[Row]
    domains: list[Count]  # those that are first for the most issues
    files: list[Count]


def row_of(issue: Issue, result: Result | None, error: str) -> tuple[Row, Pointers]:
    if result is None or (verdict := result.verdict) is None:
        return Row(issue.key, result.title if result else "", issue.address, error=error), {}
    owners = [owner for owner in result.owners if verdict.place.path in owner.paths]
    row = Row(
        issue.key,
        result.title,
        issue.address,
        result.files[0].domain,
        verdict.place,
        verdict.confidence,
        [owner.name for owner in owners],
        owners_guessed=any(owner.source == "history" for owner in owners),
        weak=verdict.weak,
    )
    if verdict.weak:
        return row, {}
    shares: Pointers = defaultdict(float)
    for entity in result.entities[:_ENTITIES] if verdict.confidence >= _LEAST_CONFIDENCE else ():
        # The code outside every definition is no one place, so its lines must be the same too.
        lines = f"{entity.place.start_line}" if entity.kind == "module" and entity.place else ""
        shares[entity.path, entity.name + lines] += entity.score
    length = math.hypot(*shares.values()) or 1
    return row, {entity: share / length for entity, share in shares.items()}


def backlog_of(answers: Sequence[tuple[Row, Pointers]]) -> Backlog:
    pointing: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number, (_, pointers) in enumerate(answers):
        for entity in list(pointers)[:2]:
            pointing[entity].append(number)
    rows = []
    for number, (row, pointers) in enumerate(answers):
        others = {n for entity in list(pointers)[:2] for n in pointing[entity][:_MAX_COMPARED]} - {number}
        cosines = {n: sum(share * answers[n][1].get(e, 0.0) for e, share in pointers.items()) for n in others}
        alike = sorted((n for n in others if cosines[n] >= _ALIKE), key=lambda n: (-cosines[n], n))
        rows.append(structs.replace(row, duplicates=[answers[n][0].issue for n in alike[:_MAX_DUPLICATES]]))
    placed = [(row.domain, row.place.path) for row in rows if row.place and not row.weak]
    return Backlog(issues=rows, domains=_hottest(d for d, _ in placed), files=_hottest(f for _, f in placed))


def _hottest(names: Iterable[str]) -> list[Count]:
    counts = sorted(Counter(names).items(), key=lambda item: (-item[1], item[0]))
    return [Count(*count) for count in counts[:_HOT]]
