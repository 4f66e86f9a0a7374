"""Given a part of a change, the answer is what it has missed."""

import pytest

from io_bounded.git.patches import MAX_DIFF_BYTES
from tests import depot as project
from tests.depot import CALLER, EDITS, FILES, FORM, HEADER, LONER, RATES, SCHEMA, SOURCE, diff_of
from wherefix import Locator, WherefixError


@pytest.fixture
def depot(tmp_path):
    return project.build(tmp_path / "depot")


@pytest.fixture
def locate(depot):
    with Locator(depot.path, executor="local") as locator:
        yield locator.locate


@pytest.mark.parametrize(
    ("kind", "named"),
    [("header", "pallet_rack"), ("interface", "Carrier"), ("rename", "storage_fee"), ("habit", "commits")],
)
def test_the_file_that_must_follow_leads_by_far_with_its_tie(depot, locate, kind, named):
    edit, missing = EDITS[kind]
    result = locate(diff=diff_of(depot, edit))
    assert (result.files[0].path, result.completion.changed) == (missing, list(edit))
    assert named in result.files[0].evidence[0].detail
    chances = [file.probability for file in result.files]
    assert chances == sorted(chances, reverse=True) and chances[0] == result.gate.confidence > 5 * chances[1]
    assert not edit.keys() & {file.path for file in result.files}


@pytest.mark.parametrize(("kind", "named"), [("rename", "storage_fee"), ("habit", "commits")])
def test_a_broken_call_and_a_broken_habit_are_warned_of(depot, locate, kind, named):
    edit, missing = EDITS[kind]
    result = locate(diff=diff_of(depot, edit))
    assert ([change.path for change in result.change_set], result.completion.nothing_more) == (
        [missing],
        False,
    )
    assert named in result.change_set[0].reason


def test_the_import_and_the_call_of_a_renamed_function_come_first(depot, locate):
    result = locate(diff=diff_of(depot, EDITS["rename"][0]))
    leaders = result.entities[:2]
    assert {(e.path, e.name, e.lines[0]) for e in leaders} == {
        (CALLER, "<module>", 1),
        (CALLER, "month_total", 9),
    }
    assert 0 < sum(entity.probability for entity in leaders) <= result.files[0].probability + 0.001


def test_without_an_issue_no_reason_speaks_of_one(depot, locate):
    result = locate(diff=diff_of(depot, EDITS["rename"][0] | EDITS["interface"][0]))
    details = [found.detail for place in (*result.files, *result.entities) for found in place.evidence]
    details += [line.reason for entity in result.entities for line in entity.statements]
    assert all(place.evidence for place in (*result.files, *result.entities))
    assert not [detail for detail in details if "issue" in detail]


@pytest.mark.parametrize(
    "edit", [{LONER: "def banner():\n    return 'Hello'\n"}, {SCHEMA: "F = 1\n", FORM: "R = 1\n"}]
)
def test_a_whole_change_needs_nothing_more(depot, locate, edit):
    result = locate(diff=diff_of(depot, edit))
    assert (result.change_set, result.completion.nothing_more) == ([], True)


def test_a_path_is_enough_and_an_issue_may_go_with_it(locate):
    assert locate(changed=SCHEMA).files[0].path == FORM
    result = locate("A rack reports too many free slots", changed=[HEADER])
    assert (result.title, result.files[0].path) == ("A rack reports too many free slots", SOURCE)


def test_an_issue_alone_gets_a_tied_file_that_has_none_of_its_words(locate):
    result = locate(f"`FIELDS` in {SCHEMA} lacks the delivery date")
    assert [file.path for file in result.files[:2]] == [SCHEMA, FORM]
    assert (result.completion, result.files[0].probability) == (None, None)


def test_a_branch_is_compared_with_where_it_began(depot, locate):
    expected = locate(diff=diff_of(depot, EDITS["rename"][0] | {"billing/new.py": "ZONES = 3\n"}))
    depot.git("switch", "-qc", "topic")
    depot.commit("Rename the fee", EDITS["rename"][0])
    depot.git("switch", "-q", "main")
    depot.commit("Go on meanwhile", {LONER: "def banner():\n    pass\n"})
    assert locate(diff_base="main", rev="topic").completion.changed == [RATES]
    depot.git("switch", "-q", "topic")
    depot.write({"billing/new.py": "ZONES = 3\n"})
    assert locate(diff_base="main") == expected
    assert locate(diff_base="HEAD").completion.changed == ["billing/new.py"]


@pytest.mark.parametrize(
    "edit", [EDITS["rename"][0], {RATES: None}, {RATES: None, "billing/fees.py": FILES[RATES]}]
)
def test_an_applied_diff_and_uncommitted_edits_lead_to_the_caller(depot, locate, edit):
    diff = diff_of(depot, edit)
    assert locate(diff=diff).files[0].path == CALLER
    depot.write(edit)
    assert locate(diff_base="HEAD").files[0].path == locate(diff=diff).files[0].path == CALLER


def test_a_diff_means_the_same_however_it_was_written(depot, locate):
    edit = EDITS["rename"][0]
    plain = diff_of(depot, edit)
    options = (["--no-prefix"], ["--color=always"], ["--src-prefix=i/", "--dst-prefix=w/"], ["--stat", "-p"])
    forms = [diff_of(depot, edit, *own) for own in options]
    forms += [
        "\ufeff" + plain,
        plain.replace("\n", "\r\n"),
        plain.rstrip("\n"),
        plain.replace("\n", "  \n", 4),
        f"Subject: Rename\n---\n{plain}-- \n2.43\n",
    ]
    expected = locate(diff=plain)
    assert [form for form in forms if locate(diff=form) != expected] == []


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"changed": "billing/ratse.py"}, "no file 'billing/ratse.py' in the repository"),
        ({"changed": "../outside.py"}, "no file '../outside.py'"),
        ({"diff": "Please fix the rates"}, "the diff holds no change"),
        ({"diff": f"--- a/{RATES}\n+++ b/{RATES}\n@@ -1,5 +1,5 @@\n-x\n+y\n"}, "the diff is malformed"),
        ({"diff": "--- a/gone.py\n+++ b/gone.py\n@@ -1 +1 @@\n-x\n+y\n"}, "edits 'gone.py', which is not in"),
        ({"diff": "x" * (MAX_DIFF_BYTES + 1)}, "larger than 4 MiB"),
        ({"diff_base": "nowhere"}, "no such revision 'nowhere'"),
        ({}, "empty"),
    ],
)
def test_bad_input_is_an_error_that_names_it(locate, asked, cause):
    with pytest.raises(WherefixError, match=cause):
        locate(**asked)


def test_no_change_of_content_is_no_error_and_no_finding(depot, locate):
    (depot.path / "link.py").symlink_to(RATES)
    depot.git("add", "link.py")
    depot.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},inner")
    depot.git("commit", "-qm", "Add a link and a submodule")
    results = [locate(diff_base="HEAD"), locate(diff=""), locate("Plant the maple", diff_base="HEAD")]
    (depot.path / "link.py").unlink()
    (depot.path / "link.py").symlink_to(CALLER)
    (depot.path / RATES).chmod(0o755)
    depot.git("add", "link.py", RATES)
    depot.git("update-index", "--cacheinfo", f"160000,{'2' * 40},inner")
    depot.git("commit", "-qm", "Move them, and set a mode")
    results += [locate(diff_base="HEAD^"), locate(diff=depot.git("diff", "HEAD^", "HEAD"))]
    for result in results:
        assert (result.completion.changed, result.findings, result.files) == ([], [], [])
    assert [bool(result.warnings) for result in results] == [False, True, False, False, True]


def test_a_diff_of_two_copies_names_the_repositorys_file(depot, locate):
    expected = locate(diff=diff_of(depot, EDITS["rename"][0]))
    hunk = "@@" + diff_of(depot, EDITS["rename"][0]).partition("@@")[2]
    for folder in ("", "./", "depot/", f"{depot.path}/"):
        assert locate(diff=f"--- {folder}{RATES}.orig\n+++ {folder}{RATES}\n{hunk}") == expected


PYTHON = "def storage_fee(\n    days,\n):\n    return days * 4\n"
SCRIPT = "/** storage_fee is daily. */\nexport const storage_fee = (days) => days * 4;\n"


@pytest.mark.parametrize("is_applied", [False, True], ids=["pending", "applied"])
@pytest.mark.parametrize(
    ("before", "old", "new", "is_claimed"),
    [
        (FILES[RATES], "    return", "    days += 1\n    return", False),
        (FILES[RATES], "(days):", "(days):  # for a pallet", False),
        ("def storage_fee(days): return days * 4\n", "4", "5", False),
        (FILES[RATES], "(days)", "(\n    days,\n)", False),
        (SCRIPT, "4", "5", False),
        (SCRIPT, "daily", "weekly", False),
        (FILES[RATES], "(days)", "(days, zone)", True),
        (PYTHON, "    days,\n", "    days,\n    zone,\n", True),
        (SCRIPT, "(days)", "(days, zone)", True),
    ],
)
def test_only_a_new_signature_is_called_one(repo, before, old, new, is_claimed, is_applied):
    path, caller, call = RATES, CALLER, FILES[CALLER]
    if before is SCRIPT:
        path, caller = "rates.js", "monthly.js"
        call = "import { storage_fee } from './rates.js';\nfunction total() { return storage_fee(3); }\n"
    repo.commit("Start", {path: before, caller: call, LONER: FILES[LONER]})
    diff = diff_of(repo, edit := {path: before.replace(old, new)})
    if is_applied:
        repo.write(edit)
    with Locator(repo.path, executor="local") as locator:
        [file] = [file for file in locator.locate(diff=diff).files if file.path == caller]
    assert any("signature" in evidence.detail for evidence in file.evidence) == is_claimed


def test_a_repository_with_no_other_file_needs_nothing_more(repo):
    repo.commit("Start", {"only.py": "A = 1\n"})
    with Locator(repo.path, executor="local") as locator:
        result = locator.locate(changed="only.py")
    assert (result.files, result.completion.nothing_more) == ([], True)
