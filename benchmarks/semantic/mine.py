"""Mine training pairs from git history, the commits with the most descriptive messages first.

    python -m benchmarks.semantic.mine --repos DIR --out DIR --refuse CASES... --leave-out CASES...

A repository whose output exists is skipped. Messages are filtered before any tree is compared, and paths
before any blob is read.
"""

import argparse
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import NamedTuple

import pygit2

from benchmarks.semantic.functions import Edit, changed_and_siblings, indent_of
from benchmarks.semantic.leaks import Case, Leaks, read_cases
from benchmarks.semantic.messages import cleaned, is_chore, merit, without_addresses
from benchmarks.semantic.pairs import SUFFIX, Fix, Function, write_fixes
from domain_workers.parsing import language_of
from domain_workers.parsing.languages import DOCUMENTS
from io_bounded.errors import WherefixError
from partitions.roles import Role, is_changelog, is_example, role_of

MAX_FIXES = 2500  # of one repository, so that none dominates
MAX_FILES = 20
MAX_SOURCE_FILES = 5
MAX_FUNCTIONS = 8
MAX_CHANGED_LINES = 400
MAX_TEXT_FILES = 2  # tests, and change logs, read for one commit
MAX_BLOB_BYTES = 600_000
MAX_MESSAGE_CHARACTERS = 2500
MAX_TEST_CHARACTERS = 2000
MAX_CHANGELOG_CHARACTERS = 1000
BATCH = 500

_COPY_FOLDERS = frozenset({"extern", "external", "externals"})


class Commit(NamedTuple):
    id: str
    parent: str
    time: int
    raw_message: str
    message: str


class Change(NamedTuple):
    path: str
    old_blob: str
    new_blob: str
    status: str  # git's letter


class Diff(NamedTuple):
    old: bytes
    edits: list[Edit]
    added: list[str]
    line_count: int  # added and removed


class Dropped(Exception):
    """A commit gives no pairs. The message is the reason, under which it is counted."""


class Miner:
    def __init__(self, name: str, folder: Path, refused: list[Case], left_out: list[Case]) -> None:
        self._name = name
        self._folder = folder
        self._repository = pygit2.Repository(folder)
        # A fork keeps the name or the commits of its origin.
        for case in refused:
            if _project(case.repo) == _project(name) or case.base_commit in self._repository:
                raise WherefixError(f"{name} is {case.repo} or a fork of it: remove it from the list")
        self._foreign_folders = _COPY_FOLDERS | {_project(case.repo) for case in refused}
        cases = [case for case in left_out if case.repo == name]
        bases = (case.base_commit for case in cases if case.base_commit in self._repository)
        times = {base: self._repository[base].peel(pygit2.Commit).commit_time for base in bases}
        self._leaks = Leaks(cases, times)
        self.dropped: Counter[str] = Counter()

    def fixes(self, limit: int) -> list[Fix]:
        commits = self._ranked_commits()
        fixes: list[Fix] = []
        for start in range(0, len(commits), BATCH):
            # Neighbours in time share delta chains, which makes their objects cheaper to read.
            batch = sorted(commits[start : start + BATCH], key=lambda commit: -commit.time)
            for commit, changes in zip(batch, self._changes(batch), strict=True):
                try:
                    fixes.append(self._fix(commit, changes))
                except Dropped as reason:
                    self.dropped[str(reason)] += 1
                if len(fixes) == limit:
                    return fixes
        return fixes

    def _log(self, *arguments: str, stdin: str = "") -> list[str]:
        command = ["git", "-C", str(self._folder), "log", "-z", "--no-show-signature", *arguments]
        done = subprocess.run(command, input=stdin.encode(), stdout=subprocess.PIPE, check=True)
        return done.stdout.decode(errors="replace").split("\0")[:-1]

    def _ranked_commits(self) -> list[Commit]:
        commits: dict[str, Commit] = {}  # by message, since a backport repeats its original
        for record in self._log("--min-parents=1", "--max-parents=1", "--format=%H %P %ct %B"):
            commit, parent, time, raw_message = record.split(" ", 3)
            if is_chore(raw_message):
                self.dropped["chore"] += 1
                continue
            message = cleaned(raw_message[: 2 * MAX_MESSAGE_CHARACTERS])[:MAX_MESSAGE_CHARACTERS]
            if not merit(message):
                self.dropped["terse"] += 1
            elif message in commits:
                self.dropped["repeated"] += 1
            else:
                commits[message] = Commit(commit, parent, int(time), raw_message, message)
        return sorted(commits.values(), key=lambda commit: (-merit(commit.message), commit.id))

    def _changes(self, commits: list[Commit]) -> list[list[Change]]:
        options = ("--stdin", "--no-walk=unsorted", "--raw", "--no-abbrev", "--no-renames", "--format=%H")
        fields = iter(self._log(*options, stdin="".join(f"{c.id}\n" for c in commits)))
        changes: list[list[Change]] = []
        for field in fields:
            if field.lstrip().startswith(":"):
                changes[-1].append(Change(next(fields), *field.split()[2:]))
            else:
                changes.append([])
        return changes

    def _is_source(self, path: str) -> bool:
        return (
            role_of(path) is Role.SOURCE
            and not is_example(path)
            and self._foreign_folders.isdisjoint(path.lower().split("/")[:-1])
        )

    def _fix(self, commit: Commit, changes: list[Change]) -> Fix:
        sources = [change for change in changes if self._is_source(change.path)]
        if len(changes) > MAX_FILES or len(sources) > MAX_SOURCE_FILES:
            raise Dropped("bulk")
        diffs = {c.path: self._diff(c) for c in sources if c.status == "M" and _is_code(c.path)}
        if sum(diff.line_count for diff in diffs.values()) > MAX_CHANGED_LINES:
            raise Dropped("bulk")
        changed, siblings = _functions(diffs, Random(commit.id))
        tests = [c for c in changes if role_of(c.path) is Role.TEST and _is_code(c.path)]
        changelogs = [change for change in changes if is_changelog(change.path)]
        fix = Fix(
            repository=self._name,
            commit=commit.id,
            parent=commit.parent,
            time=commit.time,
            message=commit.message,
            test_text=without_addresses(self._added_text(tests)[:MAX_TEST_CHARACTERS]),
            changelog_text=cleaned(self._added_text(changelogs)[:MAX_CHANGELOG_CHARACTERS]),
            paths=[change.path for change in sources],
            changed=changed,
            siblings=siblings,
        )
        if self._leaks.include(fix, commit.raw_message, {path: diff.added for path, diff in diffs.items()}):
            raise Dropped("near a case")
        return fix

    def _added_text(self, changes: list[Change]) -> str:
        lines: list[str] = []
        for change in [change for change in changes if change.status != "D"][:MAX_TEXT_FILES]:
            # The pairs are still good without this text.
            with suppress(Dropped):
                lines += self._diff(change).added
        return "\n".join(filter(None, map(str.strip, lines)))

    def _diff(self, change: Change) -> Diff:
        old = None if change.status == "A" else self._blob(change.old_blob)
        return _compare(old, self._blob(change.new_blob))

    def _blob(self, blob_id: str) -> pygit2.Blob:
        blob = self._repository.get(blob_id)
        if not isinstance(blob, pygit2.Blob) or blob.size > MAX_BLOB_BYTES:
            raise Dropped("missing or large blob")
        return blob


def _compare(old: pygit2.Blob | None, new: pygit2.Blob) -> Diff:
    """Changes of white space alone are no edits."""
    patch = pygit2.Patch.create_from(old, new, context_lines=0)
    edits, added, line_count = [], [], 0
    for hunk in patch.hunks:
        lines = [(line.origin, line.raw_content.decode(errors="replace")) for line in hunk.lines]
        removed = [text for origin, text in lines if origin == "-" and text.strip()]
        inserted = [text for origin, text in lines if origin == "+" and text.strip()]
        if "".join("".join(removed).split()) != "".join("".join(inserted).split()):
            first = hunk.old_start if hunk.old_lines else hunk.old_start + 1
            edits.append(Edit(first, first + hunk.old_lines - 1, indent_of((inserted or removed)[0])))
            added += inserted
            line_count += len(removed) + len(inserted)
    return Diff(b"" if old is None else old.data, edits, added, line_count)


def _functions(diffs: dict[str, Diff], random: Random) -> tuple[list[Function], list[Function]]:
    changed: list[Function] = []
    siblings: list[Function] = []
    for path, diff in diffs.items():
        if diff.edits:
            edited, unedited = changed_and_siblings(path, diff.old, diff.edits, random)
            changed += edited
            siblings += unedited
        if len(changed) > MAX_FUNCTIONS:
            raise Dropped("bulk")
    if not changed:
        raise Dropped("no function")
    return changed, siblings


def _is_code(path: str) -> bool:
    return language_of(path) not in ("text", *DOCUMENTS)


def _project(repository: str) -> str:
    return repository.rpartition("/")[2].lower()


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description="Mine training pairs from git history.")
    add = parser.add_argument
    add("names", nargs="*", metavar="OWNER/NAME", help="default: those in repositories.txt")
    add("--repos", type=Path, required=True, help="folder that holds each repository as owner__name")
    add("--out", type=Path, required=True, help="folder for the pairs")
    add("--refuse", type=Path, nargs="+", required=True, help="cases whose repositories must not be mined")
    add("--leave-out", type=Path, nargs="+", default=[], help="cases whose fixes must not be mined")
    add("--max-fixes", type=int, default=MAX_FIXES, help="of one repository")
    options = parser.parse_args(arguments)
    refused, left_out = read_cases(options.refuse), read_cases(options.leave_out)
    # Hashing every blob again would cost as much as reading it.
    pygit2.settings.enable_strict_hash_verification(False)
    options.out.mkdir(parents=True, exist_ok=True)
    for name in options.names or Path(__file__).with_name("repositories.txt").read_text().split():
        stem = name.replace("/", "__")
        target = options.out / f"{stem}{SUFFIX}"
        if target.exists():
            continue
        try:
            miner = Miner(name, options.repos / stem, refused, left_out)
        except (WherefixError, pygit2.GitError) as error:
            print(error, file=sys.stderr)
            return 2
        fixes = miner.fixes(options.max_fixes)
        write_fixes(target, fixes)
        pairs = sum(len(fix.changed) for fix in fixes)
        dropped = ", ".join(f"{reason} {count}" for reason, count in miner.dropped.most_common())
        print(f"{name}: {len(fixes)} fixes, {pairs} pairs; dropped: {dropped or 'none'}", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
