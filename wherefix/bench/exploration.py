"""Exploration structure under an equal read budget: one linear explorer against domain-scoped ones.

An explorer sees paths for free and pays for each file that it reads. It reads the most promising unread
file next: promise is the path's BM25 score, plus the content score of the best file read so far that
imports it or shares its folder. The linear explorer roams the repository with the whole budget. The
scoped ones each stay in one of the domains with the best paths, and share the budget equally.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from coordinator.cluster.indexer import Index, Indexer
from coordinator.issue import parse_issue
from coordinator.retrieval.query import build_query, with_statistics
from coordinator.settings import Progress, Settings
from domain_workers.channels.lexical import MAIN
from domain_workers.protocol import Search
from domain_workers.query import Retrieval
from partitions.roles import Role
from wherefix.evaluation.figures import Share, Shares, figure_of, set_shares
from wherefix.evaluation.trials import Trial

BUDGETS = (8, 16, 32, 64, 128)  # files read, from an agent's glance to a long run
EXPLORERS = 4  # so that each reads two files on the smallest budget
_SET_SIZE = 3  # the best reads that an explorer proposes
_FOLDER_SHARE = 0.5  # a neighbour is half as good a lead as an import


class Exploration(Struct, frozen=True):
    """Percentages: the share of a multi-file fix that was read, and the micro-F1 of the best reads."""

    budget: int
    linear_recall: float | None
    scoped_recall: float | None
    linear_f1: float | None
    scoped_f1: float | None


class Terrain(NamedTuple):
    path_scores: dict[str, float]
    content_scores: dict[str, float]  # known to an explorer only once it has read the file
    imports: dict[str, list[str]]
    domains: dict[str, list[str]]


def survey_terrain(issue: str, index: Index) -> Terrain:
    pool, plan = index.pool, index.plan
    query = with_statistics(index, build_query(parse_issue(issue), plan.table, ()), routing=False)
    paths = [path for path in pool.paths() if plan.role_of(path) is not Role.TEST]
    roles = tuple(role for role in Role if role is not Role.TEST)
    retrievals = [Retrieval(name, len(paths), roles) for name in (f"{MAIN}_path", MAIN)]
    replies = [
        found for _, found in pool.ask_shards(query.shards, lambda held: Search(query, held, retrievals))
    ]

    def shares(retrieval: int) -> dict[str, float]:
        scores = {path: score for reply in replies for score, path in reply.tops[retrieval]}
        highest = max(scores.values(), default=1.0)
        return {path: scores.get(path, 0.0) / highest for path in paths}

    domains = defaultdict(list)
    for path in paths:
        domains[plan.domain_of(path)].append(path)
    imports = {
        path: plan.table.imported(path, found.imports) for path, found in pool.structures(paths).items()
    }
    return Terrain(shares(0), shares(1), imports, domains)


def explore(terrain: Terrain, paths: Sequence[str], budget: int) -> list[str]:
    leads = dict.fromkeys(paths, 0.0)
    read: list[str] = []
    while leads and len(read) < budget:
        read.append(path := max(leads, key=lambda unread: terrain.path_scores[unread] + leads[unread]))
        del leads[path]
        score, folder = terrain.content_scores[path], path.rpartition("/")[0]
        for other in leads:
            share = (
                1.0
                if other in terrain.imports[path]
                else _FOLDER_SHARE * (other.rpartition("/")[0] == folder)
            )
            leads[other] = max(leads[other], share * score)
    return read


def explore_by_domain(terrain: Terrain, budget: int) -> list[str]:
    domains = sorted(
        terrain.domains.values(), key=lambda paths: -max(map(terrain.path_scores.__getitem__, paths))
    )
    read: list[str] = []
    for place, paths in enumerate(domains):
        # A domain with fewer files than its share passes the rest on.
        read += explore(terrain, paths, (budget - len(read)) // max(EXPLORERS - place, 1))
    return read


def compare_explorers(trials: Sequence[Trial], config: Path | None, progress: Progress) -> list[Exploration]:
    indexer = Indexer(Settings(executor="local", keep_indexes=False, without=("history",), config=config))
    outcomes: dict[tuple[int, bool], list[Shares]] = defaultdict(list)
    for done, trial in enumerate(trials):
        progress("exploring", done, len(trials))
        job, gold = trial.job(), set(trial.gold.files)
        snapshot = indexer.snapshot(job.repo, job.question.rev)
        terrain = indexer.run(snapshot, partial(survey_terrain, job.question.issue))
        roamed = explore(terrain, list(terrain.path_scores), max(BUDGETS))
        for budget in BUDGETS:
            for scoped, read in ((False, roamed[:budget]), (True, explore_by_domain(terrain, budget))):
                chosen = sorted(read, key=lambda path: -terrain.content_scores[path])[:_SET_SIZE]
                recall = {"read": Share(len(gold.intersection(read)) / len(gold))} if len(gold) > 1 else {}
                outcomes[budget, scoped].append(set_shares(set(chosen), gold) | recall)

    def figure(budget: int, name: str, scoped: bool) -> float | None:
        shares = [own[name] for own in outcomes[budget, scoped] if name in own]
        return figure_of(shares).value if shares else None

    return [
        Exploration(
            budget, *(figure(budget, n, scoped) for n in ("read", "set_micro_f1") for scoped in (False, True))
        )
        for budget in BUDGETS
    ]
