import pytest

from io_bounded.git.history import MAX_MESSAGE_BYTES, NoHistory, ancestors, ancestry_key, read_commits
from io_bounded.snapshot.repository import Repository
from tests.repos import DAY, START, Repo


def paths_of(commit):
    return [(change.old_path, change.new_path) for change in commit.changes]


def test_ancestors_leave_out_later_commits_and_other_branches(repo):
    root = repo.commit("root", {"a.py": "0"})
    first = repo.commit("first", {"a.py": "1"})
    repo.git("checkout", "-qb", "side")
    merged = repo.commit("merged", {"b.py": "1"})
    repo.commit("never merged", {"b.py": "2"})
    repo.git("checkout", "-q", "main")
    second = repo.commit("second", {"a.py": "2"})
    repo.git("merge", "-q", "--no-ff", "-m", "merge", merged)
    merge = repo.git("rev-parse", "HEAD")
    repo.commit("later", {"a.py": "3"})
    assert ancestors(Repository(repo.path), merge, 100) == {
        merge: [second, merged],
        second: [first],
        merged: [first],
        first: [root],
        root: [],
    }
    assert list(ancestors(Repository(repo.path), merge, 3)) == [merge, second, merged]


def test_commits_give_their_time_message_paths_and_moves(repo):
    repo.commit("root", {"old.py": "kept as it is", "gone.py": "x"})
    odd_names = ["a" * 40, "line\nbreak.py", "naïve.py"]
    ids = [
        repo.commit("Odd names\n\n" + "b" * 40, dict.fromkeys(odd_names, "y")),
        repo.commit("Nothing", {}),
        repo.commit("Move", {"old.py": None, "new.py": "kept as it is", "gone.py": None}),
        repo.commit("long " * 2000, {"new.py": "z"}),
    ]
    odd, empty, move, long = read_commits(Repository(repo.path), ids)
    assert (odd.id, odd.time, odd.is_merge) == (ids[0], START + 2 * DAY, False)
    assert odd.message == b"Odd names\n\n" + b"b" * 40 + b"\n"
    assert empty.parents == [odd.id]
    assert paths_of(odd) == [("", name) for name in odd_names]
    assert (empty.id, empty.changes) == (ids[1], [])
    assert paths_of(move) == [("gone.py", ""), ("old.py", "new.py")]
    assert (len(long.message), paths_of(long)) == (MAX_MESSAGE_BYTES, [("new.py", "new.py")])
    assert list(read_commits(Repository(repo.path), [])) == []


def test_an_unknown_commit_is_no_history(repo):
    repo.commit("root", {"a.py": "0"})
    with pytest.raises(NoHistory):
        ancestors(Repository(repo.path), "1" * 40, 10)
    with pytest.raises(NoHistory):
        list(read_commits(Repository(repo.path), ["1" * 40]))


def test_deepening_a_shallow_clone_changes_its_ancestry(repo, tmp_path):
    ids = [repo.commit("step", {"a.py": str(number)}) for number in range(5)]
    clone = Repo(tmp_path / "clone")
    clone.git("fetch", "-q", "--depth=2", repo.path.as_uri(), "main")
    repository = Repository(clone.path)
    before = ancestry_key(repository, ids[-1])
    assert ancestors(repository, ids[-1], 10) == {ids[-1]: [ids[-2]], ids[-2]: []}
    clone.git("fetch", "-q", "--unshallow", repo.path.as_uri(), "main")
    assert list(ancestors(repository, ids[-1], 10)) == ids[::-1]
    assert ancestry_key(repository, ids[-1]) != before
