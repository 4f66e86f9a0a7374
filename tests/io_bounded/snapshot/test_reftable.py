import subprocess

import pytest

import wherefix
from io_bounded.errors import WherefixError
from io_bounded.snapshot.repository import Repository
from tests.repos import Repo
from tests.wherefix.program import CULPRIT, ISSUE, SHOP


@pytest.fixture
def repo(tmp_path):
    try:
        return Repo(tmp_path / "repo", "--ref-format=reftable")
    except subprocess.CalledProcessError:
        pytest.skip("only git 2.45 and later know reftables")


def test_revisions_and_tags_are_read_and_nothing_is_written(repo):
    assert Repository(repo.path).snapshot().commit is None
    first = repo.commit("First", {"a.py": "a"})
    repo.git("tag", "-a", "v1.0", "-m", "Release")
    second = repo.commit("Second", {"b.py": "b"})
    before = {path: path.stat().st_mtime_ns for path in repo.path.rglob("*")}
    repository = Repository(repo.path)
    assert (repository.snapshot().commit, repository.log.tags()) == (second, ["v1.0"])
    for rev in ("v1.0", "main~1", "HEAD@{1}", ":/First", first[:8], first):
        assert repository.commit_id(rev) == first
    for rev in ("absent", "", "--all", "main\nmain", "main\0"):
        with pytest.raises(WherefixError, match="no such revision"):
            repository.snapshot(rev)
    with pytest.raises(WherefixError, match="only has 2 entries"):
        repository.snapshot("HEAD@{9}")
    assert {path: path.stat().st_mtime_ns for path in repo.path.rglob("*")} == before


def test_a_linked_worktree_has_its_own_head_and_a_bare_clone_works(repo, tmp_path):
    first = repo.commit("First", {"a.py": "a"})
    repo.git("worktree", "add", "-q", str(tmp_path / "linked"))
    second = repo.commit("Second", {"b.py": "b"})
    linked = Repository(tmp_path / "linked")
    assert (linked.snapshot().commit, linked.commit_id("main")) == (first, second)
    repo.git("clone", "-q", "--bare", "--ref-format=reftable", ".", str(tmp_path / "bare"))
    assert Repository(tmp_path / "bare").snapshot().commit == second
    repo.git("-C", str(tmp_path / "bare"), "symbolic-ref", "HEAD", "refs/heads/absent")
    with pytest.raises(WherefixError, match="HEAD names a branch that does not exist"):
        Repository(tmp_path / "bare").snapshot()


def test_the_answer_is_that_of_the_same_repository_with_files_for_refs(repo, tmp_path):
    answers = []
    for own in (repo, Repo(tmp_path / "other" / "repo", "--ref-format=files")):
        own.commit("Open the shop", SHOP)
        answers.append(wherefix.locate(ISSUE, own.path, executor="local").files)
    assert answers[0] == answers[1] and answers[0][0].path == CULPRIT
