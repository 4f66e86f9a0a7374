"""Two real Ray nodes, started as docs/performance.md says, in namespaces with no route out or repository.

The tests share one cluster, and the last one kills its second node.
"""

import ctypes
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest

import domain_workers
from coordinator.batch import Job, locate_all
from coordinator.session import Coordinator
from coordinator.settings import Settings
from io_bounded.errors import WherefixError
from tests.coordinator.cluster.ray_support import (
    QUESTION,
    ask,
    local_answer,
    make_shop,
    named,
    prepare,
    require_namespaces,
    wait_until,
)

HERE, HEAD, SECOND = "192.0.2.1", "192.0.2.2", "192.0.2.3"
ON_CLUSTER = Settings(ray_address=f"{HEAD}:6379")
_CLONE_NEWNET = 0x40000000
_NODE = """
until ip link show eth0; do sleep 0.05; done
ip link set lo up && ip addr add "$IP/24" dev eth0 && ip link set eth0 up
mount -t tmpfs none "$HIDDEN"
"$@" && touch "$HOME/ready" && exec sleep 3600
"""


class Node(NamedTuple):
    process: psutil.Process
    home: Path

    def run(self, *command):
        subprocess.run(["nsenter", "-m", "-t", str(self.process.pid), *command], check=True)

    def kill(self):
        """The first process of a PID namespace takes all the others with it."""
        processes = self.process.children(recursive=True)
        for first in self.process.children():
            first.kill()
        psutil.wait_procs(processes)


@contextmanager
def own_network():
    """Move this thread, and what it starts, to a network that holds one bridge."""
    libc = ctypes.CDLL(None)
    with Path("/proc/thread-self/ns/net").open() as former:
        assert libc.unshare(_CLONE_NEWNET) == 0
        try:
            ip("link set lo up", "link add hub type bridge", f"addr add {HERE}/24 dev hub", "link set hub up")
            yield
        finally:
            assert libc.setns(former.fileno(), _CLONE_NEWNET) == 0


def ip(*commands):
    for command in commands:
        subprocess.run(["ip", *command.split()], check=True)


@contextmanager
def node(address, token, hidden, *options):
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / "ray_bootstrap_config.yaml").write_text("{}\n")
        (home / "token").write_text(token)
        environment = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")} | {
            "HOME": folder,
            "RAY_TMPDIR": folder,
            "WHEREFIX_CACHE": str(home / "cache"),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN_PATH": str(home / "token"),
            "IP": address,
            "HIDDEN": str(hidden),
        }
        command = ["unshare", "-nmpf", "--mount-proc", "--kill-child", "sh", "-ec", _NODE, "sh"]
        command += [sys.executable, "-m", "ray.scripts.scripts", "start", f"--node-ip-address={address}"]
        command += ["--num-cpus=1", "--num-gpus=0", "--object-store-memory=100000000", *options]
        with (home / "log").open("w") as log:
            process = subprocess.Popen(command, cwd=home, env=environment, stdout=log, stderr=log)
        started = Node(psutil.Process(process.pid), home)
        try:
            wait_until(started.process.children)
            port = f"port{address[-1]}"
            ip(f"link add {port} type veth peer name eth0 netns {process.pid}")
            ip(f"link set {port} master hub up")
            wait_until(lambda: (home / "ready").exists() or process.poll() is not None)
            assert process.poll() is None, (home / "log").read_text()
            yield started
        finally:
            if process.poll() is None:
                started.kill()
            process.wait()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    require_namespaces("nsenter")
    token, hidden = secrets.token_hex(32), tmp_path_factory.getbasetemp()  # repositories and caches
    token_file = tmp_path_factory.mktemp("secret") / "token"
    token_file.write_text(token)
    with ExitStack() as stack:
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("RAY_AUTH_TOKEN_PATH", str(token_file))
        stack.enter_context(own_network())
        head = node(HEAD, token, hidden, "--head", "--port=6379", "--include-dashboard=false")
        second = node(SECOND, token, hidden, f"--address={HEAD}:6379")
        yield stack.enter_context(head), stack.enter_context(second)


def refusal(settings):
    with closing(Coordinator(settings)) as coordinator, pytest.raises(WherefixError) as raised:
        coordinator.indexer.start_ray()
    assert "\n" not in str(raised.value)
    return str(raised.value)


@pytest.mark.parametrize("address", ["", "auto", "ray://127.0.0.1:1", "127.0.0.1", "127.0.0.1:x", "[::1:1"])
def test_a_malformed_address_is_refused(address):
    assert "give the head's HOST:PORT" in refusal(Settings(ray_address=address))


def test_a_closed_port_fails_a_query_and_a_whole_batch(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings = Settings(ray_address=f"127.0.0.1:{closed.getsockname()[1]}")
        assert "cannot reach a Ray cluster" in refusal(settings)
        with pytest.raises(WherefixError, match="cannot reach a Ray cluster"):
            next(locate_all(settings, [Job(tmp_path, QUESTION)]))


def test_a_silent_port_times_out(monkeypatch):
    monkeypatch.setattr("coordinator.cluster.executors.address._SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert "timed out" in refusal(Settings(ray_address=f"127.0.0.1:{silent.getsockname()[1]}"))


def test_a_server_that_is_not_ray_is_refused():
    def answer(server):
        with server.accept()[0] as connection:
            connection.recv(100)
            connection.sendall(b"HTTP/1.0 400 Bad Request\r\n\r\n")

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=answer, args=(server,), daemon=True).start()
        assert "not a Ray head" in refusal(Settings(ray_address=f"127.0.0.1:{server.getsockname()[1]}"))


def test_a_wrong_token_or_none_is_refused(cluster, tmp_path, monkeypatch):
    (tmp_path / "token").write_text(secrets.token_hex(32))
    monkeypatch.setenv("RAY_AUTH_TOKEN_PATH", str(tmp_path / "token"))
    assert "do not share a token" in refusal(ON_CLUSTER)
    monkeypatch.delenv("RAY_AUTH_TOKEN_PATH")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert "do not share a token" in refusal(ON_CLUSTER)
    monkeypatch.setenv("RAY_AUTH_MODE", "disabled")
    assert "do not share a token" in refusal(ON_CLUSTER)


def test_nodes_give_the_local_bytes_through_deaths_and_wrong_installations(cluster, tmp_path):
    head, second = cluster
    shop = make_shop(tmp_path / "shop")
    expected = local_answer(shop)
    for member in cluster:
        member.run("test", "!", "-e", shop.path)

    with closing(Coordinator(ON_CLUSTER)) as coordinator:
        assert ask(coordinator, shop) == expected
        assert ask(coordinator, shop) == expected
        outlined = coordinator.indexer._pool.outlined
        assert prepare(coordinator, shop).pool.outlined > outlined  # so the caches were partial
        assert ask(coordinator, shop) == expected
        for member in cluster:
            assert len(named("ray::Actor", member.process)) == 1
            assert list(member.home.glob("cache/*/records.sqlite"))

        pool, package = coordinator.indexer._pool, Path(domain_workers.__file__).parent
        second.run("mount", "-t", "tmpfs", "none", package)
        with pytest.raises(WherefixError, match=f"node {SECOND} has no wherefix"):
            pool.forget(1)
        second.run("touch", package / "__init__.py")
        with pytest.raises(WherefixError, match=f"node {SECOND} has another version of wherefix"):
            ask(coordinator, shop)
        second.run("umount", package)
        shutil.rmtree(second.home / "cache")
        assert ask(coordinator, shop) == expected

        # It may hold them all, if the other worker was still reading the history.
        assert 1 in {held.worker for held in pool.held.values()}
        submit, kills = pool.executor.submit, []

        def kill_the_node_during_search(worker, request):
            if type(request).__name__ == "Search" and not kills:
                kills.append(second.kill())
            return submit(worker, request)

        pool.executor.submit = kill_the_node_during_search
        assert ask(coordinator, shop) == expected
        assert len(named("ray::Actor", head.process)) == 2
    wait_until(lambda: not named("ray::Actor", head.process))
