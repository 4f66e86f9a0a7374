"""A bench: a scratch checkout with a cache of its own, and whole processes timed in it."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from coordinator.cluster.shards import make_plan
from io_bounded.snapshot.repository import Repository
from partitions.roles import Role

Table = list[list[str]]  # the first row is the heading

_PEERS = Path(__file__).with_name("peers.py")
_WHEREFIX = Path(sys.executable).with_name("wherefix")


class Run(NamedTuple):
    seconds: float
    megabytes: float  # peak resident memory
    output: str
    cpu_seconds: float


def git(folder: Path, *arguments: str, given: str = "") -> str:
    return (
        subprocess.run(["git", *arguments], cwd=folder, input=given.encode(), check=True, capture_output=True)
        .stdout.decode()
        .strip()
    )


def clone(source: Path, target: Path) -> None:
    """Borrows its objects, and touches nothing in the source."""
    target.mkdir(parents=True)
    git(target, "init")
    (target / ".git/objects/info/alternates").write_text(f"{Repository(source).common_dir / 'objects'}\n")


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder, self.tree = folder, folder / "tree"
        self.cache, self.issue = folder / "cache", folder / "issue.txt"
        self.index: list[str] = []
        self.sources: list[str] = []

    def check_out(self, commit: str) -> None:
        """Also lists the files that wherefix indexes there, and the source files among them."""
        git(self.tree, "checkout", "--force", "--detach", commit)
        time.sleep(1)  # git reads every file that is as new as its index, until the index is written again
        git(self.tree, "status")
        plan = make_plan(Repository(self.tree).snapshot(), keep=False)
        self.index = list(plan.table.paths)
        self.sources = [path for path in self.index if plan.role_of(path) is Role.SOURCE]

    def empty_cache(self) -> None:
        shutil.rmtree(self.cache, ignore_errors=True)
        os.environ["WHEREFIX_CACHE"] = str(self.cache)

    def wherefix(self, *arguments: str | Path) -> Run:
        return self._timed([_WHEREFIX, *arguments])

    def locate(self) -> Run:
        return self.wherefix("locate", self.issue, "--executor", "local", "--format", "json")

    def peer(self, name: str, paths: Sequence[str]) -> Run:
        listing = self.folder / "paths"
        listing.write_text("\0".join(paths), "utf-8")
        return self._timed([sys.executable, "-P", _PEERS, name, listing, self.issue])

    def _timed(self, command: list[str | Path]) -> Run:
        environment = os.environ | {"WHEREFIX_CACHE": str(self.cache)}
        start = time.perf_counter()
        with subprocess.Popen(command, cwd=self.tree, env=environment, stdout=subprocess.PIPE) as process:
            assert process.stdout is not None
            output = process.stdout.read().decode()
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if os.waitstatus_to_exitcode(status) not in (0, 1):
            raise RuntimeError(f"{command} failed")
        return Run(seconds, usage.ru_maxrss / 1024, output, usage.ru_utime + usage.ru_stime)
