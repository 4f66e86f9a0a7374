"""An installation of wherefix, run in processes of its own through the command and the Python API."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from wherefix.bench.timing import CACHE_VARIABLE, timed

IN_PROCESS = ("--executor", "local")

# Reads one issue's file name a line, and prints an empty line when it has the answer.
_LOCATOR_PROGRAM = """
import pathlib, sys, wherefix
with wherefix.Locator(sys.argv[1], executor="local") as locator:
    for line in sys.stdin:
        locator.locate(pathlib.Path(line.rstrip()).read_text("utf-8"), rev=sys.argv[2] or None)
        print(flush=True)
"""


class Usage(NamedTuple):
    seconds: float
    megabytes: float  # peak resident memory


@dataclass(frozen=True)
class Installation:
    """A virtual environment's wherefix, with the repository that it is asked about and its own cache."""

    bin: Path
    source: Path | None  # a checkout to import in place of the environment's own code
    repo: Path
    rev: str | None
    cache: Path
    executor: tuple[str, ...] = IN_PROCESS

    def code_folder(self) -> Path:
        """Return the folder from which its processes import wherefix."""
        with self._start("python", "-P", "-c", "import wherefix; print(wherefix.__path__[0])") as process:
            return Path(process.communicate()[0].strip()).parent

    def first_answer(self, issue: Path) -> Usage:
        shutil.rmtree(self.cache, ignore_errors=True)
        return self.locate(issue)

    def locate(self, issue: Path) -> Usage:
        return Usage(*timed(partial(self._command, "locate", issue, "--format", "json")))

    def index(self) -> None:
        self._command("index")

    @contextmanager
    def locator(self) -> Iterator[Callable[[Path], None]]:
        """Keep a `Locator` open, and yield a function that asks it about an issue."""
        with self._start("python", "-P", "-c", _LOCATOR_PROGRAM, self.repo, self.rev or "") as process:

            def ask(issue: Path) -> None:
                assert process.stdin is not None and process.stdout is not None
                print(issue, file=process.stdin, flush=True)
                if not process.stdout.readline():
                    raise RuntimeError(f"the Locator of {self.bin} failed")

            yield ask

    def _command(self, *arguments: str | Path) -> float:
        """Run the command to its end, and return its peak memory in megabytes."""
        revision = ("--rev", self.rev) if self.rev else ()
        with self._start("wherefix", *arguments, "--repo", self.repo, *revision, *self.executor) as process:
            assert process.stdout is not None
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        # Status 1 means that nothing matched, but is also Python's status after a crash.
        if os.waitstatus_to_exitcode(status) not in (0, 1) or not output:
            raise RuntimeError(f"{process.args!r} failed")
        return usage.ru_maxrss / 1024

    def _start(self, program: str, *arguments: str | Path) -> subprocess.Popen[str]:
        # Python's variables could point at the other installation's code, or forbid it to keep bytecode.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        environment[CACHE_VARIABLE] = str(self.cache)
        if self.source:
            environment["PYTHONPATH"] = str(self.source)
        return subprocess.Popen(
            [self.bin / program, *arguments],
            cwd=self.cache.parent,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
