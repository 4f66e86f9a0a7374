import numpy as np
import pytest

from coordinator.cluster.history import HistoryBuild, patches_of
from domain_workers.history.commits import CommitRecords, read_commit_records
from domain_workers.protocol import Source
from domain_workers.text.tokens import term_keys
from io_bounded.cache.store import Cache
from io_bounded.packing import pack
from io_bounded.snapshot.repository import Repository

CODE = "".join(f"def step{number}():\n    return {number}\n" for number in range(9))


def history_of(path, cache_folder, rev="HEAD"):
    repository, cache = Repository(path), Cache(cache_folder)
    source = Source("", str(cache_folder), str(path))
    build = HistoryBuild(repository.snapshot(rev), cache, source, CommitRecords({}, {}))
    return build.finish(
        read_commit_records(repository, cache, job.commits, job.with_patches) for job in build.jobs
    )


def patches_in(path, history, rev="HEAD"):
    return patches_of(Repository(path).snapshot(rev), history, range(len(history.times)))


def changed(history):
    return [(history.subjects[commit], history.paths[path]) for commit, path in history.changes.tolist()]


def commits_saying(history, word):
    _, commits, counts = history.messages.lookup(np.array(term_keys(word)))
    return [(history.subjects[commit], count) for commit, count in zip(commits, counts, strict=True)]


def test_a_merge_lends_its_title_once_it_is_an_ancestor(repo, cache_folder):
    repo.commit("root", {"a.py": ""})
    repo.git("checkout", "-qb", "topic")
    repo.commit("wip proxy", {"net.py": "1"})
    repo.git("checkout", "-q", "main")
    repo.commit("Other", {"a.py": "1"})
    repo.git("merge", "-q", "--no-ff", "-m", "Merge pull request #1 from ann/topic\n\nProxy timeout", "topic")
    merged = history_of(repo.path, cache_folder)
    assert commits_saying(merged, "timeout") == [("Proxy timeout / wip proxy", 1)]
    assert commits_saying(merged, "proxy") == [("Proxy timeout / wip proxy", 1)]
    assert commits_saying(history_of(repo.path, cache_folder, "topic"), "timeout") == []


@pytest.fixture
def origin(repo):
    repo.commit("root", {"src/cart.py": CODE, "src/tax.py": CODE.upper()})
    repo.commit("Fix", {"src/cart.py": CODE + "a = 1\n", "src/tax.py": CODE.upper() + "b = 1\n"})
    moved = {"lib/cart.py": CODE + "a = 2\n", "src/vat.py": CODE.upper() + "b = 2\n"}
    repo.commit("Move", {"src/cart.py": None, "src/tax.py": None} | moved)
    repo.commit("Add", {"src/new.py": "def fresh(): pass\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("config", "uploadpack.allowAnySHA1InWant", "true")
    return repo


@pytest.fixture
def clone(origin, tmp_path, monkeypatch):
    monkeypatch.delenv("GIT_NO_LAZY_FETCH", raising=False)

    def make(kind):
        origin.git("clone", "-q", f"--filter={kind}", origin.path.as_uri(), str(tmp_path / "clone"))
        return tmp_path / "clone"

    return make


def test_a_file_keeps_its_past_through_a_rename_with_edits(origin, cache_folder):
    assert changed(history_of(origin.path, cache_folder))[-2:] == [
        ("Fix", "lib/cart.py"),
        ("Fix", "src/vat.py"),
    ]


def test_a_patch_names_its_files_by_their_latest_paths(origin, cache_folder):
    fix = patches_in(origin.path, history_of(origin.path, cache_folder))[-1]
    assert list(fix.written) == ["lib/cart.py", "src/vat.py"]


def test_a_blobless_clone_follows_names_and_reads_the_patches_that_it_has(clone, cache_folder):
    history = history_of(path := clone("blob:none"), cache_folder)
    assert changed(history)[-2:] == [("Fix", "lib/cart.py"), ("Fix", "src/tax.py")]
    assert "src/new.py" in {name for patch in patches_in(path, history) for name, _ in patch.functions}


@pytest.mark.parametrize("kind", ["tree:0", "tree:1"])
def test_a_treeless_clone_keeps_the_commits_whose_trees_it_has(origin, clone, cache_folder, kind):
    path = clone(kind)
    origin.git("-C", str(path), "checkout", "-q", "HEAD~")
    history = history_of(path, cache_folder, "main")
    assert history.subjects == ["Add", "Move", "Fix"]
    assert (changed(history), history.treeless) == ([("Add", "src/new.py")], 2)
    assert [bool(patch.functions) for patch in patches_in(path, history, "main")] == [True, False, False]


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_what_was_cached_before_a_fetch_changes_nothing(origin, clone, tmp_path, kind):
    def known(path, cache):
        history = history_of(path, tmp_path / cache)
        return pack([history, patches_in(path, history)])

    path = clone(kind)
    before = known(path, "used")
    assert known(path, "used") == before
    for rev in ("main~1", "main~2", "main~3", "main"):
        origin.git("-C", str(path), "checkout", "-q", rev)
    assert known(path, "used") == known(origin.path, "fresh") != before
