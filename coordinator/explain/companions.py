"""What goes with a change besides its source files: their tests, and the changelog."""

import re
from collections import Counter
from collections.abc import Collection

from msgspec import structs

from coordinator.cluster.indexer import Index
from coordinator.cluster.shards import Plan
from coordinator.explain.wording import words
from coordinator.records import CandidateEvidence
from coordinator.result import Change, Place
from domain_workers.channels.history import PastCommits
from domain_workers.index.analysis import Structure
from domain_workers.languages import conventions
from domain_workers.reasons import Reason
from domain_workers.text.tokens import loosely
from partitions.roles import Role

_RECENT_FIXES, _CUSTOMARY = 100, 0.3  # a changelog is the custom if this share of so many fixes wrote in it
_MAX_TESTS, _MAX_NAMES = 3, 2  # files, which take a line each, and tests in each
_WEAKEST = 0.3  # the sum of the signs, below which a test is not worth naming
_AT_TIMES = 0.03  # of the first file's commits
_TEST_NAME = r"(?:^|\.)[tT]est[^.]*$"
_TEST_START = (
    r"\s*+(?:(?:describe|context|it|test|TEST\w*)[ (.]"
    r"|(?:async )?(?:def|func|fn|(?:public )?function) [tT]est|#\[[\w:]*test|@Test|\[(?:Fact|Theory|Test))"
)
_SUPPORT = (
    r"(?i)^(?:conftest|__init__|mod|setup|common)\."
    r"|^(?:(?:test|spec|rails)[-_]?)?(?:helper|util|fixture|mock)s?\."
)
_FIXTURES = r"(?i)(?:^|/)_*(?:fixtures?|test_?data|mocks?|helpers?|support|resources|roots)_*(?:/|$)"
_RUN_BY_FOLDER = r"\.(?:rs|tcl|t|phpt)$|(?:^|/)(?:__tests__|tests?|spec)/.*\.(?:[cm]?[jt]sx?|c|cc|cpp|lua)$"


def tests_to_update(
    index: Index,
    evidence: CandidateEvidence,
    past: PastCommits | None,
    changed: list[str],
    name: str,
    has_issue: bool = True,
) -> list[Change]:
    """Return the test files that a change to these files probably touches too, with the reason for each.

    `name` is that of the leading entity, whose use is worth opening a test file at.
    """
    plan, table, matching = index.plan, index.plan.table, evidence.bridges.tests if has_issue else {}
    companions = past.companions(changed[:1]) if past else {}
    stems = {loosely(table.stem_of(path)): path for path in reversed(changed)}
    signs_of = {}
    for path in sorted({*matching, *companions, *_sole_namesake(table.stem_of(changed[0]).lower(), plan)}):
        if path not in changed and index.pool.has(path) and plan.role_of(path) is Role.TEST:
            subject, share = (
                stems.get(loosely(conventions().tested_stem(path)), ""),
                companions.get(path, 0.0),
            )
            signs = {
                Reason("change.namesake", (subject,)): 0.6 * bool(subject),
                Reason("change.matching_tests"): 0.4 * matching.get(path, 0.0),
                Reason("change.co_change", (share, changed[0])): 2 * share,
            }
            if sum(signs.values()) >= _WEAKEST:
                signs_of[path] = signs, bool(subject) or share >= _AT_TIMES
    scored = []
    for path, structure in index.pool.structures(signs_of).items():
        signs, is_tied = signs_of[path]
        # Words alone find tests of quite other things.
        if _holds_tests(path, structure) and (
            is_tied or set(changed) & {*table.imported(path, structure.imports)}
        ):
            matches = [one.number for one in evidence.bridges.test_entities if has_issue and one.path == path]
            reason, tests = words(max(signs, key=signs.__getitem__)), _tests_among(matches, path, structure)
            scored.append((sum(signs.values()), Change(path, reason, tests=tests)))
    scored.sort(key=lambda found: -found[0])
    chosen = [change for score, change in scored[:_MAX_TESTS] if score >= scored[0][0] / 2]
    return [structs.replace(test, line=_line_to_open(test, name, index)) for test in chosen]


def _line_to_open(test: Change, name: str, index: Index) -> int:
    """Return the line of a matching test, or else of a use of the name, or else of the first test."""
    if test.tests:
        return test.tests[0].line
    source = index.lines(test.path)
    first = next((number for number, text in enumerate(source, 1) if re.match(_TEST_START, text)), 1)
    uses = (n for n, text in enumerate(source[first:], first + 1) if name in text)
    return next((n for n in uses if re.search(rf"\b{re.escape(name)}\(", source[n - 1])), first)


def _holds_tests(path: str, structure: Structure) -> bool:
    """A folder of tests also holds their fixtures, settings and helpers."""
    folder, _, name = path.rpartition("/")
    if not conventions().is_code(path) or re.search(_SUPPORT, name) or re.search(_FIXTURES, folder):
        return False
    # Some runners take every file of a folder, and their tests are calls or attributes with no name to go by.
    if conventions().test_name(name) or re.search(_RUN_BY_FOLDER, path):
        return True
    return any(re.search(_TEST_NAME, entity.name) for entity in structure.entities)


def _tests_among(numbers: list[int], path: str, structure: Structure) -> list[Place]:
    entities = structure.entities
    functions = [entities[number] for number in numbers if entities[number].kind in ("function", "method")]
    # Where a file's tests say so in their names, its other functions are helpers.
    is_marked = any(re.search(_TEST_NAME, entity.name) for entity in entities)
    tests = [entity for entity in functions if re.search(_TEST_NAME, entity.name) or not is_marked]
    return [Place(path, one.start_line, one.name, one.start_line, one.end_line) for one in tests[:_MAX_NAMES]]


def _sole_namesake(stem: str, plan: Plan) -> list[str]:
    """The test named after a file. Where there are several, the name alone chooses none."""
    found = (plan.survey.tests[place] for place in plan.survey.by_subject.candidates(stem))
    paths = map(plan.table.paths.__getitem__, found)
    named = [path for path in paths if conventions().tested_stem(path) == stem]
    return named if len(named) == 1 else []


def customary_changelog(
    past: PastCommits | None, paths: Collection[str], changed: Collection[str] = ()
) -> Change | None:
    if any(map(conventions().is_changelog, changed)):
        return None
    fixes = past.recent_fixes(_RECENT_FIXES) if past else []
    changelogs = set(filter(conventions().is_changelog, {path for fix in fixes for path in fix}))
    logs = [[path for path in fix if path in changelogs] for fix in fixes]
    files = Counter(path for log in logs for path in log if path in paths)
    folders = Counter(f for log in logs for f in dict.fromkeys(path.rpartition("/")[0] + "/" for path in log))
    for counts, kind in ((files, "change.entry"), (folders, "change.fragment")):
        for place, count in counts.most_common(1):
            if count >= max(2, _CUSTOMARY * len(fixes)) and place != "/":
                return Change(place, words(Reason(kind, (count, len(fixes)))))
    return None
