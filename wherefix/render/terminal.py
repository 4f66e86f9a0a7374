"""The terminal form: where to open the editor, why, and which other files may change."""

from collections.abc import Iterator

from coordinator.result import Change, Finding, Passage, PastCommit, Place, Result
from domain_workers.index.reports import END_MARKER, MARKER
from wherefix.render import wording
from wherefix.render.screen import (
    ALWAYS,
    BOLD,
    DIM,
    DOUBT,
    GOOD,
    PATH,
    SUSPECT,
    Item,
    Line,
    Section,
    Span,
    joined,
    laid_out,
    width_of,
    wrapped,
)
from wherefix.render.text import cells, clip, shortened

SCREEN_LINES = 28  # with the prompt and the command, a window of 30
PIPED_WIDTH = 100  # a pipe has no width of its own
_NARROWEST = 40  # columns; the terminal itself wraps below that
_MAX_TEXT = 1000  # a warning or a title may quote input of any length
_WARNINGS, _TESTS = 3, 2  # of each on the screen, at most
_RERANKER = "A model that reads the code may settle the doubt: see --reranker."


def screen(result: Result, width: int = PIPED_WIDTH, verbose: bool = False) -> list[Line]:
    """Ranks say what goes first when there is no room. Whole numbers are tiers, and fractions order one."""
    width = max(width, _NARROWEST)
    title = shortened(f"{MARKER} {result.title}", _MAX_TEXT if verbose else 2 * width - 20)
    followers = len(wording.followers(result))
    count = (
        f" ({followers} files)" if followers > 1 and not result.completion else ""
    )  # not all of them may fit
    sections = [
        Section("", [Item(wrapped(title, width, style=BOLD), ALWAYS)]),
        Section("", [Item([_finding(finding) for finding in result.findings], ALWAYS)]),
        Section("", list(_verdict(result, width))),
        Section(wording.change_set_heading(result) + count, list(_change_set(result, width))),
        Section(_others_heading(result), list(_others(result, width, verbose))),
        Section("", list(_companions(result, width, verbose))),
        *(_commits(result, width) if verbose else [Section("", list(_triage(result, width)))]),
        *(_unused(result, width) if verbose else []),
        Section("", list(_notes(result, width, verbose))),
    ]
    return laid_out(sections, width, None if verbose else SCREEN_LINES + len(result.findings))


def _finding(finding: Finding) -> Line:
    """Return a linter's line. It is not wrapped, since editors and scripts read it."""
    place = Span(wording.where(wording.at_line(finding)), PATH, finding.path)
    return [place, Span(": "), Span(wording.finding_text(finding), BOLD if finding.level == "error" else "")]


def _verdict(result: Result, width: int) -> Iterator[Item]:
    mood = GOOD if wording.is_reassuring(result) else DOUBT
    if (verdict := wording.shown_verdict(result)) is None:
        yield Item(wrapped(wording.without_place(result), width, style=mood), ALWAYS)
        return
    summary = wording.summary_at(result, verdict.place)
    yield Item(_place(verdict.place, width, "Open ", wording.target(summary)), ALWAYS)
    yield Item(wrapped(f"{wording.how_sure(result)}.", width, style=mood), ALWAYS)
    yield Item(wrapped(verdict.note, width, style=DOUBT), ALWAYS)
    for number, reason in enumerate(summary.reasons):
        yield Item(wrapped(f"- {reason}", width, 2), 1 + 1.25 * number)
    for passage in summary.passages:
        is_named = 0 <= verdict.place.line - passage.line < len(passage.lines)
        yield Item(_passage(passage, verdict.place.line, width), 1.5 if is_named else 5)
    yield Item(wrapped(verdict.advice, width), ALWAYS)


def _place(place: Place, width: int, lead: str = "  ", name: str = "") -> list[Line]:
    start = [Span(lead, BOLD * bool(lead.strip())), Span(wording.where(place), PATH, place.path)]
    return joined(start, Span(name or wording.what(place), BOLD), width, len(lead) + 2)


def _passage(passage: Passage, named: int, width: int) -> list[Line]:
    """Return a passage of code as numbered lines.

    The line that the answer names has a mark, which survives a pipe, and a colour.
    """
    lines = [
        [
            Span(f"  {line:>5} {'>' if line == named else '|'} ", DIM),
            Span(text, SUSPECT if line == named else ""),
        ]
        for line, text in enumerate(passage.lines, passage.line)
    ]
    return lines[:-1] + joined(lines[-1], Span(passage.reason and f"<- {passage.reason}", DIM), width, 10)


def _with_reason(lines: list[Line], reason: str, width: int, rank: float, later: float) -> Iterator[Item]:
    """A reason that needs a line of its own has the `later` rank."""
    *_, last = together = joined(lines[-1], Span(reason, DIM), width, 6)
    if len(together) == 1:
        yield Item([*lines[:-1], last], rank)
    else:
        yield (row := Item(lines, rank))
        yield Item(together[1:], later, row)


def _change_set(result: Result, width: int) -> Iterator[Item]:
    for number, change in enumerate(wording.followers(result)):
        lines = _place(wording.place_in(result, change), width)
        reason = wording.reason_beside(result, change)
        if result.completion:  # there are few guesses, and each needs its probability
            yield from _with_reason(lines, reason, width, ALWAYS, ALWAYS)
        else:
            yield from _with_reason(lines, reason, width, 2 + number / 100 if number else ALWAYS, 3 + number)


def _others_heading(result: Result) -> str:
    if wording.shown_verdict(result):
        return wording.GUESSES_HEADING
    return "Less likely" if result.completion else "Weak matches"


def _others(result: Result, width: int, verbose: bool) -> Iterator[Item]:
    others = wording.guesses(result, is_all=verbose)
    if result.completion and verbose:
        shown = {change.path for change in (*wording.followers(result), *result.tests_to_update)}
        shown.update(finding.path for finding in result.findings)
        others = [wording.as_guess(file) for file in result.files if file.path not in shown]
    rivals = {place.path for place in result.verdict.rivals} if result.verdict else set()
    for number, change in enumerate(others):
        lines, reason = _place(wording.place_in(result, change), width), wording.reason_beside(result, change)
        rank, later = (ALWAYS, 3.2) if change.path in rivals else (2.5 + number / 10, 5.5)
        yield from _with_reason(lines, reason, width, rank, later + number)


def _companions(result: Result, width: int, verbose: bool) -> Iterator[Item]:
    def row(label: str, change: Change, first: str, rank: float) -> Iterator[Item]:
        start = [Span(label, BOLD), Span(first, PATH, change.path)]
        names = Span(
            ", ".join(test.name.rpartition(".")[2] for test in change.tests[: None if verbose else 1])
        )
        reason = wording.reason_beside(result, change) if verbose or not change.tests else ""
        return _with_reason(joined(start, names, width, 6), reason, width, rank, 12)

    for number, change in enumerate(result.tests_to_update[: None if verbose else _TESTS]):
        yield from row("Test: ", change, wording.where(wording.place_in(result, change)), 4.5 + 3 * number)
    if result.changelog:
        yield from row("Changelog: ", result.changelog, result.changelog.path, 7)


def _triage(result: Result, width: int) -> Iterator[Item]:
    """At most four lines, each of which fits the width."""
    suspects, similar = result.suspect_commits, wording.similar_fixes(result, 1)
    if result.regression:
        yield Item([[Span(shortened(f"{wording.suspects_heading(result)}:", width), BOLD)]], ALWAYS)
        yield from (Item([_commit("  ", commit, width)], ALWAYS) for commit in suspects[:1])
        if not suspects:
            yield Item([[Span("  none touches the suspect code")]], ALWAYS)
    elif suspects:
        yield Item([_commit("Related commit: ", suspects[0], width)], 4.2)
    if similar:
        yield Item([_commit("Similar fix: ", similar[0], width)], 4.3)
    elif result.regression:
        yield from (Item([_commit("  ", commit, width)], 4.3) for commit in suspects[1:2])
    if result.owners:
        yield Item([_owners(result, width)], 3.9)


def _commit(label: str, commit: PastCommit, width: int) -> Line:
    start = [Span(label, BOLD), Span(f"{wording.short_id(commit)} ", PATH)]
    line = [*start, Span(shortened(wording.commit_line(commit), width - width_of(start)))]
    with_reason = joined(line, Span(f"<- {commit.reason}", DIM), width, 0)
    return with_reason[0]


def _owners(result: Result, width: int) -> Line:
    line: Line = []
    for label, names in wording.owner_groups(result):
        start, shown = Span(f"{'  ' * bool(line)}{label}: ", BOLD), list[str]()
        for name in names:
            fits = width_of([*line, start]) + cells(", ".join([*shown, name])) <= width - len(" +99")
            shown += [name] * (fits or not (shown or line))
        if shown:
            line += [start, Span(", ".join(shown) + f" +{len(names) - len(shown)}" * (shown != names))]
    return line


def _commits(result: Result, width: int) -> Iterator[Section]:
    lists = (
        (wording.suspects_heading(result), result.suspect_commits),
        ("Similar fixes", result.similar_fixes),
    )
    for heading, commits in lists:
        lines = []
        for commit in commits:
            lines += wrapped(f"{wording.short_id(commit)} {wording.commit_line(commit)}", width, 2)
            lines += wrapped(commit.reason, width, 6, DIM)
        yield Section(heading, [Item(lines, ALWAYS)])
    for source, label in wording.OWNER_LABELS.items():
        owners = (f"{one.name}: {', '.join(one.paths)}" for one in result.owners if one.source == source)
        yield Section(label, [Item(wrapped(text, width, 2), ALWAYS) for text in owners])


def _unused(result: Result, width: int) -> Iterator[Section]:
    idle = (f"{name}: {note}" for name, note in wording.idle_channels(result))
    yield Section("Idle channels", [Item(wrapped(text, width, 2), ALWAYS) for text in idle])
    skipped = (f"{count:,} {reason}" for reason, count in wording.skipped_counts(result))
    yield Section("Skipped files", [Item(wrapped(text, width, 2), ALWAYS) for text in skipped])


def _notes(result: Result, width: int, verbose: bool) -> Iterator[Item]:
    warnings = result.warnings[: None if verbose else _WARNINGS]
    for text in warnings:
        yield Item(wrapped(f"Warning: {clip(text, _MAX_TEXT)}", width, style=DOUBT), ALWAYS)
    yield Item(wrapped(result.history_note and f"Note: {result.history_note}", width, style=DIM), ALWAYS)
    footer = [END_MARKER]
    if more := len(result.warnings) - len(warnings):
        footer.insert(0, f"{more} more warning{'s' * (more > 1)} with --verbose.")
    elif not verbose:
        footer.insert(0, "More with --verbose.")
    elif (verdict := wording.shown_verdict(result)) and not (verdict.sure or result.gate.reranked):
        footer.insert(0, _RERANKER)
    yield Item(wrapped(" ".join(footer), width, style=DIM), ALWAYS)
