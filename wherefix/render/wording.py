"""The phrases that every format shares, so that all say the same. They may hold untrusted text."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from msgspec import structs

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
    Summary,
    Verdict,
)
from wherefix.render.text import clip

GUESSES_HEADING = "Other files (guesses)"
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
_GUESSES = 5  # files after the findings or the change set
_LEAST_GUESS = 0.05  # the probability that is worth a look
_SHORT_ID = 10  # digits, which tell the commits of the largest repositories apart
_MAX_MESSAGE = 1000  # characters; a finding may quote a name of any length
_FAINT = 0.1  # log-odds; a channel that added less did not move the score


def percent(share: float) -> str:
    """Never 0% or 100%: these are estimates."""
    return "<1%" if share < 0.005 else ">99%" if share >= 0.995 else f"{share:.0%}"


def listing(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def shown_verdict(result: Result) -> Verdict | None:
    """Return the verdict with the places that a reader is told. That of a weak match is not worth telling."""
    if (verdict := result.verdict) is None or verdict.weak:
        return None
    place, *rivals = (summary_at(result, place).place for place in (verdict.place, *verdict.rivals))
    return structs.replace(verdict, place=place, rivals=rivals)


def summary_at(result: Result, place: Place) -> Summary:
    """Return the summary of a place's file. One that ranks below the listed files has only its place."""
    summaries = (file.summary for file in result.files if file.path == place.path and file.summary)
    return next(summaries, Summary(place, []))


def at_line(place: Change | Finding) -> Place:
    return Place(place.path, place.line, "", place.line, place.line)


def target(summary: Summary) -> str:
    """Return what follows the first place: a likely function, the type to add to, or a range of lines."""
    return f"add to {summary.place.name}" if summary.is_addition else what(summary.place)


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


def place_in(result: Result, change: Change) -> Place:
    """Return where to open another file. Only a guess about a given change names its function."""
    places = (place_of(file) for file in result.files if file.path == change.path and result.completion)
    tests = (structs.replace(test, name=test.name.rpartition(".")[2]) for test in change.tests)
    return next(chain(tests, places), at_line(change))


def _telling(evidence: Sequence[Evidence]) -> list[Evidence]:
    return [one for one in evidence if one.weight is None or one.weight >= _FAINT]


def reasons(candidate: FileCandidate | EntityCandidate) -> list[str]:
    """Those that raised its score."""
    return [one.detail for one in _telling(candidate.evidence) or candidate.evidence[:1]]


def passages(entity: EntityCandidate | None, limit: int) -> list[Passage]:
    """The most suspect, in the order of the file."""
    return sorted(entity.passages[:limit], key=lambda passage: passage.line) if entity else []


def followers(result: Result) -> list[Change]:
    """Return the change set without an issue's first file or, for a given change, the model's guesses."""
    if result.completion is None:
        return result.change_set[1:]
    likely = {change.path: change for change in result.change_set}
    for file in result.files:
        if (file.probability or 0.0) >= _LEAST_GUESS:
            likely.setdefault(file.path, as_guess(file))
    found = {finding.path for finding in result.findings} | {test.path for test in result.tests_to_update}
    return [guess for path, guess in likely.items() if path not in found][:_GUESSES]


def as_guess(file: FileCandidate) -> Change:
    """Return a candidate for what a given change has missed, with its strongest evidence."""
    return Change(file.path, "".join(reasons(file)[:1]), file.probability)


def change_set_heading(result: Result) -> str:
    if result.completion:
        return "Guesses at what else may change"
    return "Change with it" if is_reassuring(result) else "May change with it"


def change_reason(change: Change) -> str:
    return change.reason if change.probability is None else f"{percent(change.probability)}: {change.reason}"


def reason_beside(result: Result, change: Change) -> str:
    """Return its reason. The change set stands just above, so a file of it is called by its name alone."""
    reason, paths = change_reason(change), [one.path for one in result.change_set if result.verdict]
    names = Counter(path.rpartition("/")[2] for path in {*paths, change.path})
    for path in paths:
        if names[name := path.rpartition("/")[2]] == 1:
            reason = reason.replace(f" {path}", f" {name}")
    return reason


def guesses(result: Result, is_all: bool = False) -> list[Change]:
    """Return the rivals, the files that may change too and, if asked, the rest. None is shown elsewhere."""
    if (verdict := result.verdict) is None or (verdict.weak and not is_all):
        return []

    def own(place: Place) -> Change:
        summary = summary_at(result, place)
        return Change(place.path, "".join(summary.reasons[:1]), line=summary.place.line)

    listed = [*map(own, verdict.rivals), *result.may_change]
    if is_all:
        listed += map(own, map(place_of, result.files))
    told = [*result.change_set, *result.tests_to_update, *filter(None, [result.changelog])]
    shown = set() if verdict.weak else {verdict.place.path, *(change.path for change in told)}
    first = {change.path: change for change in reversed(listed)}
    paths = [path for path in dict.fromkeys(change.path for change in listed) if path not in shown]
    return [first[path] for path in paths[: None if is_all else _GUESSES]]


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
    first = f"{where(verdict.place)} {target(summary_at(result, verdict.place))}".strip()
    doubt = f"Also in doubt: {', '.join(map(where, verdict.rivals))}" if verdict.rivals else ""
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
