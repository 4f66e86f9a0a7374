"""A leak is a mined commit that may be the fix of an evaluation case, or that repeats the case's text.

Not every case names its fix, so the tests here are broad: losing a good commit costs little.
"""

import gzip
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from benchmarks.semantic.pairs import Fix

NEAR_SECONDS = 30 * 86_400
PHRASE_WORDS = 8
MIN_LINE_LENGTH = 30  # shorter lines of a patch recur by chance


class Case(msgspec.Struct, frozen=True):
    instance_id: str
    repo: str
    base_commit: str
    problem_statement: str
    patch: str
    gold_files: list[str]


def read_cases(paths: Iterable[Path]) -> list[Case]:
    decoder = msgspec.json.Decoder(Case)
    return [case for path in paths for case in decoder.decode_lines(gzip.decompress(path.read_bytes()))]


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"[a-z]+", text.lower())
    return {tuple(words[start : start + PHRASE_WORDS]) for start in range(len(words) - PHRASE_WORDS + 1)}


class Leaks:
    """The cases of one repository, and the times of their base commits."""

    def __init__(self, cases: list[Case], base_times: Mapping[str, int]) -> None:
        self._bases = {case.base_commit for case in cases}
        self._numbers = {number for case in cases for number in re.findall(r"-(\d+)$", case.instance_id)}
        self._phrases = {phrase for case in cases for phrase in _phrases(case.problem_statement)}
        self._times: dict[str, list[int]] = {}
        self._lines: dict[str, set[str]] = {}
        for case in cases:
            added = {line[1:].strip() for line in case.patch.splitlines() if line.startswith("+")}
            telling = {line for line in added if len(line) >= MIN_LINE_LENGTH}
            for path in case.gold_files:
                self._lines.setdefault(path, set()).update(telling)
                if case.base_commit in base_times:
                    self._times.setdefault(path, []).append(base_times[case.base_commit])

    def include(self, fix: Fix, raw_message: str, added_lines: Mapping[str, list[str]]) -> bool:
        if not self._bases:
            return False
        return (
            fix.parent in self._bases
            or not self._numbers.isdisjoint(re.findall(r"\d+", raw_message))
            or not self._phrases.isdisjoint(_phrases(f"{fix.message} {fix.changelog_text} {fix.test_text}"))
            or any(
                abs(fix.time - time) <= NEAR_SECONDS
                for path in fix.paths
                for time in self._times.get(path, ())
            )
            or any(
                line.strip() in self._lines.get(path, ())
                for path, lines in added_lines.items()
                for line in lines
            )
        )
