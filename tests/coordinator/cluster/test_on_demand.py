"""Outlines and patches are made when a query needs them, and the answer does not depend on when."""

import json
import shutil
import subprocess
from contextlib import closing

import pytest

from coordinator.session import Coordinator
from coordinator.settings import Question, Settings
from domain_workers.channels.history import THIN_BELOW
from domain_workers.index import analysis
from tests.coordinator.cluster.ray_support import QUESTION, ask, local_answer, make_shop, prepare

PARTS = 300
OTHER_QUESTION = Question(issue="`graze_7` returns the wrong zebra")
PATCH_READERS = {"log", "cat-file", "diff-tree"}  # git's commands
LEDGER = "storage/ledger.py"


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """A repository of some hundred files, with enough commits for its patches to count. Only read it."""
    repo = make_shop(tmp_path_factory.mktemp("large") / "shop")
    parts = {f"web/p{n}.py": f"def graze_{n}(invoice):\n    return zebra\n" for n in range(PARTS)}
    repo.commit("Add parts", parts)
    for n in range(THIN_BELOW):
        repo.write({"billing/part_0.py": f"def refund(invoice):\n    return {n}\n"})
        repo.git("commit", "-qam", f"Refund the invoice total, step {n}")
    return repo


@pytest.fixture
def shop(tmp_path):
    return make_shop(tmp_path / "shop")


def local():
    return closing(Coordinator(Settings(executor="local")))


def command(repo, question=QUESTION):
    """Return a new coordinator's answer, and how many files it parsed."""
    with local() as coordinator:
        return ask(coordinator, repo, question), coordinator.indexer._pool.outlined


def test_an_empty_a_partial_and_a_full_cache_give_the_same_bytes(large, cache_folder, monkeypatch):
    started, start = [], subprocess.Popen.__init__

    def noting(process, arguments, *rest, **options):
        started.append(arguments)
        start(process, arguments, *rest, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", noting)
    expected, parsed = command(large)
    assert 0 < parsed < PARTS / 2

    shutil.rmtree(cache_folder)
    command(large, OTHER_QUESTION)
    started.clear()
    answer, parsed_later = command(large)
    assert answer == expected and 0 < parsed_later < parsed
    assert {word for arguments in started for word in arguments} >= PATCH_READERS

    shutil.rmtree(cache_folder)
    with local() as coordinator:
        assert prepare(coordinator, large).pool.outlined > PARTS
    started.clear()
    assert command(large) == (expected, 0)
    assert not any(PATCH_READERS.intersection(arguments) for arguments in started)


def test_the_cache_is_measured_only_when_outlines_have_added_much(large, monkeypatch):
    command(large, Question(issue="ValueError in `read_ledger`"))
    trims = []
    monkeypatch.setattr("coordinator.cluster.indexer.trim", lambda *arguments: trims.append(arguments))
    assert command(large, OTHER_QUESTION)[1] > 0
    assert trims == []
    monkeypatch.setenv("WHEREFIX_CACHE_MB", "1")
    with local() as coordinator:
        prepare(coordinator, large)
    assert len(trims) == 1


def test_a_file_that_changes_before_it_is_outlined_is_named_and_not_cached(shop):
    def edit_once_indexed(stage, done, total):
        if stage == "indexing" and done == total:
            shop.write({LEDGER: "edited = 'again'\n"})

    text = (shop.path / LEDGER).read_text() + "# not committed\n"
    shop.write({LEDGER: text})
    with closing(Coordinator(Settings(executor="local"), edit_once_indexed)) as coordinator:
        result = json.loads(ask(coordinator, shop))
    assert result["warnings"] == [f"{LEDGER} was not outlined: changed since the snapshot was taken"]
    assert LEDGER in [file["path"] for file in result["files"]]
    shop.write({LEDGER: text})
    assert command(shop) == (local_answer(shop), 1)


def test_a_file_on_which_the_parser_fails_is_searched_as_text(shop, monkeypatch):
    def fail_on_the_ledger(content, language):
        if language.name == "python" and b"def read_ledger" in content:
            raise RecursionError
        return outline_of(content, language)

    outline_of, warning = (
        analysis.outline_of,
        f"{LEDGER} was not outlined: the parser failed with RecursionError",
    )
    with monkeypatch.context() as patch, local() as coordinator:
        patch.setattr(analysis, "outline_of", fail_on_the_ledger)
        result = json.loads(answer := ask(coordinator, shop))
        assert result["warnings"] == prepare(coordinator, shop).all_warnings() == [warning]
        assert LEDGER in [file["path"] for file in result["files"]]
        assert command(shop) == (answer, 0)
    assert command(shop) == (local_answer(shop), 1)
