import numpy as np
import pytest

from coordinator.explain.wording import words
from domain_workers.channels.history import CHURN, SIMILAR, THIN_BELOW, PastCommits
from domain_workers.channels.lexical import query_terms
from domain_workers.history.batches import BULK_FILES
from domain_workers.history.commits import CommitRecord, cached_records, read_commit_records
from domain_workers.history.index import build_history
from domain_workers.text.clues import Clues
from domain_workers.text.tokens import key_of, words_and_terms
from io_bounded.cache.store import Cache
from io_bounded.snapshot.repository import Repository
from tests.repos import DAY

FILLER = [("Routine upkeep", ["filler.py"])] * THIN_BELOW


def terms_in(text):
    return words_and_terms(text.encode())[1].tobytes()


def past_of(commits, title, hidden=()):
    """From (message, paths, moves...), newest first. `hidden` are places in that list."""
    ids = [f"{place:02}".ljust(40, "f") for place in range(len(commits))]
    records = {
        ids[place]: CommitRecord(-place * 30 * DAY, text, terms_in(text), paths, moves)
        for place, (text, paths, *moves) in enumerate(commits)
    }
    index = build_history(ids, records)
    return PastCommits(index, query_terms(Clues(title)), [ids[place] for place in hidden])


def test_a_similar_commit_points_at_its_files():
    past = past_of([("Fix proxy timeout", ["net.py"]), ("Fix typo", ["ui.py"]), *FILLER], "Proxy timeout")
    assert past.leaders(SIMILAR, 5) == ["net.py"]
    assert (
        words(*past.reasons("net.py"))
        == 'a commit with similar words edited this code: 00ffffffff "Fix proxy timeout"'
    )
    assert words(*past.reasons("filler.py")) == "changed in 20 of the last 22 commits"
    features = past.file_features(["net.py", "ui.py", "new.py"])
    assert features[CHURN].tolist() == [1, 1, 0]
    assert features["history.month"].tolist() == [1, 0.5, 0]
    assert (features["history.words"] > 0).tolist() == [True, False, False]


def test_a_file_keeps_its_history_through_two_moves():
    moves = [("Move", [], ("b.py", "c.py")), ("Another a", ["a.py"]), ("Move", [], ("a.py", "b.py"))]
    past = past_of([*moves, ("Fix proxy timeout", ["a.py"]), *FILLER], "Proxy timeout")
    assert past.leaders(SIMILAR, 5) == ["c.py"]
    assert past.file_features(["a.py", "c.py"])[CHURN].tolist() == [1, 1]


def test_a_thin_history_scores_everything_flat():
    past = past_of([("Fix proxy timeout", ["net.py"]), *FILLER][: THIN_BELOW - 1], "Proxy timeout")
    assert not np.any(list(past.file_features(["net.py", "filler.py"]).values()))
    assert (past.reasons("net.py"), past.companions(["net.py"])) == ([], {})


def test_a_hidden_commit_gives_its_files_nothing():
    commits = [("Fix proxy timeout", ["net.py", "ui.py", "tests/test_net.py"]), *FILLER]
    past = past_of(commits, "Proxy timeout", hidden=[0])
    assert not np.any(list(past.file_features(["net.py"]).values()))
    assert not past.co_change(["net.py"], ["ui.py"]).any()
    assert (past.reasons("net.py"), past.leaders(SIMILAR, 5), past.recent_fixes(5)) == ([], [], [])


def test_co_change_is_a_damped_share_of_the_first_files_commits():
    past = past_of([*[("x", ["a.py", "b.py", "c.py", "d.py"])] * 4, ("x", ["a.py"]), *FILLER], "x")
    shares = past.co_change(["a.py", "b.py"], ["a.py", "b.py", "filler.py", "new.py"])
    assert shares == pytest.approx(np.array([[3 / 4, 2 / 4, 0, 0], [2 / 3, 2 / 3, 0, 0]]))
    assert past.companions(["a.py"])["b.py"] == pytest.approx(2 / 4)


FUNCTIONS = {
    "a.py": "class A:\n    def first(self): pass\n\n    async def target(self):\n        x = VALUE\n",
    "a.go": "func first() {\n}\n\nfunc (s *Server) target(n int) error {\n\tx := VALUE\n}\n",
    "A.java": "class A {\n    public static List<String> target(int n) {\n        x = VALUE;\n    }\n}\n",
    "a.rs": "impl A {\n    pub fn target<T>(&self) -> u8 {\n        let x = VALUE;\n    }\n}\n",
    "a.c": "static int *target(int n)\n{\n    int x = VALUE;\n}\n",
    "a.cpp": "Reply target(const Request &request) {\n    int x = VALUE;\n}\n",
    "a.js": "export async function target(n) {\n  if (n) {\n    x = VALUE;\n  }\n}\n",
    "with space.jsx": "const target = (n) => {\n  x = VALUE;\n};\n",
    "a.ts": "class A {\n  private target(n: number): void {\n    x = VALUE;\n  }\n}\n",
}


def test_each_hunk_names_its_function_in_each_language(repo, cache_folder):
    repo.commit("root", FUNCTIONS)
    edit = repo.commit("edit", {path: text.replace("VALUE", "sprocket") for path, text in FUNCTIONS.items()})
    records = read_commit_records(Repository(repo.path), Cache(cache_folder), [edit], True)
    assert sorted(records.patches[edit].functions) == [(path, key_of("target")) for path in sorted(FUNCTIONS)]
    assert key_of("sprocket") in np.frombuffer(records.patches[edit].terms, np.uint32)
    assert cached_records(Cache(cache_folder), [edit], [edit]) == records


def test_bulk_commits_and_trailers_say_nothing(repo, cache_folder):
    repo.commit("root", {"a.py": ""})
    bulk = repo.commit("Reformat\n\nSigned-off-by: test", {f"m{n}.py": "x" for n in range(BULK_FILES + 1)})
    records = read_commit_records(Repository(repo.path), Cache(cache_folder), [bulk], True)
    assert (records.commits[bulk].paths, records.patches[bulk].functions) == ([], [])
    assert records.commits[bulk].terms == terms_in("Reformat")
