"""Commits as cases for the fit."""

from pathlib import Path

from benchmarks.fit import commits
from benchmarks.fit.examples import read_cases
from benchmarks.semantic import mine
from tests.repos import Repo

STORY = "Checkout shows long fractions where buyers expect whole cents, and the bank rejects them. " * 4


def cart(total):
    return {"cart.py": f"class Cart:\n    def total(self):\n        return {total}\n"}


def test_only_a_fix_that_is_told_at_length_becomes_a_case(tmp_path):
    shop = Repo(tmp_path / "acme__shop")
    shop.commit("Start", cart(0) | {"README.md": "A shop"})
    shop.commit(f"Fix the total\n\n{STORY}", cart(1))  # a first attempt
    parent = shop.git("rev-parse", "HEAD")
    shop.commit(f"Fix the total\n\n{STORY}\n\nSigned-off-by: A <a@example.invalid>", cart(2))
    shop.commit("Fix the sum", cart(3))
    shop.commit(f"Show cents\n\n{STORY}", cart(4))
    shop.commit(f"Fix typos\n\n{STORY}", cart(5))
    shop.commit(f"Fix many things\n\n* One\n* Two\n{STORY}", cart(6))
    shop.commit(f"Fix the manual\n\n{STORY}", {"README.md": "The shop"})
    commits.main(["acme/shop", "--repos", str(tmp_path), "--out", str(tmp_path / "cases.jsonl.gz")])
    [case] = read_cases(tmp_path / "cases.jsonl.gz")
    assert (case.repo, case.base_commit) == ("acme/shop", parent)
    assert case.problem_statement == f"Fix the total\n{STORY.strip()}"
    assert (case.gold_files, case.gold_functions) == (["cart.py"], ["cart.py:Cart.total"])


def test_the_encoder_saw_none_of_the_repositories():
    ours = set(commits.REPOSITORIES.read_text().lower().split())
    theirs = set(Path(mine.__file__).with_name("repositories.txt").read_text().lower().split())
    assert ours
    assert ours.isdisjoint(theirs)
