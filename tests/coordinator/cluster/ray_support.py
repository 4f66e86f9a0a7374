"""What the tests of executors share: a small repository, and ways to watch and end processes."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import closing, suppress

import psutil
import pytest

from coordinator.session import Coordinator
from coordinator.settings import Question, Settings
from tests.repos import Repo
from wherefix.render import render

WHEREFIX = [sys.executable, "-P", "-m", "wherefix"]
DOMAINS = ("billing", "storage", "web")
ISSUE = """Invoice total is wrong after a refund

`compute_total` fails with "negative amount in ledger":

Traceback (most recent call last):
  File "/srv/web/views.py", line 5, in show_invoice
    return compute_total(invoice)
  File "/srv/billing/totals.py", line 5, in compute_total
    return sum(read_ledger(invoice))
ValueError: negative amount in ledger
"""
QUESTION = Question(issue=ISSUE)
_LEDGER = """
def read_ledger(invoice):
    if min(invoice.amounts) < {}:
        raise ValueError("negative amount in ledger")
    return invoice.amounts
"""


def make_shop(path):
    """Three domains that call each other, with a history and a file that cannot be searched."""
    repo = Repo(path)
    files = {
        f"{domain}/part_{n}.py": f"def {domain}_step_{n}(invoice):\n    return invoice.amounts[{n}]\n"
        for domain in DOMAINS
        for n in range(4)
    }
    files["wherefix.toml"] = "[domains]\n" + "".join(f'{name} = ["{name}/**"]\n' for name in DOMAINS)
    files["web/zebra.py"] = "def graze():\n    pass\n"  # no query outlines it
    files["storage/dump.py"] = b"\0binary"
    files["storage/ledger.py"] = _LEDGER.format(1)
    files["billing/totals.py"] = """
        from storage.ledger import read_ledger


        def compute_total(invoice):
            return sum(read_ledger(invoice))
        """
    repo.commit("Start", files)
    view = """
        from billing.totals import compute_total


        def show_invoice(invoice):
            return compute_total(invoice)
        """
    repo.commit("Show the total of an invoice", {"web/views.py": view})
    repo.commit("Fix a zero amount in the ledger", {"storage/ledger.py": _LEDGER.format(0)})
    return repo


def ask(coordinator, repo, question=QUESTION):
    return render(coordinator.locate(repo.path, question).result, "json")


def local_answer(repo, question=QUESTION):
    """From a cache of its own, so that the test's stays as it is."""
    with pytest.MonkeyPatch.context() as patch, closing(Coordinator(Settings(executor="local"))) as local:
        patch.setenv("WHEREFIX_CACHE", str(repo.path.parent / "local-cache"))
        return ask(local, repo, question)


def prepare(coordinator, repo):
    return coordinator.indexer.prepare(coordinator.indexer.snapshot(repo.path, None))


def before_git_log(folder, command):
    """A PATH whose git runs a shell command before `git log`, which is first called while indexing."""
    folder.mkdir()
    script = f'#!/bin/sh\nif [ "$2" = log ]; then\n{command}\nfi\nexec {shutil.which("git")} "$@"\n'
    (folder / "git").write_text(script)
    (folder / "git").chmod(0o755)
    return f"{folder}{os.pathsep}{os.environ['PATH']}"


def named(prefix, ancestor):
    """The descendants of a process whose command starts so."""
    found = []
    for process in ancestor.children(recursive=True):
        with suppress(psutil.Error):
            if " ".join(process.cmdline()).startswith(prefix):
                found.append(process)
    return found


def living(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def wait_until(condition):
    """The limit only ends a test that would hang."""
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


def require_namespaces(*tools):
    for tool in ("unshare", "ip", *tools):
        if shutil.which(tool) is None:
            pytest.skip(f"{tool} is not installed")
    key_id = (
        "ip link add v0 type veth peer name v1 && ip link add hub type bridge && mount -t tmpfs none /tmp"
    )
    tried = subprocess.run(["unshare", "-nmpf", "--mount-proc", "sh", "-c", key_id], capture_output=True)
    if tried.returncode:
        pytest.skip(f"namespaces cannot be made here: {tried.stderr.decode().strip()}")
