import shutil

import pytest

from coordinator.cluster.shards import make_plan
from io_bounded.snapshot import listings, submodules
from io_bounded.snapshot.repository import Repository
from tests.repos import Repo

REVISIONS = [None, "HEAD"]


def add(outer, inner, folder):
    outer.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", str(inner.path), folder)
    outer.commit("Add a submodule", {})


@pytest.fixture
def library(tmp_path):
    library = Repo(tmp_path / "library")
    library.commit("Start", {"a.py": "a", "b.py": "b", ".gitignore": "*.log"})
    return library


@pytest.fixture
def outer(repo, library):
    repo.commit("Start", {"main.py": "main"})
    add(repo, library, "libs/geo")
    return repo


def texts(snapshot):
    """Return the submodule's files as a worker reads them: by path and id, without the snapshot."""
    worker = Repository(snapshot.repository.root)
    return {
        path.removeprefix("libs/geo/"): worker.read_blob(path, blob, path in snapshot.on_disk).decode()
        for path, blob in snapshot.blobs.items()
        if snapshot.submodule_of(path) and "/." not in path
    }


def test_the_working_tree_has_the_edits_and_a_revision_the_recorded_commit(outer):
    repository = Repository(outer.path)
    assert texts(repository.snapshot()) == {"a.py": "a", "b.py": "b"}
    outer.write({"libs/geo/a.py": "committed"})
    outer.git("-C", "libs/geo", "commit", "-qam", "Move on")
    outer.write({"libs/geo/b.py": None, "libs/geo/new.py": "new", "libs/geo/run.log": "ignored"})
    snapshot = repository.snapshot()
    assert (texts(snapshot), snapshot.skipped) == ({"a.py": "committed", "new.py": "new"}, {})
    assert repository.snapshot().listing is snapshot.listing
    assert texts(repository.snapshot("HEAD")) == {"a.py": "a", "b.py": "b"}


def test_without_a_checkout_only_a_revision_has_the_files_and_without_objects_neither(outer):
    outer.git("submodule", "-q", "deinit", "--all")
    repository = Repository(outer.path)
    assert repository.snapshot().skipped == {"libs/geo": "submodule"}
    assert texts(repository.snapshot("HEAD")) == {"a.py": "a", "b.py": "b"}
    shutil.rmtree(outer.path / ".git/modules")
    assert repository.snapshot("HEAD").skipped == {"libs/geo": "submodule"}


def test_a_commit_that_was_not_fetched_leaves_the_submodule_skipped(outer, library):
    outer.git("update-index", "--cacheinfo", f"160000,{library.commit('Later', {})},libs/geo")
    outer.git("commit", "-qm", "Update the library")
    assert Repository(outer.path).snapshot("HEAD").skipped == {"libs/geo": "submodule"}


@pytest.mark.parametrize("rev", REVISIONS)
def test_nested_submodules_in_a_linked_worktree(repo, library, tmp_path, rev):
    middle = Repo(tmp_path / "middle")
    add(middle, library, "deep")
    add(repo, middle, "libs/geo")
    repo.git("worktree", "add", "-q", str(linked := tmp_path / "linked"))
    update = "submodule", "-q", "update", "--init", "--recursive"
    repo.git("-C", str(linked), "-c", "protocol.file.allow=always", *update)
    assert texts(Repository(linked).snapshot(rev)) == {"deep/a.py": "a", "deep/b.py": "b"}


@pytest.mark.parametrize("rev", REVISIONS)
def test_credentials_and_links_are_treated_as_in_the_outer_repository(repo, library, rev):
    (library.path / "link.py").symlink_to("../../main.py")
    library.commit("Connect", {".env": "KEY=1", "a.py": "URL = 'postgres://shop:Xk29fjQ7pLm4@db/shop'"})
    add(repo, library, "libs/geo")
    snapshot = Repository(repo.path).snapshot(rev)
    assert snapshot.skipped == {"libs/geo/.env": "holds credentials", "libs/geo/link.py": "symbolic link"}
    assert "postgres://" in texts(snapshot)["a.py"] and "Xk29" not in texts(snapshot)["a.py"]


@pytest.mark.parametrize(
    "way", ["pointer", "linked git directory", "linked checkout", "commondir", "objects"]
)
def test_nothing_is_followed_out_of_the_repository(outer, library, way):
    checkout, kept = outer.path / "libs/geo", outer.path / ".git/modules/libs/geo"
    elsewhere = library.path / ".git"
    if way == "pointer":
        (checkout / ".git").write_text(f"gitdir: {elsewhere}\n")
    elif way == "commondir":
        (kept / "commondir").write_text(f"{elsewhere}\n")
    else:
        link, target = {
            "linked git directory": (kept, elsewhere),
            "linked checkout": (checkout, library.path),
            "objects": (kept / "objects", elsewhere / "objects"),
        }[way]
        shutil.rmtree(link)
        link.symlink_to(target)
    repository = Repository(outer.path)
    for rev in REVISIONS:
        assert list(repository.snapshot(rev).blobs) == [".gitmodules", "main.py"]
    assert repository.paths_in("libs/geo") == []


@pytest.mark.parametrize("rev", REVISIONS)
def test_a_node_is_supplied_with_the_text(outer, rev):
    plan = make_plan(Repository(outer.path).snapshot(rev))
    assert plan.supply(["libs/geo/a.py"]).contents == {"libs/geo/a.py": b"a"}


def test_a_stored_listing_serves_the_next_process_until_a_file_changes(outer, monkeypatch):
    monkeypatch.setattr(submodules, "FEWEST_FILES", 1)
    first = Repository(outer.path, keeps_listings=True).snapshot("HEAD")
    with monkeypatch.context() as patch:
        patch.delattr(listings.Listing, "edited")
        assert Repository(outer.path, keeps_listings=True).snapshot("HEAD").blobs == first.blobs
    outer.write({"libs/geo/a.py": "edited"})
    assert texts(Repository(outer.path, keeps_listings=True).snapshot())["a.py"] == "edited"


def test_the_own_files_are_kept_when_those_of_submodules_are_too_many(outer, monkeypatch):
    monkeypatch.setattr(listings, "MAX_FILES", 4)
    assert Repository(outer.path).snapshot().skipped == {"libs/geo": "submodule"}
