"""The git program, run so that no configuration but ours applies.

Git's configuration can name commands (fsmonitor, hooks, pagers, filters, textconv, gpg, transports) and
change every output format. Rather than switch each off, git runs in a temporary git directory that
borrows the repository's objects and nothing else. It has no refs: name commits by their ids.
"""

import hashlib
import json
import os
import shutil
import subprocess
import tempfile
import threading
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from io_bounded.errors import WherefixError

GIT_MISSING = "the git program is not installed"

# They would point git elsewhere, and it does not check the owner of a repository that it is pointed to.
_PLACE_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_CONFIG")
_USER_SECONDS = 10  # it takes milliseconds, unless a file that git reads is a pipe
_CONFIG = """\
[core]
    repositoryFormatVersion = 0
    quotePath = false
    fileMode = false
    deltaBaseCacheLimit = 64m
    packedGitWindowSize = 16m
    packedGitLimit = 128m
[log]
    mailmap = false
"""


class GitFolders(Protocol):
    """Where a repository keeps its files and its objects."""

    root: Path
    git_dir: Path | None
    common_dir: Path


class DiffDriver(NamedTuple):
    """How git finds the definition above a hunk, in the files with these extensions."""

    name: str
    extensions: str  # separated by spaces
    headers: tuple[str, ...] = ()  # `xfuncname` patterns, for a language that git has no driver for


class GitOutput(NamedTuple):
    stdout: bytes
    """What git wrote, up to the budget, even if it then failed."""
    cut: bool
    """Git was stopped, for writing too much (no error) or for taking too long (an error too)."""
    error: str
    """One line, empty on success."""


def run_git(
    repository: GitFolders,
    arguments: Sequence[str],
    *,
    stdin: bytes = b"",
    max_bytes: int,
    seconds: float,
    with_work_tree: bool = False,
    index_file: Path | None = None,
    with_reftable: bool = False,
    drivers: Sequence[DiffDriver] = (),
    trees: Sequence[bytes] = (),
) -> GitOutput:
    """Run a command that only reads. It sees the index and the files on disk only `with_work_tree`.

    `index_file` takes the place of the repository's own index.
    It sees the refs only `with_reftable`, in a repository that stores them so.
    `trees` are the contents of tree objects that exist for this command alone.
    """
    program = shutil.which("git")
    if program is None:
        return GitOutput(b"", False, GIT_MISSING)
    try:
        with tempfile.TemporaryDirectory(prefix="wherefix-git-") as folder:
            private = Path(folder)
            environment = _borrow_objects(repository, private)
            _configure(drivers, private)
            if with_work_tree:
                environment |= _borrow_work_tree(repository, private)
            if index_file:
                environment["GIT_INDEX_FILE"] = str(index_file)
            if with_reftable:
                environment |= _borrow_reftable(repository, private)
            if with_work_tree or trees:  # Expanding a sparse index makes git store trees too.
                environment |= _own_objects(repository, private, trees)
            (private / "stdin").write_bytes(stdin)
            command = [str(Path(program).absolute()), "--no-pager", *arguments]
            return _run(command, private, environment, max_bytes, seconds)
    except OSError as error:
        return GitOutput(b"", False, f"git could not be run: {error}")


def git_accepts(root: Path) -> bool:
    """Tell whether the user's git trusts the repository at `root`, whoever owns it."""
    return not _ask_as_user(root, ["rev-parse", "--git-dir"]).error


def user_settings(root: Path) -> dict[str, str]:
    """Return the configuration of the working tree at `root`, as the user's own git reads it.

    Only git knows all its sources: the environment can name files and values, and includes have conditions.
    Sections and keys are in lower case. A key without a value is "true".
    """
    output = _ask_as_user(root, ["--git-dir=.git", "config", "--list", "-z"])
    if output.error:
        raise WherefixError(f"cannot read git's configuration ({output.error}): check `git config --list`")
    entries = (entry.partition("\n") for entry in os.fsdecode(output.stdout).split("\0")[:-1])
    return {name: value if has_value else "true" for name, has_value, value in entries}


def _ask_as_user(root: Path, arguments: list[str]) -> GitOutput:
    """Only these calls see the user's environment and configuration, and they run nothing that those name."""
    program = shutil.which("git")
    if program is None:
        return GitOutput(b"", False, GIT_MISSING)
    environment = {name: value for name, value in os.environ.items() if name not in _PLACE_VARIABLES}
    command = [program, "--no-pager", "-C", str(root), *arguments]
    try:
        done = subprocess.run(
            command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=_USER_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return GitOutput(b"", False, f"git could not be run: {error}")
    return GitOutput(done.stdout, False, _cause(done.stderr, done.returncode) if done.returncode else "")


def _cause(stderr: bytes, status: int) -> str:
    complaints = stderr.decode(errors="replace").strip().splitlines()
    causes = [line for line in complaints if line.startswith("fatal:")] or complaints
    return causes[0] if causes else f"git ended with status {status}"


def tree_id(content: bytes) -> str:
    return hashlib.sha1(_tree_object(content), usedforsecurity=False).hexdigest()


def _tree_object(content: bytes) -> bytes:
    return b"tree %d\0%b" % (len(content), content)


def _borrow_objects(repository: GitFolders, private: Path) -> dict[str, str]:
    """Make `private` a git directory, and return the whole environment for git to use it."""
    (private / "refs").mkdir()
    (private / "info").mkdir()
    (private / "HEAD").write_bytes(b"ref: refs/heads/unborn\n")
    shallow = repository.common_dir / "shallow"
    if shallow.is_file():
        shutil.copyfile(shallow, private / "shallow")
    needed_to_start = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH", "DEVELOPER_DIR")
    return {name: os.environ[name] for name in needed_to_start if name in os.environ} | {
        "HOME": str(private),
        "LC_ALL": "C",
        "GIT_DIR": str(private),
        "GIT_OBJECT_DIRECTORY": str(repository.common_dir / "objects"),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_ATTR_NOSYSTEM": "1",
        "GIT_ALLOW_PROTOCOL": "",
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_FLUSH": "0",
    }


def _configure(drivers: Sequence[DiffDriver], private: Path) -> None:
    config, attributes = _CONFIG, ""
    for name, extensions, headers in drivers:
        attributes += "".join(f"*.{extension} diff={name}\n" for extension in extensions.split())
        if headers:
            patterns = r"\n".join(header.replace(r"\t", "\t").replace("\\", r"\\") for header in headers)
            config += f'[diff "{name}"]\nxfuncname = "{patterns}"\n'
    (private / "config").write_bytes(config.encode())
    (private / "info" / "attributes").write_bytes(attributes.encode())


def _borrow_work_tree(repository: GitFolders, private: Path) -> dict[str, str]:
    assert repository.git_dir is not None
    # Git touches the shared half of a split index whenever it reads it, so it gets a copy.
    for shared in repository.git_dir.glob("sharedindex.*"):
        if shared.is_file():
            shutil.copyfile(shared, private / shared.name)
    if (attributes := repository.common_dir / "info" / "attributes").is_file():
        shutil.copyfile(attributes, private / "info" / "attributes")
    return {"GIT_WORK_TREE": str(repository.root), "GIT_INDEX_FILE": str(repository.git_dir / "index")}


def _borrow_reftable(repository: GitFolders, private: Path) -> dict[str, str]:
    """Copy the tables of refs. A linked worktree has its HEAD in tables of its own."""
    assert repository.git_dir is not None
    own = private if repository.git_dir == repository.common_dir else private / "worktrees" / "own"
    for original, copy in {repository.common_dir: private, repository.git_dir: own}.items():
        (copy / "reftable").mkdir(parents=True)
        for table in (original / "reftable").iterdir():
            if table.is_file() and table.resolve() == table:
                shutil.copyfile(table, copy / "reftable" / table.name)
    if own != private:
        (own / "commondir").write_bytes(b"../..\n")
        shutil.copyfile(private / "HEAD", own / "HEAD")
    with (private / "config").open("a") as config:
        config.write("[core]\nrepositoryFormatVersion = 1\n[extensions]\nrefStorage = reftable\n")
    return {"GIT_DIR": str(own)}


def _own_objects(repository: GitFolders, private: Path, trees: Sequence[bytes]) -> dict[str, str]:
    """Make new objects land in `private`, never in the repository."""
    (private / "objects").mkdir()
    for tree in trees:
        name = tree_id(tree)
        (private / "objects" / name[:2]).mkdir(exist_ok=True)
        (private / "objects" / name[:2] / name[2:]).write_bytes(zlib.compress(_tree_object(tree), 0))
    quoted_objects = json.dumps(str(repository.common_dir / "objects"), ensure_ascii=False)
    return {
        "GIT_OBJECT_DIRECTORY": str(private / "objects"),
        "GIT_ALTERNATE_OBJECT_DIRECTORIES": quoted_objects,
    }


def _run(
    command: list[str], private: Path, environment: dict[str, str], max_bytes: int, seconds: float
) -> GitOutput:
    # Input and complaints go through files, which leaves one pipe and no way to deadlock.
    with (
        (private / "stdin").open("rb") as stdin,
        (private / "stderr").open("wb") as stderr,
        subprocess.Popen(
            command,
            cwd=environment.get("GIT_WORK_TREE", private),
            env=environment,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=stderr,
        ) as process,
    ):
        assert process.stdout is not None
        late = threading.Event()

        def stop() -> None:
            late.set()
            process.kill()

        deadline = threading.Timer(seconds, stop)
        deadline.start()
        try:
            stdout = process.stdout.read(max_bytes + 1)
            if len(stdout) > max_bytes:
                return GitOutput(stdout[:max_bytes], True, "")
            status = process.wait()
        finally:
            deadline.cancel()
            process.kill()
    if status == 0:
        return GitOutput(stdout, False, "")
    if late.is_set():
        return GitOutput(stdout, True, f"git took more than {seconds:g} s")
    return GitOutput(stdout, False, _cause((private / "stderr").read_bytes(), status))
