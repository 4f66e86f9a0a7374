"""Suspect commits, similar fixes and owners, on a shop whose discount broke between two releases."""

import copy
import shutil

import pytest

import wherefix
from tests.repos import Repo
from tests.wherefix.program import SHOP, error_line, located
from tests.wherefix.program import wherefix as run

REPORT = "A full discount crashes the cart\n\n`apply_discount` says: discount leaves nothing to pay"
SOUND = "def apply_discount(amount, percent):\n    return amount * (100 - percent) / 100\n"
SOUND += "\n\ndef label(price):\n    return str(price)\n"
BROKEN = SOUND.replace(
    ":\n", ':\n    if percent >= 100:\n        raise ValueError("discount leaves nothing to pay")\n', 1
)


def by(repo, author, message, files):
    repo.commit(message, files)
    repo.git("commit", "-q", "--amend", "--allow-empty", "--no-edit", f"--author={author}")
    return repo.git("rev-parse", "HEAD")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    repo, old = Repo(tmp_path_factory.mktemp("triage") / "shop"), "shop/pricing.py"
    repo.commit("Open the shop", SHOP | {"shop/prices.py": "", old: SOUND})
    repo.commit("Drop an empty file", {"shop/prices.py": None})
    repo.alike = repo.commit(
        "Fix the crash of a cart with a full basket and a discount", {old: SOUND + "\nLIMIT = 3\n"}
    )
    repo.git("tag", "v1.0.0")
    repo.git("checkout", "-qb", "stable")
    repo.commit("Backport a note", {"docs/guide.md": "# Guide\n"})
    repo.git("tag", "v1.0.1")
    repo.git("checkout", "-qb", "topic", "main")
    repo.culprit = by(repo, "Old Name <old@example.invalid>", "wip", {old: BROKEN + "\nLIMIT = 3\n"})
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "topic", "-m", "Merge pull request #41 from x/topic\n\nValidate input")
    repo.commit("Move it", {old: None, "shop/prices.py": BROKEN + "\nLIMIT = 3\n"})
    restyled = BROKEN.replace('ValueError("', "ValueError(\n            '").replace(
        'pay")', "pay',\n        )"
    )
    repo.restyle = by(
        repo, "tidy[bot] <bot@example.invalid>", "Tidy", {"shop/prices.py": restyled + "\nLIMIT = 3\n"}
    )
    repo.git("tag", "v1.1.0")
    repo.late = by(
        repo,
        "O <old@example.invalid>",
        "Raise the limit",
        {"shop/prices.py": restyled + "\nLIMIT = 400000\n"},
    )
    repo.commit(
        "Name people", {".mailmap": "None <a@b> <>\nNew Name <new@example.invalid> <old@example.invalid>\n"}
    )
    repo.git("checkout", "-qb", "later")
    repo.future = repo.commit("Allow a full discount in the cart", {"shop/prices.py": SOUND})
    repo.git("checkout", "-q", "main")
    return repo


@pytest.fixture
def own(shop, tmp_path):
    repo = copy.copy(shop)
    repo.path = shutil.copytree(shop.path, tmp_path / "shop")
    return repo


def ask(repo, report=REPORT, **options):
    return wherefix.locate(report, repo.path, executor="local", **options)


def test_the_culprit_is_found_through_a_merge_a_rename_and_a_reformatting(shop):
    for result in (ask(shop), ask(shop, since="v1.0.0"), ask(shop, top=1)):
        first = result.suspect_commits[0]
        assert (first.id, first.subject, first.pull_request) == (shop.culprit, "wip", 41)
        assert first.date == "2023-11-19" and "apply_discount" in first.reason
        assert shop.future not in [commit.id for commit in result.suspect_commits + result.similar_fixes]


def test_the_reports_versions_bound_the_suspects_and_a_branchs_tag_counts_from_its_base(shop):
    result = ask(shop, f"{REPORT}\n\nIt worked in 1.0.1 and fails in 1.1.0.")
    span = result.regression
    assert (span.good, span.bad, span.commits, span.source) == ("v1.0.1", "v1.1.0", 3, "report")
    assert {shop.alike, shop.late}.isdisjoint(commit.id for commit in result.suspect_commits)
    overridden = ask(shop, f"{REPORT}\n\nIt worked in 1.0.1.", since="v1.1.0")
    assert [commit.id for commit in overridden.suspect_commits][:1] == [shop.late]


def test_what_changed_in_the_range_rises(own):
    twin = "def round_total(total):\n    return round(total, {})\n"
    own.commit("Add both", {"shop/euro.py": twin.format(2), "shop/yen.py": twin.format(2)})
    own.commit("One", {"shop/euro.py": twin.format(3)})
    since = own.commit("Two", {"shop/yen.py": twin.format(3)})
    assert ask(own, "round_total is off").files[0].path == "shop/euro.py"
    own.commit("Three", {"shop/yen.py": twin.format(4)})
    assert ask(own, "round_total is off", since=since).files[0].path == "shop/yen.py"


@pytest.mark.parametrize(
    ("remark", "is_cited"),
    [
        ("It began with #512.", True),
        ("Ticket #77 was about this.", True),
        ("I bisected it to {commit}.", True),
        ("I run {commit}.", False),
        ("Compare other/project#512, and #51.", False),
        ("```css\na {{ color: #512 }}\n```", False),
    ],
)
def test_what_a_cited_commit_changed_rises_and_says_so(own, remark, is_cited):
    twin = "def round_total(total):\n    return round(total, {})\n"
    own.commit("Add both", {"shop/euro.py": twin.format(2), "shop/yen.py": twin.format(2)})
    commit = own.commit(
        "Refs #77: one\n\nPR-URL: https://example.invalid/pull/512", {"shop/yen.py": twin.format(3)}
    )
    own.commit("Two", {"shop/euro.py": twin.format(3)})
    first = ask(own, f"round_total is off\n\n{remark.format(commit=commit[:9])}").files[0]
    reason = f'commit {commit[:10]}, "Refs #77: one", edited this code, and the issue cites its id or number'
    assert first.path == ("shop/yen.py" if is_cited else "shop/euro.py")
    assert (reason in [evidence.detail for evidence in first.evidence]) == is_cited


@pytest.mark.parametrize("edit", ["", "\nOTHER = 1\n"])
def test_moving_a_folder_takes_no_credit_for_its_lines(own, edit):
    many, prices = [f"part{number}.py" for number in range(45)], (own.path / "shop/prices.py").read_text()
    own.commit("Add parts", {f"shop/{name}": f"a = {name!r}\n" for name in many})
    own.git("mv", "shop", "store")
    own.commit("Move the folder", {"store/prices.py": prices + edit})
    commits = ask(own, since="v1.0.0").suspect_commits
    assert commits and not [c for c in commits if "Move" in c.subject and "apply_discount" in c.reason]


def test_a_bulk_commit_is_a_suspect_only_for_what_it_wrote(own):
    since, prices = own.git("rev-parse", "HEAD"), (own.path / "shop/prices.py").read_text()
    many = [f"shop/part{number}.py" for number in range(45)]
    prices = prices.replace("percent >= 100", "percent > 99")
    wrote = own.commit("Add parts", dict.fromkeys(many, "a = 1\n") | {"shop/prices.py": prices})
    own.commit("Sweep", dict.fromkeys(many, "a=1\n") | {"shop/prices.py": prices.replace(" > ", ">")})
    first = ask(own, since=since).suspect_commits[0]
    assert (first.id, first.reason) == (wrote, "wrote line 2 of apply_discount")


def test_a_bulk_commit_that_renames_and_edits_a_file_gets_only_the_edit(own):
    since, prices = own.git("rev-parse", "HEAD"), (own.path / "shop/prices.py").read_text()
    parts = {f"shop/part{number}.py": "a = 1\n" for number in range(45)}
    renamed = {"shop/prices.py": None, "shop/tariff.py": prices.replace("percent >= 100", "percent > 99")}
    wrote = own.commit("Add parts", parts | renamed)
    first = ask(own, since=since).suspect_commits[0]
    assert (first.id, first.reason) == (wrote, "wrote line 2 of apply_discount")


def test_a_commit_that_the_report_bisected_to_leads(shop):
    assert ask(shop, f"{REPORT}\n\nBisected to {shop.late[:9]}.").suspect_commits[0].id == shop.late


def test_a_similar_fix_needs_a_strong_match(shop):
    assert [commit.id for commit in ask(shop).similar_fixes] == [shop.alike]
    assert ask(shop, "apply_discount rounds a discount upwards for negative amounts").similar_fixes == []


def test_owners_are_codeowners_and_otherwise_authors_without_bots_or_addresses(own):
    prices = (own.path / "shop/prices.py").read_text()
    by(own, "Third Name <old@example.invalid>", "Note", {"shop/prices.py": prices + "# a third commit\n"})
    assert [owner.name for owner in ask(own).owners] == ["New Name"]
    own.write({".github/CODEOWNERS": "* @all\n/shop/prices.py @shop/tills ana@example.invalid\n"})
    first = [(o.name, o.source) for o in ask(own).owners if "shop/prices.py" in o.paths]
    assert first == [("@shop/tills", "CODEOWNERS"), ("ana", "CODEOWNERS")]
    own.write({".github/CODEOWNERS": "* @all\n/shop/\n"})
    assert {owner.source for owner in ask(own).owners} == {"history"}


def test_a_bad_since_is_named(own):
    assert "'v9'" in error_line(run("locate", "--repo", own.path, "--text", REPORT, "--since", "v9"))
    stranger = own.git("commit-tree", "-m", "Elsewhere", "HEAD^{tree}")
    with pytest.raises(wherefix.WherefixError, match=f"{stranger}.* no commit in common"):
        ask(own, since=stranger)
    assert "no commit comes after 'later'" in ask(own, since="later").warnings[0]


def test_a_clone_that_has_tags_is_not_told_to_fetch_them(repo):
    repo.commit("Start", {"cart.py": "def total(cart):\n    return 0\n"})
    report = "The total of a cart is wrong. It worked in 1.0 but fails in 1.1"
    assert "git fetch --tags" in located(repo.path, issue=report)["history_note"]
    repo.git("tag", "nightly")
    assert "no tag here reads as a release" in located(repo.path, issue=report)["history_note"]


def test_a_shallow_clone_is_told_how_to_deepen(shop, tmp_path):
    shop.git("clone", "-q", "--depth=2", shop.path.as_uri(), tmp_path / "shallow")
    assert "git fetch --unshallow" in located(tmp_path / "shallow", issue=REPORT)["history_note"]
    with pytest.raises(wherefix.WherefixError, match=r"v1\.0\.0.*git fetch --unshallow"):
        wherefix.locate(REPORT, tmp_path / "shallow", since="v1.0.0")
