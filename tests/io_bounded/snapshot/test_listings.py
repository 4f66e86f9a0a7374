import shutil

from hypothesis import given
from hypothesis import strategies as st

from io_bounded.packing import pack
from io_bounded.snapshot.inventory import Inventory
from io_bounded.snapshot.listings import FEWEST_FILES, Listing
from io_bounded.snapshot.repository import Repository
from tests.io_bounded.snapshot.test_repository import make_tree


def large_commit(repo, *rows, blob="1" * 40):
    files = [f"100644 blob {blob}\tf{number}.py" for number in range(FEWEST_FILES)]
    return repo.git("commit-tree", "-m", "large", make_tree(repo, [*files, *rows]))


def files_of(repo, commit, keeps_listings=True):
    snapshot = Repository(repo.path, keeps_listings).snapshot(commit)
    return list(snapshot.blobs.items()), snapshot.skipped


def test_a_listing_stands_in_for_the_trees(repo):
    commit = large_commit(repo, f"120000 blob {'2' * 40}\tlink")
    walked = files_of(repo, commit)
    tree = repo.git("rev-parse", f"{commit}^{{tree}}")
    (repo.path / ".git/objects" / tree[:2] / tree[2:]).unlink()
    assert files_of(repo, commit) == walked != files_of(repo, commit, keeps_listings=False)


def test_trees_that_share_a_slot_keep_their_own_files(repo):
    for digit in range(1, 18):  # more than there are slots
        blob = f"{digit:040}"
        assert files_of(repo, large_commit(repo, blob=blob))[0][0] == ("f0.py", blob)


def test_a_folder_that_is_fetched_later_is_listed(repo, tmp_path):
    folder = make_tree(repo, [f"100644 blob {'3' * 40}\tlate.py"])
    commit, stored = (
        large_commit(repo, f"040000 tree {folder}\tpkg"),
        repo.path / ".git/objects" / folder[:2] / folder[2:],
    )
    shutil.move(stored, tmp_path / "away")
    assert "pkg" in files_of(repo, commit)[1]
    shutil.move(tmp_path / "away", stored)
    assert ("pkg/late.py", "3" * 40) in files_of(repo, commit)[0]


paths = st.text("ab/é", min_size=1, max_size=3)
files = st.dictionaries(paths, st.binary(min_size=20, max_size=20).map(bytes.hex))


@given(files, files, st.sets(paths))
def test_an_edited_listing_is_that_of_the_edited_files(before, written, deleted):
    edited = Listing.of(Inventory(before)).edited({*written, *deleted}, Inventory(written))
    kept = {path: blob for path, blob in before.items() if path not in deleted}
    assert pack(edited) == pack(Listing.of(Inventory(kept | written)))


def test_a_stored_index_gives_way_to_edits_and_to_staging(repo, monkeypatch):
    monkeypatch.setattr("io_bounded.snapshot.disk.SETTLED_NANOSECONDS", 0)
    monkeypatch.setattr("io_bounded.snapshot.work_tree.FEWEST_FILES", 1)
    repo.commit("Start", {"a.py": "a", "b.py": "b"})
    steps = [{}, {"a.py": "edited"}, {"new.py": "new"}]
    for step in steps * 2:
        repo.write(step)
        assert files_of(repo, None) == files_of(repo, None) == files_of(repo, None, keeps_listings=False)
        repo.git("add", "--all")
    assert list(Repository(repo.path).cache.folder.glob("index.*"))
