import os
import shutil
import tempfile
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from io_bounded.errors import WherefixError
from io_bounded.snapshot.disk import SETTLED_NANOSECONDS
from io_bounded.snapshot.inventory import MAX_FILE_BYTES
from io_bounded.snapshot.repository import Repository
from tests.repos import Repo

FILES = {"a.py": "a\n", "pkg/b.py": "b\n", "web/c.js": "c\n"}


def contents(snapshot):
    return {path: snapshot.read(path).decode() for path in snapshot.blobs}


def footprint(folder):
    """Expanding a sparse index, git renews the time of the trees that it finds already stored."""
    return {path: "objects" in path.parts or path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_edits_and_untracked_files_are_in_and_ignored_and_deleted_ones_out(repo, tmp_path):
    head = repo.commit("first", FILES | {"kept.log": "tracked\n"})
    (tmp_path / "personal").write_text("*.swp\n")
    repo.git("config", "core.excludesFile", str(tmp_path / "personal"))
    repo.write(
        {
            ".gitignore": "*.log\n",
            ".git/info/exclude": "notes\n",
            "staged.py": "staged\n",
            "meant.py": "meant\n",
        }
    )
    repo.git("add", "staged.py")
    repo.git("add", "--intent-to-add", "meant.py")
    repo.write({"a.py": "A\n", "web/c.js": None, "new/d.py": "d\n", "x.log": "", "x.swp": "", "notes": ""})
    snapshot = Repository(repo.path).snapshot()
    assert list(snapshot.blobs) == [
        ".gitignore",
        "a.py",
        "kept.log",
        "meant.py",
        "new/d.py",
        "pkg/b.py",
        "staged.py",
    ]
    assert contents(snapshot) == {path: (repo.path / path).read_text() for path in snapshot.blobs}
    assert snapshot.on_disk == {".gitignore", "a.py", "meant.py", "new/d.py"}
    assert snapshot.blobs["a.py"] == repo.git("hash-object", "a.py")
    assert (snapshot.commit, snapshot.skipped) == (head, {})


def test_a_kept_repository_sees_every_edit(repo):
    repo.commit("first", FILES)
    repo.write({"new.py": "1"})
    time.sleep(SETTLED_NANOSECONDS / 1e9)  # Only settled files are remembered.
    repository = Repository(repo.path)
    assert [contents(repository.snapshot()) for _ in range(3)] == [FILES | {"new.py": "1"}] * 3
    repo.write({"web/c.js": None})
    assert "web/c.js" not in repository.snapshot().blobs
    repo.write({"web/c.js": FILES["web/c.js"]})
    before = (repo.path / "new.py").stat()
    repo.write({"new.py": "2", "a.py": "A\n"})
    os.utime(repo.path / "new.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert contents(repository.snapshot()) == FILES | {"new.py": "2", "a.py": "A\n"}
    head = repo.commit("second", {"new.py": None})
    snapshot = repository.snapshot()
    assert (snapshot.commit, contents(snapshot)) == (head, FILES | {"a.py": "A\n"})


def test_no_commits_yet(repo):
    repo.write(FILES)
    snapshot = Repository(repo.path).snapshot()
    assert (snapshot.commit, contents(snapshot)) == (None, FILES)


def test_a_conflicted_file_is_read_as_it_is_on_disk(repo):
    repo.commit("first", FILES)
    repo.git("checkout", "-q", "-b", "other")
    repo.commit("theirs", {"a.py": "theirs\n"})
    repo.git("checkout", "-q", "main")
    repo.commit("ours", {"a.py": "ours\n"})
    repo.git("merge", "other", check=False)
    conflict = "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> other\n"
    assert contents(Repository(repo.path).snapshot()) == FILES | {"a.py": conflict}


@pytest.mark.parametrize(
    "command",
    [
        "status",
        "sparse-checkout set pkg",
        "sparse-checkout set --sparse-index pkg",
        "update-index --split-index",
        "update-index --index-version 4",
        "update-index --untracked-cache",
        "update-index --assume-unchanged pkg/b.py",
        "update-index --skip-worktree pkg/b.py",
    ],
)
def test_every_form_of_index_is_read_and_nothing_is_written(repo, command):
    repo.commit("first", FILES)
    repo.git(*command.split())
    repo.write({"pkg/b.py": "edited\n"})
    repo.write({"pkg/staged.py": "x"})
    repo.git("add", "pkg/staged.py")
    repo.write({"pkg/staged.py": None})
    before = footprint(repo.path)
    snapshot = Repository(repo.path).snapshot()
    assert (contents(snapshot), snapshot.on_disk) == (FILES | {"pkg/b.py": "edited\n"}, {"pkg/b.py"})
    assert footprint(repo.path) == before


def test_a_sparse_partial_clone_lists_the_files_that_it_lacks(repo, tmp_path, monkeypatch):
    monkeypatch.delenv("GIT_NO_LAZY_FETCH", raising=False)  # The clone itself needs to fetch.
    repo.commit("first", FILES)
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = tmp_path / 'odd: "clöne"'
    repo.git("clone", "-q", "--sparse", "--filter=blob:none", repo.path.as_uri(), str(clone))
    repo.git("-C", str(clone), "sparse-checkout", "set", "--sparse-index", "pkg")
    snapshot = Repository(clone).snapshot()
    assert (list(snapshot.blobs), snapshot.read("pkg/b.py")) == (list(FILES), b"b\n")
    with pytest.raises(WherefixError, match="missing from the object store"):
        snapshot.read("web/c.js")


def test_converted_line_endings_are_no_edit(repo):
    repo.git("config", "core.autocrlf", "true")
    repo.commit("first", {"a.py": b"a\r\n"})
    os.utime(repo.path / "a.py", (1, 1))
    assert contents(Repository(repo.path).snapshot()) == {"a.py": "a\n"}


def test_a_damaged_index_is_named(repo):
    repo.commit("first", FILES)
    repo.write({".git/index": b"damaged" * 20})
    with pytest.raises(WherefixError, match=r"index.*--rev"):
        Repository(repo.path).snapshot()


@pytest.mark.parametrize("kind", ["revision", "tracked", "untracked", "plain"])
def test_odd_entries_work_or_are_reported(repo, tmp_path, kind):
    odd = dict.fromkeys(["-rf", "new\nline", "two words", "tab\t", "é.py", "d/" * 200 + "deep"], "x")
    repo.write(odd | {os.fsdecode(b"caf\xe9.py"): "x"})
    (tmp_path / "private").write_text("private")
    links = {"loop": "loop", "outside": tmp_path / "private", "parent": tmp_path}
    for name, target in links.items():
        (repo.path / name).symlink_to(target)
    inner = Repo(repo.path / "inner")
    inner.commit("inner", {"inner.py": "x"})
    committed = kind in ("revision", "tracked")
    if committed:
        repo.commit("first", {})
        inner.commit("moved on", {})
    if kind == "plain":
        shutil.rmtree(repo.path / ".git")
    snapshot = Repository(repo.path).snapshot("HEAD" if kind == "revision" else None)
    assert contents(snapshot) == odd | ({"inner/inner.py": "x"} if committed else {})
    assert snapshot.skipped == dict.fromkeys(links, "symbolic link") | {
        "caf\\xe9.py": "name is not UTF-8",
        **({} if committed else {"inner": "nested repository"}),
    }


def test_a_submodule_is_a_repository_of_its_own(repo, tmp_path):
    Repo(tmp_path / "library").commit("first", FILES)
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", str(tmp_path / "library"), "library")
    assert contents(Repository(repo.path / "library/pkg").snapshot()) == FILES


def test_tracked_files_replaced_by_something_else(repo, tmp_path):
    repo.commit("first", FILES | {"grown.txt": "x"})
    shutil.move(repo.path / "pkg", tmp_path / "outside")
    (tmp_path / "outside/b.py").write_text("private")
    (repo.path / "pkg").symlink_to(tmp_path / "outside")
    repo.write({"a.py": None, "web/c.js": None, "a.py/inside": "x", "grown.txt": b"x" * (MAX_FILE_BYTES + 1)})
    os.mkfifo(repo.path / "web/c.js")
    snapshot = Repository(repo.path).snapshot()
    assert contents(snapshot) == {"a.py/inside": "x"}
    assert snapshot.skipped == {
        "grown.txt": "larger than 1.5 MiB",
        "pkg": "symbolic link",
        "pkg/b.py": "symbolic link",
        "web/c.js": "not a regular file",
    }


def test_without_the_git_program_the_folder_is_walked(repo, monkeypatch):
    head = repo.commit("first", FILES)
    monkeypatch.setenv("PATH", str(repo.path))
    snapshot = Repository(repo.path).snapshot()
    assert (snapshot.commit, contents(snapshot)) == (head, FILES)
    assert "not installed" in snapshot.skipped[".git/index"]


def test_a_plain_folder_has_files_and_no_revisions(tmp_path):
    (tmp_path / ".gitignore").write_text("*a*a*a*a*a*a*a*a*b\n!\n[z-a]\n.gitignore\n")
    (tmp_path / ("a" * 200)).write_text("x")
    os.mkfifo(tmp_path / "pipe")
    repository = Repository(tmp_path)
    snapshot = repository.snapshot()
    assert (repository.git_dir, repository.common_dir, snapshot.commit) == (None, tmp_path, None)
    assert (contents(snapshot), snapshot.on_disk) == ({"a" * 200: "x"}, {"a" * 200})
    assert snapshot.skipped == {
        ".gitignore:1": "ignore pattern with more than 4 wildcards",
        "pipe": "not a regular file",
    }
    with pytest.raises(WherefixError, match="not a git repository"):
        repository.snapshot("HEAD")


patterns = st.sampled_from(
    ["*.log", "out/", "/out", "out/*", "out/**", "src/**/b.py", "b.py", "*", "*/", "src"]
)
ignore_files = st.lists(st.tuples(st.sampled_from(["", "!"]), patterns).map("".join), max_size=4).map(
    "\n".join
)


@settings(max_examples=40)
@given(ignore_files, ignore_files)
def test_a_plain_folder_ignores_what_git_would(outer, inner):
    files = {
        f"{folder}{name}": "x" for folder in ("", "out/", "src/", "src/out/") for name in ("a.log", "b.py")
    }
    with tempfile.TemporaryDirectory() as folder:
        repo = Repo(folder, "--template=")
        repo.write(files | {".gitignore": outer, "src/.gitignore": inner})
        expected = repo.git("ls-files", "--others", "--exclude-per-directory=.gitignore").split()
        shutil.rmtree(repo.path / ".git")
        assert list(Repository(Path(folder)).snapshot().blobs) == sorted(expected)
