"""A run executes the user's test command with the tracer in each of its Python processes.

This is the only place where repository code runs. The tracer and its data live in a temporary folder.
"""

import contextlib
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from io_bounded.coverage.recording import Recording, read_coverage
from io_bounded.coverage.tally import Sources, Verdicts, contexts_by_line, find_sources, tally
from io_bounded.coverage.types import Spectrum
from io_bounded.credentials.masking import masked
from io_bounded.errors import WherefixError
from io_bounded.snapshot.repository import Snapshot

_OUTPUT_BYTES = 20_000  # the end of the output, where the traceback is


class _Event(msgspec.Struct):
    kind: str
    test: str
    text: str


@dataclass
class Run:
    """A finished command. Its `sources` can be read only inside `run_tests`."""

    sources: Sources
    verdicts: Verdicts
    notes: list[str]

    def spectrum(self) -> Spectrum:
        verdicts, notes = self.verdicts, list(self.notes)
        if not verdicts.failures:
            notes.append(
                "no test failed; add a test that shows the bug, or make the script raise or exit non-zero"
            )
            return Spectrum({}, [], len(verdicts.passing), "", notes)
        counted = ((path, tally(contexts_by_line(held), verdicts)) for path, held in self.sources.items())
        files = {path: spectrum for path, spectrum in counted if spectrum.lines}
        if len(self.sources) == 1 or not files:
            notes.append(
                "the failing tests ran little or none of this repository; if they import an installed copy, "
                "install the checkout with `pip install -e .`"
            )
        return Spectrum(files, sorted(verdicts.failures), len(verdicts.passing), verdicts.tracebacks(), notes)


def spectrum_of_run(command: str, seconds: float, snapshot: Snapshot) -> Spectrum:
    repository = snapshot.repository
    if repository.root == repository.git_dir or (
        snapshot.commit is not None and repository.snapshot().blobs != snapshot.blobs
    ):
        raise WherefixError("--run-tests needs the files on disk; check that revision out and drop --rev")
    with run_tests(command, seconds, snapshot) as run:
        return run.spectrum()


@contextlib.contextmanager
def run_tests(command: str, seconds: float, snapshot: Snapshot) -> Iterator[Run]:
    root = snapshot.repository.root
    with tempfile.TemporaryDirectory(prefix="wherefix-", ignore_cleanup_errors=True) as temporary:
        tracer = Path(temporary).resolve()
        _install(tracer, root)
        status = _execute(command, seconds, root, tracer)
        recordings = [
            read_coverage(file, file)
            for file in sorted(tracer.glob("coverage.*"))
            if "-journal" not in file.name
        ]
        yield _interpret(command, status, tracer, recordings, find_sources(recordings, snapshot))


def _install(tracer: Path, root: Path) -> None:
    package = tracer / "wherefix_tracer"
    package.mkdir()
    for module in Path(__file__).with_name("tracer").glob("*.py"):
        shutil.copyfile(module, package / module.name)
    (tracer / "sitecustomize.py").write_text("from wherefix_tracer.startup import start\n\nstart()\n")
    (tracer / "root").write_bytes(os.fsencode(root))


def _environment(tracer: Path) -> dict[str, str]:
    def before(variable: str, value: str, separator: str) -> str:
        return separator.join(filter(None, (value, os.environ.get(variable))))

    cache = shlex.quote(f"cache_dir={tracer / 'pytest'}")
    return os.environ | {
        "PYTHONPATH": before("PYTHONPATH", str(tracer), os.pathsep),
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTEST_PLUGINS": before("PYTEST_PLUGINS", "wherefix_tracer.follow_pytest", ","),
        "PYTEST_ADDOPTS": before("PYTEST_ADDOPTS", f"-o {cache}", " "),
        # The sys.monitoring core reports a line only the first time that it runs.
        "COVERAGE_CORE": "ctrace",
        "COVERAGE_FILE": str(tracer / "displacing"),
    }


def _execute(command: str, seconds: float, root: Path, tracer: Path) -> int:
    # `PYTHONPATH=src pytest` would otherwise push the tracer off the path.
    prefix = shlex.quote(f"{tracer}{os.pathsep}")
    line = re.sub(r"(?<![\w$])PYTHONPATH=", lambda assignment: assignment[0] + prefix, command)
    with (tracer / "output").open("wb") as output, _exit_on_termination():
        process = subprocess.Popen(
            line,
            shell=True,
            cwd=root,
            env=_environment(tracer),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        try:
            return process.wait(seconds)
        except subprocess.TimeoutExpired:
            unfinished = _unfinished(_events(tracer))
            where = f" in {unfinished[0]}" if unfinished else ""
            raise WherefixError(
                f"the test command was still running{where} after {seconds:g} s and was ended; "
                "run fewer tests or raise the time limit"
            ) from None
        finally:
            _end_group(process)


@contextlib.contextmanager
def _exit_on_termination() -> Iterator[None]:
    """The command has a session of its own, so a signal that ends us must unwind to end it too."""
    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    fatal = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def _end_group(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True, check=False)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _events(tracer: Path) -> list[_Event]:
    # What follows the last newline is empty, or was cut off when its process died.
    rows = (row for file in sorted(tracer.glob("events.*")) for row in file.read_bytes().split(b"\n")[:-1])
    return [msgspec.json.decode(row, type=_Event) for row in rows]


def _unfinished(events: list[_Event]) -> list[str]:
    started = {event.test for event in events if event.kind == "started"}
    return sorted(started - {event.test for event in events if event.kind != "started"})


def _output_tail(tracer: Path) -> str:
    with (tracer / "output").open("rb") as output:
        output.seek(max(0, output.seek(0, os.SEEK_END) - _OUTPUT_BYTES))
        return masked(output.read()).decode(errors="replace")


def _interpret(command: str, status: int, tracer: Path, recordings: list[Recording], sources: Sources) -> Run:
    events = _events(tracer)
    reported: dict[str, dict[str, str]] = defaultdict(dict)  # kind, then test, to text
    for event in events:
        reported[event.kind].setdefault(event.test, event.text)
    crashed = _unfinished(events)
    verdicts = Verdicts(failures=dict.fromkeys(crashed, "") | reported["failed"])
    verdicts.passing = reported["passed"].keys() - verdicts.failures.keys()
    notes = [f"the process died in {test}, so the lines of that test are lost" for test in crashed]
    is_script = not (reported["started"] or reported["failed"])

    if reported["displaced"] or (tracer / "displacing").exists():
        raise WherefixError("the test command starts coverage itself; give it without `coverage run`")
    if is_script:
        output = _output_tail(tracer)
        rows = [row.strip("=! ") for row in output.splitlines() if row.strip()]
        complaints = [row for row in rows if "error" in row.lower()]
        last_words = (complaints or rows or ["no output"])[-1][:200]
        ending = f"(exit status {status}: {last_words})"
        if reported["missing"] and not sources:
            python = reported["missing"][""]
            raise WherefixError(
                f"{python} has no coverage 5 or later; install it with `{python} -m pip install -U coverage`"
            )
        if reported["runner"]:
            raise WherefixError(f"the test command ran no test {ending}; try it in the repository's root")
        if not sources:
            raise WherefixError(
                f"the test command ran no Python code of this repository {ending}; it must start Python 3.6 "
                "or later, without -I, -E or -S, and import the checkout rather than an installed copy"
            )
        if status != 0:
            verdicts.failures[command] = output
        else:
            verdicts.passing.add(command)

    for context in {context for recording in recordings for context in recording.contexts}:
        test, _, phase = context.rpartition("\t")
        if phase == "import" or not (test or is_script):
            verdicts.at_import.add(context)
        if phase != "ignore" and (test or is_script):
            verdicts.test_of[context] = test or command
    return Run(sources, verdicts, notes)
