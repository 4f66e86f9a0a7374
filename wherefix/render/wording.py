"""The phrases that every format shares, so that all say the same. They may hold untrusted text."""

from collections import Counter
from collections.abc import Sequence

from coordinator.result import (
    Change,
    EntityCandidate,
    Evidence,
    FileCandidate,
    Finding,
    Passage,
    PastCommit,
    Place,
    Result,
    Verdict,
)
from wherefix.render.text import clip

OWNER_LABELS = {"CODEOWNERS": "Owners", "history": "Main authors (a guess)"}
_FACTORS = {
    "lexical": "words of the issue",
    "symbol": "names in the issue",
    "trace": "the stack trace",
    "graph": "calls, imports and tests",
    "history": "past commits",
    "coverage": "failing tests",
    "semantic": "closeness in meaning",
    "prior": "size and kind of file",
    "ties": "ties to the other leaders",
    "range": "changes since the last good revision",
    "reranker": "the reranker's choice",
}
_GUESSES, _LEAST_GUESS = 5, 0.05  # files below the findings, and the probability that is worth a look
_SHORT_ID = 10  # digits, which tell the commits of the largest repositories apart
_CHOICE = "change"  # in place of a channel: a model chose the file, or a given change is tied to it
_MAX_MESSAGE = 1000  # characters; a finding may quote a name of any length
_FAINT = 0.1  # log-odds; a channel that added less did not move the score


def percent(share: float) -> str:
    """Never 0% or 100%: these are estimates."""
    return "<1%" if share < 0.005 else ">99%" if share >= 0.995 else f"{share:.0%}"


def listing(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def shown_verdict(result: Result) -> Verdict | None:
    """Return the verdict, unless it is of a weak match, whose place is not worth a reader's time."""
    return None if result.verdict is None or result.verdict.weak else result.verdict


def has_answer(result: Result) -> bool:
    """Tell whether there are places to show."""
    return bool(shown_verdict(result) or result.completion)


def how_sure(result: Result) -> str:
    """Return the answer's one figure or, for a given change, what was found. None is called complete."""
    if result.completion is None:
        likely = f"{percent(result.gate.confidence)} likely to be the file to change"
        return likely if is_reassuring(result) else f"Unsure: {likely}"
    if not result.completion.changed:
        return "Nothing to check: no file's content has changed"
    levels = Counter(finding.level for finding in result.findings)
    counts = [f"{count:,} {level}{'s' if count > 1 else ''}" for level, count in sorted(levels.items())]
    return listing(counts) or "Nothing found, but most omissions cannot be found"


def finding_text(finding: Finding) -> str:
    """Return what follows the place in a linter's line."""
    return f"{finding.level}: {clip(finding.message, _MAX_MESSAGE)} [{finding.kind}]"


def finding_line(finding: Finding) -> str:
    return f"{finding.path}:{finding.line}: {finding_text(finding)}"


def finding_place(finding: Finding) -> Place:
    return Place(finding.path, finding.line, "", finding.line, finding.line)


def is_reassuring(result: Result) -> bool:
    return bool(result.verdict and result.verdict.sure)


def without_place(result: Result) -> str:
    """Return the sentence that stands in for the verdict of a result that shows none."""
    if result.completion:
        return f"{how_sure(result)}."
    finding = "Nothing matched well" if result.files else "Nothing matched"
    return f"{finding}. Add an error message, a stack trace or a name from the code."


def where(place: Place) -> str:
    return f"{place.path}:{place.line}"


def what(place: Place) -> str:
    """A name, or else a range of lines."""
    if place.name:
        return place.name
    return f"lines {place.start_line}-{place.end_line}" if place.end_line > place.start_line else ""


def place_of(candidate: FileCandidate | EntityCandidate) -> Place:
    assert candidate.place is not None, "every answer's candidates have one"
    return candidate.place


def place_in(result: Result, path: str) -> Place:
    """A file of the change set may rank below those that are listed."""
    return next((place_of(file) for file in result.files if file.path == path), Place(path, 1, "", 1, 1))


def _telling(evidence: Sequence[Evidence]) -> list[Evidence]:
    return [one for one in evidence if one.weight is None or one.weight >= _FAINT]


def reasons(candidate: FileCandidate | EntityCandidate) -> list[str]:
    """Those that raised its score."""
    return [one.detail for one in _telling(candidate.evidence) or candidate.evidence[:1]]


def reasons_at(result: Result, place: Place) -> list[str]:
    """The entity's, and then its file's from the channels that have not spoken."""
    file = next((file for file in result.files if file.path == place.path), None)
    if (entity := entity_at(result, place)) is None or not entity.evidence:
        return [f"in this file: {reason}" if entity else reason for reason in reasons(file)] if file else []
    own = _telling(entity.evidence) or entity.evidence[:1]
    others = [
        one for one in _telling(file.evidence if file else []) if all(one.channel != o.channel for o in own)
    ]
    chosen = [one.detail for one in others if one.channel == _CHOICE]
    rest = (f"in this file: {one.detail}" for one in others if one.channel != _CHOICE)
    return [*chosen, *(one.detail for one in own), *rest]


def entity_at(result: Result, place: Place) -> EntityCandidate | None:
    return next((entity for entity in result.entities if entity.place == place), None)


def passages(entity: EntityCandidate | None, limit: int) -> list[Passage]:
    """The most suspect, in the order of the file."""
    return sorted(entity.passages[:limit], key=lambda passage: passage.line) if entity else []


def followers(result: Result) -> list[Change]:
    """Return the change set without an issue's first file or, for a given change, the model's guesses."""
    if result.completion is None:
        return result.change_set[1:]
    guesses = {change.path: change for change in result.change_set}
    for file in result.files:
        if (file.probability or 0.0) >= _LEAST_GUESS:
            guesses.setdefault(file.path, Change(file.path, "".join(reasons(file)[:1]), file.probability))
    found = {finding.path for finding in result.findings}
    return [guess for path, guess in guesses.items() if path not in found][:_GUESSES]


def change_set_heading(result: Result) -> str:
    if result.completion:
        return "Guesses at what else may change"
    return "Change with it" if is_reassuring(result) else "May change with it"


def change_reason(change: Change) -> str:
    return change.reason if change.probability is None else f"{percent(change.probability)}: {change.reason}"


def other_places(result: Result) -> list[Place]:
    """Where to go on: the leading entities, then the other files, without the verdict's places."""
    if not has_answer(result):
        return []
    told = [result.verdict.place, *result.verdict.rivals] if result.verdict else []
    places = [*map(place_of, result.entities), *map(place_of, result.files)]
    return [place for place in dict.fromkeys(places) if place not in told]


def chance(result: Result, path: str) -> str:
    """That a change has missed the file. An issue's answer has its one figure, and no other."""
    known = (file.probability for file in result.files if file.path == path)
    return next((percent(share) for share in known if share is not None), "")


def factor_name(factor: str) -> str:
    return _FACTORS.get(factor, factor)


def factors(file: FileCandidate) -> dict[str, float]:
    """Without fitted weights, the channels' own scores are all that there is to compare."""
    return file.factors or file.support


def deciding_factor(ahead: FileCandidate, behind: FileCandidate) -> str:
    leads = {name: own - factors(behind).get(name, 0.0) for name, own in factors(ahead).items()}
    deciding = max(leads, key=leads.__getitem__, default="")
    return factor_name(deciding) if deciding and leads[deciding] > 0 else ""


def suspects_heading(result: Result) -> str:
    if (span := result.regression) is None:
        return "Related commits"
    among = f"{span.commits:,} commit{'s' * (span.commits != 1)}"
    return f"Suspects among {among} " + (
        f"from {span.good} to {span.bad}" if span.bad else f"since {span.good}"
    )


def short_id(commit: PastCommit) -> str:
    return commit.id[:_SHORT_ID]


def commit_line(commit: PastCommit) -> str:
    """With its pull request, unless the subject has that."""
    number = commit.pull_request
    is_new = number and not any(f"{mark}{number}" in commit.subject for mark in "#!")
    return f"{commit.date} {f'#{number} ' if is_new else ''}{commit.subject}"


def similar_fixes(result: Result, suspects: int) -> list[PastCommit]:
    """Without those among so many suspects, which are shown already."""
    shown = {commit.id for commit in result.suspect_commits[:suspects]}
    return [commit for commit in result.similar_fixes if commit.id not in shown]


def owner_groups(result: Result) -> list[tuple[str, list[str]]]:
    """Each source's label, with its names."""
    groups = [
        (label, [o.name for o in result.owners if o.source == source])
        for source, label in OWNER_LABELS.items()
    ]
    return [(label, names) for label, names in groups if names]


def verdict_lines(result: Result) -> list[str]:
    """For the forms that have no layout of their own."""
    if (verdict := shown_verdict(result)) is None:
        return [without_place(result), *map(finding_line, result.findings)]
    first, *rivals = (f"{where(place)} {what(place)}".strip() for place in (verdict.place, *verdict.rivals))
    doubt = f"Also in doubt: {', '.join(rivals)}" * bool(rivals)
    return list(filter(None, [f"Open {first}", how_sure(result), verdict.note, doubt]))


def triage_lines(result: Result, suspects: int = 1) -> list[str]:
    """Likewise."""
    lines = [suspects_heading(result)] * bool(result.regression)
    for label, commits in (
        ("Suspect commit" if result.regression else "Related commit", result.suspect_commits[:suspects]),
        ("Similar fix", similar_fixes(result, suspects)[:suspects]),
    ):
        lines += [f"{label}: {short_id(one)} {commit_line(one)}" for one in commits]
    return lines + [f"{label}: {', '.join(names)}" for label, names in owner_groups(result)]


def idle_channels(result: Result) -> list[tuple[str, str]]:
    """Each channel that did not give its full evidence, with its state and the reason."""
    return [
        (name, f"{channel.status}: {channel.note}" if channel.note else channel.status)
        for name, channel in result.channels.items()
        if channel.status != "active"
        if name == "history" or not result.completion  # the others are idle for want of an issue's clues
    ]


def skipped_counts(result: Result) -> list[tuple[str, int]]:
    """Reasons with their numbers of files, the most common first."""
    counts = Counter(skipped.reason for skipped in result.skipped)
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))


def routine_note(result: Result) -> str:
    """Idle channels and skipped files in a few words. Empty if there are none."""
    idle, count = [name for name, _ in idle_channels(result)], len(result.skipped)
    notes = [f"No evidence from {listing(idle)}."] * bool(idle)
    return " ".join(notes + [f"{count:,} file{'s' * (count > 1)} skipped."] * bool(count))
