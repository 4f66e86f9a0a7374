"""The commits that say that they fix an issue."""

import json

import pytest

from io_bounded.snapshot.repository import Repository
from wherefix.backlog.fixes import claimed_fixes, claims_in
from wherefix.backlog.reading import issues_in_export


@pytest.mark.parametrize(
    ("message", "claimed"),
    [
        ("Fixed #12 -- Allowed a full discount.", ["#12"]),
        ("Round it\n\nCloses: #1, #2 and #3, but see #4", ["#1", "#2", "#3"]),
        ("fix(SHOP-12): round it", ["SHOP-12"]),
        ("Do not round twice, fixes GH-12", ["#12"]),
        ("Fix for issue #12", ["#12"]),
        ("Resolves Acme/Shop#12", ["acme/shop#12"]),
        ("Closes https://example.invalid/a/b/c/-/issues/12.", ["a/b/c#12"]),
        ("Fixes https://example.invalid/browse/SHOP-12", ["SHOP-12"]),
        ("Rework it to resolve [SHOP-1], [SHOP-2] and [SHOP-3]", ["SHOP-1", "SHOP-2", "SHOP-3"]),
        ("[SHOP-12] Fix the rounding", ["SHOP-12"]),
        ("SHOP-12: Add a test of the rounding", []),
        ("SHOP-12: Fix a test", []),
        ("fix: round it (#12)", []),
        ("Refs #12. Add a prefix #13", []),
        ("Fix #12ab34 as a colour", []),
        ("Partially fixes #12", []),
        ("This doesn't yet fix #12", []),
        ("A first step towards fixing #12", []),
        ("Tests for a fix\n#12 stays open", []),
    ],
)
def test_only_a_claim_counts(message, claimed):
    assert ["".join(claim) for claim in claims_in(message)] == claimed


def fixes(repo, *records, rev=None):
    export = json.dumps([{"title": "x", "body": ""} | record for record in records]).encode()
    found = claimed_fixes(issues_in_export(export, "x", pytest.fail), Repository(repo.path).snapshot(rev))
    return [fix and fix.id for fix in found]


def test_only_an_ancestor_that_still_stands_is_named(shop):
    first = shop.commit("Fix #1", {"a": "1"})
    shop.git("checkout", "-qb", "topic")
    shop.commit("Fix #2", {"b": "1"})
    shop.git("checkout", "-q", "main")
    third = shop.commit("Fix #3", {"c": "1"})
    shop.git("revert", "--no-edit", "HEAD")
    issues = [{"number": number} for number in (1, 2, 3, 10)]
    assert fixes(shop, *issues) == [first, None, None, None]
    assert fixes(shop, *issues, rev=f"{first}~") == [None] * 4
    shop.git("revert", "--no-edit", "HEAD")
    assert fixes(shop, issues[2]) in ([third], [shop.git("rev-parse", "HEAD")])


def test_the_same_number_in_another_project_or_an_earlier_tracker_is_not_the_issue(shop):
    shop.git("remote", "add", "origin", "git@example.invalid:fork/shop.git")
    commit = shop.commit("Fixes #1, fixes acme/web#2, fixes fork/shop#3", {"a": "1"})

    def at(project, number):
        return {"number": number, "url": f"https://example.invalid/acme/{project}/issues/{number}"}

    assert fixes(shop, at("shop", 1), at("shop", 2)) == [commit, None]
    assert fixes(shop, at("web", 1), at("web", 2), at("shop", 1)) == [None, commit, commit]
    assert fixes(shop, {"number": 2}, {"number": 3}) == [None, commit]
    assert fixes(shop, {"number": 1, "createdAt": "2026-01-01T00:00:00Z"}) == [None]
