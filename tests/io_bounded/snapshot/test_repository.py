import os
import pickle
import shutil
import subprocess

import pytest

from io_bounded.errors import WherefixError
from io_bounded.snapshot.inventory import MAX_FILE_BYTES, Unreadable
from io_bounded.snapshot.repository import Repository
from tests.repos import DAY, START, Repo

FILES = {"a.py": "a\n", "pkg/b.py": "b\n"}


def refusal(snapshot, path):
    with pytest.raises(Unreadable) as caught:
        snapshot.read(path)
    error = pickle.loads(pickle.dumps(caught.value))  # Workers send it between processes.
    return error.reason, error.permanent


def make_tree(repo, rows):
    command = ["git", "mktree", "--missing"]
    made = subprocess.run(
        command, cwd=repo.path, input="\n".join(rows), capture_output=True, text=True, check=True
    )
    return made.stdout.strip()


@pytest.mark.parametrize("inside", [".", "pkg", ".git/objects"])
def test_it_is_found_from_any_subfolder(repo, inside):
    repo.commit("first", FILES)
    (repo.path / "pkg/.git").mkdir()
    found = Repository(repo.path / inside)
    assert (found.root, found.git_dir, found.common_dir) == (
        repo.path,
        repo.path / ".git",
        repo.path / ".git",
    )


def test_a_revision_ignores_later_commits_and_edits(repo):
    first = repo.commit("first", FILES)
    repo.git("tag", "-a", "-m", "one", "v1")
    repo.commit("second", {"a.py": "later\n", "c.py": "c\n"})
    repo.write({"pkg/b.py": "edited\n"})
    repository = Repository(repo.path)
    snapshot = repository.snapshot("v1")
    assert snapshot.commit == first
    assert snapshot.blobs == {path: repo.git("rev-parse", f"{first}:{path}") for path in FILES}
    assert snapshot.read("pkg/b.py") == b"b\n"
    assert repository.commit_time("v1") == START + DAY


def test_a_bare_repository_without_config_behind_a_link_gives_head(repo, tmp_path):
    head = repo.commit("first", FILES)
    bare = tmp_path / "bare"
    repo.git("clone", "-q", "--bare", ".", str(bare))
    (bare / "config").unlink()
    (tmp_path / "link").symlink_to(bare)
    root = Repository(tmp_path / "link/refs").root
    snapshot = Repository(root).snapshot()
    assert (root, snapshot.commit, list(snapshot.blobs)) == (bare, head, list(FILES))

    (bare / "HEAD").write_text("ref: refs/heads/gone\n")
    with pytest.raises(WherefixError, match="--rev"):
        Repository(bare).snapshot()


def test_a_linked_worktree_has_its_own_head_and_files(repo, tmp_path):
    first = repo.commit("first", FILES)
    repo.commit("second", {"c.py": "c\n"})
    repo.git("worktree", "add", "-q", str(tmp_path / "linked"), first)
    (tmp_path / "linked/new.py").write_text("new")
    repository = Repository(tmp_path / "linked/pkg")
    snapshot = repository.snapshot()
    assert (repository.root, repository.common_dir) == (tmp_path / "linked", repo.path / ".git")
    assert (snapshot.commit, list(snapshot.blobs)) == (first, ["a.py", "new.py", "pkg/b.py"])
    assert Repository(repository.git_dir).snapshot().commit == first


def test_configuration_cannot_move_the_working_tree(repo, tmp_path):
    repo.commit("first", FILES)
    (tmp_path / "private.txt").write_text("private")
    repo.git("config", "core.worktree", str(tmp_path))
    assert list(Repository(repo.path).snapshot().blobs) == list(FILES)


def test_bad_paths_are_named(repo):
    repo.commit("first", FILES)
    (repo.path / "loop").symlink_to("loop")
    for name, message in {
        "gone": "no such repository",
        "loop": "no such repository",
        "a.py": "is a file",
    }.items():
        with pytest.raises(WherefixError, match=message):
            Repository(repo.path / name)


@pytest.mark.parametrize(
    "rev", ["nowhere", "", "--all", "HEAD:a.py", "HEAD~9", "a\0b", "HEAD\0", "\udcff", "0" * 40]
)
def test_a_bad_revision_is_named(repo, rev):
    repo.commit("first", FILES)
    with pytest.raises(WherefixError, match="no such revision"):
        Repository(repo.path).snapshot(rev)


def test_sha256_is_refused(tmp_path):
    with pytest.raises(WherefixError, match="SHA-256 repositories are not supported"):
        Repository(Repo(tmp_path / "new", "--object-format=sha256").path)


def test_an_unknown_storage_of_refs_is_refused(repo):
    (repo.path / ".git/config").write_text(
        "[core]\nrepositoryformatversion = 1\n[extensions]\nrefStorage = abacus\n"
    )
    (repo.path / ".git/HEAD").write_text("ref: refs/heads/.invalid\n")
    with pytest.raises(WherefixError, match="stored as 'abacus', which is not supported"):
        Repository(repo.path)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_another_users_repository_is_refused(repo):
    os.chown(repo.path, 12345, 12345)
    with pytest.raises(WherefixError, match=r"safe\.directory"):
        Repository(repo.path)


def test_a_worktree_whose_repository_is_gone_is_a_plain_folder(tmp_path):
    (tmp_path / ".git").write_text("gitdir: gone\n")
    (tmp_path / "a.py").write_text("a")
    snapshot = Repository(tmp_path).snapshot()
    assert (snapshot.commit, list(snapshot.blobs)) == (None, ["a.py"])


def test_content_without_text_is_refused_for_good(repo):
    reasons = {"image.png": "binary", "model.bin": "Git LFS pointer", "huge.txt": "larger than 1.5 MiB"}
    repo.commit(
        "first",
        {
            "image.png": b"PNG\0",
            "model.bin": "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n",
            "huge.txt": b"x" * (MAX_FILE_BYTES + 1),
            "largest.txt": b"x" * MAX_FILE_BYTES,
        },
    )
    snapshot = Repository(repo.path).snapshot()
    for path, reason in reasons.items():
        assert refusal(snapshot, path) == (reason, True)
    assert len(snapshot.read("largest.txt")) == MAX_FILE_BYTES
    assert refusal(snapshot, "../repo/largest.txt") == ("no such file in the snapshot", False)


def test_a_disk_file_must_still_be_what_the_snapshot_saw(repo, tmp_path):
    repo.write(dict.fromkeys(["edited", "deleted", "pipe", "moved/file"], "x"))
    snapshot = Repository(repo.path).snapshot()
    repo.write({"edited": "y", "deleted": None, "pipe": None})
    os.mkfifo(repo.path / "pipe")
    shutil.move(repo.path / "moved", tmp_path / "outside")
    (repo.path / "moved").symlink_to(tmp_path / "outside")
    assert {path: refusal(snapshot, path) for path in snapshot.blobs} == {
        "deleted": ("deleted since the snapshot was taken", False),
        "edited": ("changed since the snapshot was taken", False),
        "moved/file": ("symbolic link", False),
        "pipe": ("not a regular file", False),
    }


@pytest.mark.parametrize("old_style", [False, True])
def test_a_partial_clone_reports_missing_blobs_and_fetches_nothing(repo, tmp_path, old_style):
    first = repo.commit("first", FILES)
    repo.commit("second", {"a.py": "later\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = tmp_path / "clone"
    repo.git("clone", "-q", "--bare", "--filter=blob:none", repo.path.as_uri(), str(clone))
    if old_style:
        repo.git("-C", str(clone), "config", "extensions.partialClone", "origin")
    snapshot = Repository(clone).snapshot(first)
    assert list(snapshot.blobs) == list(FILES)
    assert refusal(snapshot, "a.py") == ("missing from the object store", False)


def test_a_shallow_clone_says_so(repo, tmp_path):
    first = repo.commit("first", FILES)
    repo.commit("second", {})
    repo.git("clone", "-q", "--depth=1", repo.path.as_uri(), str(tmp_path / "clone"))
    clone = Repository(tmp_path / "clone")
    assert (clone.is_shallow, Repository(repo.path).is_shallow) == (True, False)
    assert list(clone.snapshot().blobs) == list(FILES)
    with pytest.raises(WherefixError, match="deepen"):
        clone.snapshot(first)


def test_odd_tree_entries_are_reported(repo):
    blob = "1" * 40
    tree = make_tree(repo, [f"100644 blob {blob}\t..", f"040000 tree {'2' * 40}\tabsent"])
    snapshot = Repository(repo.path).snapshot(repo.git("commit-tree", "-m", "odd", tree))
    assert snapshot.blobs == {}
    assert snapshot.skipped == {
        "..": "name that git would not check out",
        "absent": "folder is missing from the object store",
    }


def test_too_many_files_are_refused(repo):
    tree = make_tree(repo, [f"100644 blob {'1' * 40}\t{number}" for number in range(1000)])
    for _ in range(3):
        tree = make_tree(repo, [f"040000 tree {tree}\t{number}" for number in range(1000)])
    with pytest.raises(WherefixError, match="more than 1,000,000 files"):
        Repository(repo.path).snapshot(repo.git("commit-tree", "-m", "a trillion files", tree))
