"""A kept repository skips git's search for untracked files, and must still see what a new one sees."""

import os
import shutil
import time

import pytest

from io_bounded.errors import WherefixError
from io_bounded.snapshot.disk import SETTLED_NANOSECONDS, Disk
from io_bounded.snapshot.folder_watch import FolderWatch
from io_bounded.snapshot.repository import Repository
from tests.repos import Repo

TRACKED = {".gitignore": "*.log\nbuild/\nout/*\n!out/*.py\n", "a.py": "a", "pkg/b.py": "b", "was_file": "x"}
UNTRACKED = {
    "was_file": None,
    "was_file/deep/c.py": "c",
    "new/deep/d.py": "d",
    "logs/old/x.log": "",
    "build/lib/e.py": "e",
    "out/x.o": "",
    "own/.gitignore": "*\n",
    "own/sub/f.py": "f",
    "private/g.py": "g",
    "h.swp": "",
    "BUILD/i.py": "i",
    ":(top)build/j.py": "j",
    ".git/info/exclude": "private\n",
    ".git/personal": "*.swp\n",
}


def write(files):
    return lambda repo: repo.write(files)


def git(command):
    return lambda repo: repo.git(*command.split())


def create_and_restore_the_time(repo):
    before = (repo.path / "pkg").stat()
    repo.write({"pkg/n.py": "n"})
    os.utime(repo.path / "pkg", ns=(before.st_atime_ns, before.st_mtime_ns))


def nest(repo):
    Repo(repo.path / "new")


def ignore_through_a_link(repo):
    (repo.path / ".git/personal").unlink()
    (repo.path / ".git/personal").symlink_to("info/exclude")


def add_submodule(repo):
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},new")


def keep_rules_in_the_index(repo):
    repo.write({"pkg/.gitignore": "!build/\n", "pkg/build/n.py": "n"})
    repo.git("add", "pkg/.gitignore")
    repo.git("update-index", "--skip-worktree", "pkg/.gitignore")
    repo.write({"pkg/.gitignore": None})


# Two changes each. The second comes once the watch has had time to trust what the first left.
STORIES = {
    "top": (write({"n.py": "n"}), write({"n.py": None})),
    "time restored": (create_and_restore_the_time, write({"new/deep/d.py": "D"})),
    "new folder": (write({"pkg/x/y/n.py": "n"}), write({"pkg/x/y/m.py": "m"})),
    "empty folders": (write({"empty/inner/n.py": "n"}), write({"logs/old/n.py": "n"})),
    "odd folders": (write({"was_file/deep/n.py": "n"}), write({":(top)build/n.py": "n"})),
    "partly ignored": (write({"out/n.py": "n"}), lambda repo: shutil.rmtree(repo.path / "new")),
    "renamed": (lambda repo: (repo.path / "new").rename(repo.path / "old"), write({"old/deep/n.py": "n"})),
    "rules edited": (write({".gitignore": "*.log\n"}), write({"build/lib/n.py": "n"})),
    "rules that hide themselves": (write({"own/.gitignore": ".*\n"}), write({"own/sub/n.py": "n"})),
    "rules created": (write({"new/.gitignore": "deep\n"}), write({"new/.gitignore": "peep\n"})),
    "rules deleted": (write({"own/.gitignore": None}), write({"own/sub/n.py": "n"})),
    "info/exclude": (write({".git/info/exclude": "nothing\n"}), write({"private/n.py": "n"})),
    "personal rules": (ignore_through_a_link, write({".git/info/exclude": "h.swp\n"})),
    "other personal rules": (git("config core.excludesFile .git/later"), write({".git/later": "new\n"})),
    "case": (git("config core.ignoreCase true"), git("config core.ignoreCase false")),
    "index": (git("add -f build"), git("rm -rq --cached build pkg")),
    "nested repository": (nest, write({"new/.git/HEAD": "damaged"})),
    "submodule": (add_submodule, git("update-index --force-remove new")),
    "rules in the index": (keep_rules_in_the_index, write({"pkg/build/m.py": "m"})),
}


def settle():
    time.sleep(SETTLED_NANOSECONDS / 1e9 + 0.05)


def seen(repository):
    snapshot = repository.snapshot()
    return snapshot.blobs, snapshot.on_disk, snapshot.skipped


def test_a_kept_or_cached_watch_sees_what_a_new_repository_sees(tmp_path, monkeypatch):
    """The stories run side by side, so that they share the waits."""
    monkeypatch.setattr("io_bounded.snapshot.work_tree.FEWEST_FILES", 0)
    model = Repo(tmp_path / "model", "--template=")
    model.commit("first", TRACKED)
    model.write(UNTRACKED)
    model.git("config", "core.excludesFile", ".git/personal")
    (model.path / "empty/inner").mkdir(parents=True)
    repos = {name: Repo(shutil.copytree(model.path, tmp_path / str(n))) for n, name in enumerate(STORIES)}
    kept = {name: Repository(repo.path) for name, repo in repos.items()}
    for step in range(2):
        settle()
        for name, repo in repos.items():
            before = [seen(kept[name]) for _ in range(2)][-1]
            assert before == seen(Repository(repo.path, keeps_listings=True))
            STORIES[name][step](repo)
            assert before != (after := seen(Repository(repo.path))) == seen(kept[name]), (name, step)
            assert after == seen(Repository(repo.path, keeps_listings=True)), (name, step)


def test_git_is_not_asked_again_until_a_folder_changes_nor_after_it_fails(repo, tmp_path, monkeypatch):
    repo.commit("first", TRACKED)
    repo.write({"build/x.o": "", "new.py": "n"})
    spy = tmp_path / "bin/git"
    spy.parent.mkdir()
    real, refusal = shutil.which("git"), tmp_path / "refusal"
    spy.write_text(
        f'#!/bin/sh\ncase "$*" in *--others*) test -e "{refusal}" && exit 9;; esac\nexec "{real}" "$@"\n'
    )
    spy.chmod(0o755)
    monkeypatch.setenv("PATH", f"{spy.parent}{os.pathsep}{os.environ['PATH']}")
    settle()
    repository = Repository(repo.path)
    before = [seen(repository) for _ in range(2)][-1]
    monkeypatch.setattr("io_bounded.snapshot.work_tree.FEWEST_FILES", 0)
    Repository(repo.path, keeps_listings=True).snapshot()
    refusal.touch()
    repo.write({"build/y.o": ""})
    assert seen(repository) == seen(Repository(repo.path, keeps_listings=True)) == before
    repo.write({"pkg/n.py": "n"})
    settle()
    with pytest.raises(WherefixError, match="cannot list the working tree"):
        repository.snapshot()
    refusal.unlink()
    assert "pkg/n.py" in repository.snapshot().blobs


def test_young_folders_and_too_many_are_never_quiet(tmp_path):
    (tmp_path / "a/b").mkdir(parents=True)
    watches = [FolderWatch(Disk(tmp_path), lambda _: (), limit) for limit in (3, 2)]
    ahead = time.time() + 3600
    os.utime(tmp_path / "a/b", (ahead, ahead))
    assert not any(watch.is_quiet() for watch in watches * 2)
    os.utime(tmp_path / "a/b", (1, 1))
    settle()
    assert [watch.is_quiet() for watch in watches * 2] == [False, False, True, False]
