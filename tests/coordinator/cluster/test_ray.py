"""Ray on this machine. Starting it is slow, so each start serves several checks."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import wait
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
import pytest

from coordinator.cluster.executors.choice import wants_ray, wants_ray_for_batch
from coordinator.cluster.executors.cores import usable_cores
from coordinator.cluster.executors.ray_pool import WorkerFailed
from coordinator.session import Coordinator
from coordinator.settings import Settings
from domain_workers.protocol import FindFiles, ReadCommits, Source
from io_bounded.errors import WherefixError
from tests.coordinator.cluster.ray_support import (
    ISSUE,
    WHEREFIX,
    ask,
    living,
    local_answer,
    make_shop,
    named,
    prepare,
    require_namespaces,
    wait_until,
)

NO_KEYS = np.zeros(0, np.uint32)


class Started:
    """A coordinator on Ray, which calls `on_progress` as it indexes."""

    def __init__(self, workers):
        self.on_progress = lambda *_: None
        self.coordinator = Coordinator(
            Settings(executor="ray", workers=workers), lambda *step: self.on_progress(*step)
        )
        self._others = set(psutil.Process().children())
        self.coordinator.indexer.start_ray()
        self._others |= set(psutil.Process().children()) - {self.driver}
        self.pool = self.coordinator.indexer._pool

    @property
    def driver(self):
        return max(set(psutil.Process().children()) - self._others, key=psutil.Process.create_time)

    def kill_actors(self):
        for actor in named("ray::Actor", self.driver):
            actor.kill()


@pytest.fixture(scope="module")
def two():
    started = Started(2)
    yield started
    started.coordinator.close()


@pytest.fixture
def shop(tmp_path):
    return make_shop(tmp_path / "shop")


def fresh(shop, word):
    """Change every domain, so that workers which served another test must index."""
    shop.commit(word, {f"{d}/{word}.py": f"{word} = '{d}'\n" for d in ("billing", "storage", "web")})
    return local_answer(shop)


def test_two_workers_give_the_local_bytes_cold_warm_and_after_an_edit(two, shop):
    expected = fresh(shop, "cold")
    assert json.loads(expected)["files"][0]["path"] in ("billing/totals.py", "storage/ledger.py")
    assert ask(two.coordinator, shop) == expected
    assert two.pool.read > 0 and two.pool.outlined > 0
    assert ask(two.coordinator, shop) == expected
    assert two.pool.loads == 0
    outlined = two.pool.outlined
    assert prepare(two.coordinator, shop).pool.outlined > outlined  # so the cache was partial
    assert ask(two.coordinator, shop) == expected

    shop.write({"web/refund.py": "def refund(invoice):\n    return 'negative amount in ledger'\n"})
    assert ask(two.coordinator, shop) == local_answer(shop) != expected

    # With no history to read, neither worker can be busy while the other takes every shard.
    shop.write({f"{domain}/more.py": "more = 1\n" for domain in ("billing", "storage", "web")})
    assert ask(two.coordinator, shop) == local_answer(shop)
    assert {held.worker for held in two.pool.held.values()} == {0, 1}


def test_a_workers_errors_arrive_as_themselves(two, tmp_path):
    nowhere = Source("folder", str(tmp_path), str(tmp_path / "nowhere"))
    with pytest.raises(WherefixError, match=r"^no such repository"):
        two.pool.executor.submit(0, ReadCommits(nowhere, ["0" * 40], False)).result()
    with pytest.raises(WorkerFailed, match=r"(?s)Traceback.*KeyError: 'not held'"):
        two.pool.executor.submit(0, FindFiles(["not held"], NO_KEYS)).result()


def test_messages_larger_than_ray_inlines_arrive(two):
    futures = [two.pool.executor.submit(worker, FindFiles(["x" * (9 << 20)], NO_KEYS)) for worker in (0, 1)]
    wait(futures)
    assert [str(future.exception()).count("x" * (9 << 20)) for future in futures] == [1, 1]


def test_workers_have_one_blas_thread(two):
    assert two.driver.environ()["OPENBLAS_NUM_THREADS"] == two.driver.environ()["OMP_NUM_THREADS"] == "1"


def test_workers_killed_while_indexing_and_during_the_query_are_replaced(two, shop):
    expected, kills = fresh(shop, "killed"), []

    def kill_once_while_indexing(stage, done, total):
        if stage == "indexing" and 0 < done < total and not kills:
            kills.append("indexing")
            two.kill_actors()

    executor, submit = two.pool.executor, two.pool.executor.submit

    def kill_once_while_outlining(worker, request):
        if type(request).__name__ == "Inspect" and "outlining" not in kills:
            kills.append("outlining")
            named("ray::Actor", two.driver)[0].kill()
        return submit(worker, request)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(two, "on_progress", kill_once_while_indexing)
        patch.setattr(executor, "submit", kill_once_while_outlining)
        assert ask(two.coordinator, shop) == expected
    assert kills == ["indexing", "outlining"]


def test_a_second_ray_leaves_the_caller_alone_and_survives_its_own_death(two, shop, monkeypatch, capfd):
    def state():
        handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
        return dict(os.environ), list(sys.path), Path.cwd(), handlers, sys.stdout, sys.excepthook

    monkeypatch.setenv("RAY_ADDRESS", "127.0.0.1:1")  # of a Ray that the caller uses for something else
    expected, before = fresh(shop, "second"), state()
    one = Started(1)
    with closing(one.coordinator):
        assert ask(one.coordinator, shop) == ask(two.coordinator, shop) == expected
        homes, processes = [one.driver.cwd()], [one.driver, *one.driver.children(recursive=True)]
        one.driver.kill()
        assert ask(one.coordinator, shop) == expected  # from the cache, by a new worker
        assert one.pool.read == 0
        homes.append(one.driver.cwd())
        processes += [one.driver, *one.driver.children(recursive=True)]
    wait_until(lambda: not living(processes))
    assert not any(Path(home).exists() for home in homes)
    assert state() == before
    assert "ray" not in sys.modules
    assert capfd.readouterr() == ("", "")


def test_a_run_inside_a_hostile_repository_stays_on_loopback_and_leaves_nothing(shop, tmp_path):
    """It has more workers than cores too. `strace -f` returns only when every process has ended."""
    require_namespaces("strace", "taskset")
    trap = f"open({str(tmp_path / 'imported')!r}, 'w')\nraise RuntimeError\n"
    shop.write({f"{name}/__init__.py": trap for name in ("numpy", "coordinator", "domain_workers", "ray")})
    shop.write({"sitecustomize.py": trap, "random.py": trap})
    trace = tmp_path / "trace"
    command = ["unshare", "-n", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    command += ["strace", "-f", "--seccomp-bpf", "-o", trace, "-e", "trace=connect,bind,sendto,sendmmsg"]
    command += ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    command += [*WHEREFIX, "locate", "--text", ISSUE, "--format=json", "--executor=ray", "--workers=2"]
    with tempfile.TemporaryDirectory() as temporary:
        environment = os.environ | {"TMPDIR": temporary, "HOME": temporary}
        done = subprocess.run(command, cwd=shop.path, env=environment, capture_output=True, timeout=400)
        assert list(Path(temporary).iterdir()) == []
    assert (done.returncode, done.stderr) == (0, b"")
    assert done.stdout.decode().strip() == local_answer(shop).strip()
    assert not (tmp_path / "imported").exists()
    addresses = set(re.findall(r'inet_(?:addr\(|pton\(AF_INET6, )"([^"]*)"', trace.read_text()))
    assert addresses
    assert addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}


@pytest.mark.parametrize(
    ("membership", "limits", "cores"),
    [
        ("0::/pod/box", {"pod/box/cpu.max": "max 100000", "pod/cpu.max": "50000 100000"}, 1),
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, None),
        ("3:cpu,cpuacct:/docker/a", {"cpu/cpu.cfs_quota_us": "100", "cpu/cpu.cfs_period_us": "100"}, 1),
        ("3:cpu,cpuacct:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, None),
    ],
)
def test_a_containers_quota_limits_the_cores(tmp_path, membership, limits, cores):
    unlimited = usable_cores(tmp_path)
    files = {"proc/self/cgroup": membership} | {f"sys/fs/cgroup/{k}": v for k, v in limits.items()}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert usable_cores(tmp_path) == min(unlimited, cores or unlimited)


def test_auto_takes_ray_only_for_much_work_and_several_workers():
    assert not wants_ray(Settings(workers=8), 100)
    assert wants_ray(Settings(workers=8), 100_000)
    assert not wants_ray(Settings(workers=1), 100_000)
    assert wants_ray(Settings(ray_address="head:6379"), 0)
    assert not wants_ray_for_batch(Settings(workers=8), 3)
    assert wants_ray_for_batch(Settings(workers=2), 300)
    assert not wants_ray_for_batch(Settings(workers=1), 300)
    assert not wants_ray_for_batch(Settings(executor="local", workers=8), 300)
