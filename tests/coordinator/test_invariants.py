"""The same inputs give the same result, whatever the partition, the workers and what came before."""

import shutil
from concurrent.futures import Future
from contextlib import closing

import numpy as np
import pytest
from msgspec import structs

from coordinator.cluster.indexer import Index
from coordinator.cluster.loading import load
from coordinator.cluster.pool import WorkerPool
from coordinator.cluster.shards import make_plan
from coordinator.issue import parse_issue
from coordinator.session import Coordinator
from coordinator.settings import Question, Settings
from domain_workers.channels.phrases import query_phrases
from domain_workers.index.shard import MAX_SHARD_FILES
from domain_workers.protocol import CountKeys, Source
from domain_workers.worker import Worker
from io_bounded.packing import pack, unpack
from io_bounded.snapshot.repository import Repository
from tests.repos import Repo
from tests.sample_project import (
    HISTORY_ISSUE,
    INVOICE,
    ISSUES,
    LABELS,
    MESSAGE_ISSUE,
    STOCK,
    TAX,
    TRACE_ISSUE,
    coordinator,
    gather,
    locate,
)


def without_domains(result):
    files = [structs.replace(file, domain="") for file in result.files]
    return structs.replace(result, files=files, domains=[])


def partitioned(project, domains, issues):
    # The file is excluded, or its own words would differ between the partitions.
    project.write({"wherefix.toml": f'exclude = ["wherefix.toml"]\n[domains]\n{domains}'})
    with coordinator(routing=False) as running:
        results = [running.locate(project.path, Question(issue=issue)).result for issue in issues]
    return list(map(without_domains, results))


def test_the_ranking_does_not_depend_on_the_partition(project):
    whole = partitioned(project, 'all = ["*"]', ISSUES)
    paths = reversed(project.git("ls-files").split())
    assert partitioned(project, "\n".join(f'd{n} = ["/{p}"]' for n, p in enumerate(paths)), ISSUES) == whole
    assert partitioned(project, 'z = ["t*.py"]\na = ["*.md", "*.ts", "money.py"]', ISSUES) == whole


def test_shards_searched_one_by_one_rank_like_all_at_once(project, monkeypatch):
    domains = "\n".join(f'd{n} = ["/{path}"]' for n, path in enumerate(project.git("ls-files").split()))
    at_once = partitioned(project, domains, ISSUES)
    monkeypatch.setattr("domain_workers.worker._BATCH_FILES", 0)
    assert partitioned(project, domains, ISSUES) == at_once


def test_a_domain_split_into_shards_ranks_like_small_domains(project):
    ties = {
        f"shop/rules/{n % 2}/r{n}.py": "def levy(region):\n    return tax\n" for n in range(MAX_SHARD_FILES)
    }
    project.write(ties)
    split = partitioned(project, 'all = ["*"]', [TRACE_ISSUE])
    shards = make_plan(Repository(project.path).snapshot()).shards
    assert [shard.domain for shard in shards] == ["all", "all"]
    assert partitioned(project, 'even = ["0/"]\nodd = ["1/"]', [TRACE_ISSUE]) == split


class SeveralWorkers:
    """An executor whose workers share this process, and get only what survives packing."""

    shares_filesystem = True

    def __init__(self, count):
        self.workers = list(range(count))
        self._workers = [Worker() for _ in self.workers]

    def submit(self, worker, request):
        answered = Future()
        reply = self._workers[worker].handle(unpack(pack(request), type(request)))
        answered.set_result(unpack(pack(reply), request.reply_type()))
        return answered


def indexed_by(count, repo):
    plan, pool = make_plan(Repository(repo.path).snapshot()), WorkerPool(SeveralWorkers(count))
    load(pool, plan, Source("folder", None, str(repo.path)), True, [], lambda *_: None)
    return Index(plan, pool, "not read", [], Settings(), lambda *_: None)


def features_of(index, issue):
    return gather(index, parse_issue(issue), Question(issue=issue)).features


def test_the_features_do_not_depend_on_the_number_of_workers(sample):
    one, many = indexed_by(1, sample), indexed_by(9, sample)
    for issue in ISSUES:
        assert pack(features_of(many, issue)) == pack(features_of(one, issue))


def test_workers_keep_nothing_that_a_later_request_needs(sample):
    index = indexed_by(3, sample)
    expected, executor = pack(features_of(index, TRACE_ISSUE)), index.pool.executor
    submit, other = executor.submit, query_phrases(parse_issue("renderBasket shows no badge")).keys

    def after_another_query(worker, request):
        own = [name for name, held in index.pool.held.items() if held.worker == worker]
        submit(worker, CountKeys(own, np.zeros(0, np.uint32), other))
        return submit(worker, request)

    executor.submit = after_another_query
    assert pack(features_of(index, TRACE_ISSUE)) == expected


def test_a_query_makes_at_most_nine_requests_in_turn(sample):
    with closing(Coordinator(Settings(executor="local"))) as running:
        pool = running.indexer.run(running.indexer.snapshot(sample.path, None), lambda index: index.pool)
        for issue in ISSUES:
            before = pool.rounds
            assert running.locate(sample.path, Question(issue=issue)).result.files
            assert 3 <= pool.rounds - before <= 9


def test_cold_warm_and_long_lived_agree_through_changes(project, repo, tmp_path, monkeypatch):
    repo.commit("Start", {TAX: "def compute_tax(region):\n    return 0\n"})
    steps = [
        (project, lambda: None),
        (project, lambda: project.write({TAX: "def compute_tax(amount, region):\n    raise KeyError\n"})),
        (project, lambda: project.write({INVOICE: None})),
        (project, lambda: project.git("mv", TAX, "shop/core/levy.py")),
        (project, lambda: project.commit("Handle a KeyError for an unknown region", {})),
        (project, lambda: project.git("checkout", "-qb", "old", "HEAD~3")),
        (repo, lambda: None),
        (Repo(tmp_path / "empty"), lambda: None),
        (project, lambda: project.git("checkout", "-q", "main")),
    ]
    before = None
    with coordinator() as long_lived:
        for number, (asked, change) in enumerate(steps):
            change()
            result = long_lived.locate(asked.path, Question(issue=TRACE_ISSUE)).result
            assert result != before
            assert result == locate(asked, TRACE_ISSUE)
            with monkeypatch.context() as environment:
                environment.setenv("WHEREFIX_CACHE", str(tmp_path / f"cold{number}"))
                assert result == locate(asked, TRACE_ISSUE)
            before = result


def test_each_blob_is_analysed_once(project):
    def analysed(rev=None):
        with coordinator(without=("history",)) as running:
            return running.indexer.prepare(running.indexer.snapshot(project.path, rev)).pool.outlined

    assert analysed() > 15
    assert analysed() == analysed("HEAD") == 0
    project.write({TAX: "edited = True\n"})
    assert analysed() == 1
    project.commit("Keep the edit", {})
    project.git("mv", STOCK, "shop/core/stock.py")
    assert analysed() == 0
    assert analysed("HEAD~2") == 1


def test_commits_after_the_revision_or_beside_it_change_nothing(project, cache_folder):
    rev = project.git("rev-parse", "HEAD")
    expected = locate(project, HISTORY_ISSUE, rev=rev)
    project.git("checkout", "-qb", "side", "HEAD~2")
    project.commit(HISTORY_ISSUE, {STOCK: "scanner = 'barcodes'\n"})
    project.git("checkout", "-q", "main")
    project.commit(HISTORY_ISSUE, {TAX: "scanner = 'barcodes'\n", LABELS: None})
    shutil.rmtree(cache_folder)
    with coordinator() as running:
        for other in ("side", "main"):
            assert running.locate(project.path, Question(issue=HISTORY_ISSUE, rev=other)).result != expected
        assert running.locate(project.path, Question(issue=HISTORY_ISSUE, rev=rev)).result == expected


@pytest.mark.parametrize("rev", [None, "HEAD~1"])
def test_nothing_is_written_into_the_repository(project, rev):
    def state():
        paths = [project.path, *project.path.rglob("*")]
        return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in paths}

    project.write({TAX: "edited = True\n", "untracked.py": "shelf = 1\n"})
    before = state()
    assert locate(project, MESSAGE_ISSUE, rev=rev).files
    assert state() == before
