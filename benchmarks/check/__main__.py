"""Measure the findings of `wherefix check` on real repositories.

breaks    break each REPO:LANGUAGE so many times, and count the uses left behind that are found at their line
commits   check each REPO's latest commits, whole and with one file left out
"""

import argparse
import random
import sys
from collections import defaultdict
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks.check.breaks import breaks
from benchmarks.check.checking import findings_of
from benchmarks.check.commits import Checked, checked_commits
from benchmarks.sources import share
from benchmarks.tables import markdown_table
from coordinator.cluster.indexer import Index, Indexer
from coordinator.findings import KINDS
from coordinator.settings import Settings


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.check",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("part", choices=("breaks", "commits"))
    parser.add_argument("repos", nargs="+", metavar="REPO[@REV][:LANGUAGE]")
    parser.add_argument("--count", type=int, default=50, help="for each repository")
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


def _at_revision(given: str) -> tuple[Path, str]:
    path, _, rev = given.partition("@")
    return Path(path), rev or "HEAD"


def levels_found(language: str, count: int, seed: int, index: Index) -> list[str]:
    """Return the level at which each break is found, or "" for a miss, which is also printed."""
    levels = []
    for broken in islice(breaks(index, language, random.Random(seed)), count):
        findings = findings_of(index, broken.patches)
        there = [one for one in findings if (one.path, one.line) == (broken.path, broken.line)]
        levels.append(next((one.level for one in there if broken.name in one.message), ""))
        if not levels[-1]:
            print(f"missed: {broken.way} {broken.name}, {broken.path}:{broken.line}", file=sys.stderr)
    return levels


def breaks_table(arguments: argparse.Namespace) -> str:
    indexer = Indexer(Settings(executor="local", without=("history",)))
    levels: dict[str, list[str]] = defaultdict(list)
    for repo, _, language in (given.rpartition(":") for given in arguments.repos):
        work = partial(levels_found, language, arguments.count, arguments.seed)
        levels[language] += indexer.run(indexer.snapshot(*_at_revision(repo)), work)
    levels["all"] = [level for own in levels.values() for level in own]
    rows = [
        [language, share(sum(map(bool, own)), len(own)), share(own.count("error"), len(own))]
        for language, own in levels.items()
    ]
    return markdown_table([["language", "found", "as an error"], *rows])


def commits_table(arguments: argparse.Namespace) -> str:
    commits: list[Checked] = []
    for repo, rev in map(_at_revision, arguments.repos):
        indexer = Indexer(Settings(executor="local", keep_indexes=False))
        for checked in islice(checked_commits(indexer, repo, rev), arguments.count):
            commits.append(checked)
            for one in checked.alarms:
                place = f"{repo.name} {checked.commit[:10]} {one.path}:{one.line}"
                print(f"{place}: {one.level}: {one.message} [{one.kind}]", file=sys.stderr)
    partial_ones = [checked.catches for checked in commits if checked.catches is not None]

    def row(label: str, kinds: set[str]) -> list[str]:
        alarms = [[one.level for one in checked.alarms if one.kind in kinds] for checked in commits]
        errors, caught = sum("error" in own for own in alarms), sum(bool(own & kinds) for own in partial_ones)
        return [
            label,
            share(caught, len(partial_ones)),
            share(sum(map(bool, alarms)), len(alarms)),
            share(errors, len(alarms)),
        ]

    rows = [row(f"`{name}`", {name}) for name in KINDS.names()]
    rows.append(row("all that are on by default", {kind.name for kind in KINDS if kind.is_default}))
    return markdown_table([["kind", "catches", "false alarms", "as errors"], *rows])


if __name__ == "__main__":
    given = parse_arguments()
    print(breaks_table(given) if given.part == "breaks" else commits_table(given))
