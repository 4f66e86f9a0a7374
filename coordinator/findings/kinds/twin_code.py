"""The lines that a change replaced also stand elsewhere, unchanged."""

import re
from collections.abc import Iterator

from coordinator.findings.diff import Diff
from coordinator.findings.kind import Flaw, Kind
from coordinator.findings.source import is_distinctive
from partitions.roles import Role

_FEWEST_LINES, _SHORTEST = 3, 12  # lines of so many characters; a shorter one is anybody's
_MOST_TWINS = 2  # more make it an idiom
_MOST_RUNS, _MOST_FILES, _MOST_NAMES = 100, 30, 8  # these bound the time


def _find(diff: Diff) -> Iterator[Flaw]:
    edits = [(edit, edit.after) for edit in diff.code_edits if edit.before and edit.after]
    runs = [
        (file, _squeezed(old), lines)
        for edit, file in edits
        if diff.role_of(file.path) is Role.SOURCE
        for old, lines in edit.replacements()
        if lines and _is_substantial(old)
    ]
    for home, old, lines in runs[:_MOST_RUNS]:
        names = sorted(set(filter(is_distinctive, re.findall(r"\w+", " ".join(old)))))[:_MOST_NAMES]
        holders = diff.after.holders(*names) if names else []
        # Lines that the change has put somewhere else were moved, and have no twin.
        others = [path for path in holders if path not in diff.paths and diff.role_of(path) is Role.SOURCE]
        if len(others) > _MOST_FILES or _starts(old, home.lines[lines[0] - 1 : lines[-1]]):
            continue
        twins = [(file.path, line) for file in diff.after.files(others) for line in _starts(old, file.lines)]
        for path, line in twins if len(twins) <= _MOST_TWINS else ():
            message = (
                f"these {len(old)} lines are the same as those that were replaced at {home.path}:{lines[0]}"
            )
            yield Flaw(path, line, "warning", message)


def _squeezed(lines: list[str]) -> list[str]:
    return [line.strip() for line in lines if line.strip()]


def _is_substantial(lines: list[str]) -> bool:
    is_code = re.compile(r"(?!//|#|/?\*|(?:import|from|use|using) ).*[(=]").match
    return sum(len(line) >= _SHORTEST and bool(is_code(line)) for line in _squeezed(lines)) >= _FEWEST_LINES


def _starts(run: list[str], lines: list[str]) -> list[int]:
    """Return the numbers of the lines at which a run stands, whatever its indentation and blank lines."""
    numbers, texts = [number for number, line in enumerate(lines, 1) if line.strip()], _squeezed(lines)
    return [
        numbers[at] for at, text in enumerate(texts) if text == run[0] and texts[at : at + len(run)] == run
    ]


KIND = Kind("twin-code", "The replaced lines also stand elsewhere, unchanged.", _find)
