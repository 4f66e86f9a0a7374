"""An answer claims no more than it can back: no whole change, no owner in passing, no place by chance."""

import re
from typing import get_args

import pytest

import wherefix
from io_bounded.snapshot.repository import Repository
from tests.repos import Repo
from tests.wherefix import program
from tests.wherefix.program import CULPRIT, ISSUE, SHOP
from wherefix.backlog.forms import render_backlog
from wherefix.backlog.reading import Issue
from wherefix.backlog.table import backlog_of, row_of
from wherefix.mcp_server.replies import result_lines
from wherefix.render import Format, render
from wherefix.render.screen import GOOD
from wherefix.render.terminal import screen


def ask(repo, issue="", **options):
    return wherefix.locate(issue, repo.path, executor="local", **options)


def texts_of(result):
    texts = {form: render(result, form) for form in get_args(Format) if form != "json"}
    return texts | {"mcp": "\n".join(result_lines(result))}


@pytest.mark.parametrize("files", [SHOP, {"shop/shipping.py": "x = 1"}], ids=["a shop", "one file"])
def test_no_format_calls_a_change_complete(repo, files):
    repo.commit("Start", files)
    repo.write({"shop/shipping.py": "def postage(grams:\n"})
    result = ask(repo, diff_base="HEAD")
    assert result.change_set == [] and result.completion.complete < 1
    for form, text in texts_of(result).items():
        assert "Nothing found, but most omissions cannot be found" in text, form
        assert not re.search(r"(?i)whole|complete|nothing.more|badge good", text), form
    assert GOOD not in {span.style for line in screen(result) for span in line}


@pytest.mark.parametrize(
    "text",
    [
        "How do I return a library book that is late?",
        "The cat keeps knocking plants off the window sill",
        "Buy cheap watches now\n\nClick here to claim your free gift. Best prices, fast shipping worldwide.",
    ],
)
def test_a_text_about_something_else_gets_no_place_and_no_trimmings(sample, text):
    result = ask(sample, text)
    assert result.files, "it shares a word, so this is not the case of no match at all"
    trimmings = result.change_set[1:], result.tests_to_update, result.suspect_commits, result.owners
    assert (result.verdict.weak, any(trimmings), result.graph.nodes) == (True, False, [])
    for form, shown in texts_of(result).items():
        assert "Nothing matched well" in shown, form
        assert result.files[0].path not in shown.partition('"properties"')[0], form  # SARIF repeats the JSON
    backlog = backlog_of([row_of(Issue("#1", text), result, "")])
    table = render_backlog(backlog, "text", Repository(sample.path).snapshot())
    assert "nothing matched well" in table and result.files[0].path not in table
    assert result.files[0].path in "".join(
        span.text for line in screen(result, verbose=True) for span in line
    )


@pytest.mark.parametrize(
    "text",
    [
        "Heavy parcels get negative postage",
        "The shipping is far too slow for us",
        "discount",
        "Odd, see shop/cart.py",
    ],
)
def test_a_short_report_of_this_code_keeps_its_place(shop, text):
    assert ask(shop, text).verdict is not None


def test_a_vague_report_with_a_range_keeps_its_suspects(sample):
    result = ask(sample, "The cat keeps knocking plants off the window sill", since="HEAD~5")
    assert not result.verdict.weak and result.regression and result.suspect_commits


def edit_as(repo, *authors):
    for author in authors:
        repo.write({CULPRIT: (repo.path / CULPRIT).read_text() + f"# {repo.commits}\n"})
        repo.commits += 1
        repo.git("commit", "-qam", "Edit", f"--author={author} <{author[0]}@example.invalid>")


def test_passers_by_are_no_owners_and_a_main_author_is_a_guess(shop):
    edit_as(shop, "Early", "Other", "Other")
    assert ask(shop, ISSUE).owners == []

    edit_as(shop, *["Mainstay"] * 4, *["tidy[bot]"] * 5)
    shop.commits += 1000  # days
    edit_as(shop, "Passer", "Visitor")
    result = ask(shop, ISSUE)
    assert [(owner.name, owner.source) for owner in result.owners] == [("Mainstay", "history")]
    for form, text in texts_of(result).items():
        assert re.search(r"a guess.{0,20}Mainstay", text, re.DOTALL), form
    backlog = backlog_of([row_of(Issue("#1", ISSUE), result, "")])
    assert backlog.issues[0].owners_guessed
    for form in ("text", "csv", "markdown", "html"):
        assert "Mainstay (a guess)" in render_backlog(backlog, form, Repository(shop.path).snapshot()), form


def test_an_address_in_a_commits_subject_is_masked(shop):
    shop.commit("Refuse a full discount, as ann@home.example asked", {CULPRIT: SHOP[CULPRIT] + "LIMIT = 1\n"})
    comment = program.wherefix("locate", "--text", ISSUE, "--format", "markdown", cwd=shop.path).stdout
    assert "Refuse a full discount, as ******** asked" in comment and "home.example" not in comment


DENSITY = "def density(mass, area):\n    return mass / area\n"
TRACE = """Crash on an empty plate

Traceback (most recent call last):
  File "/srv/works/app/report.py", line 2, in describe
    return density(plate.mass, plate.area)
  File "{}", line 2, in density
    return mass / area
ZeroDivisionError: division by zero
"""


@pytest.fixture
def works(repo, tmp_path):
    library = Repo(tmp_path / "library")
    library.commit(
        "Start", {"geometry/area.py": DENSITY, "src/main/java/org/shapes/Disc.java": "class Disc {}"}
    )
    repo.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", library.path, "libs/shapes")
    report = "def describe(plate):\n    return density(plate.mass, plate.area)\n"
    repo.commit("Start", {"app/report.py": report, "app/area.py": "def of(plate):\n    return 1\n"})
    return repo


@pytest.mark.parametrize(
    "issue",
    [
        TRACE.format("/srv/works/libs/shapes/geometry/area.py"),
        TRACE.format("geometry/area.py"),
        "describe crashes on a plate, in libs/shapes/geometry/area.py:2",
        "describe crashes\n\njava.lang.Error: no plate\n\tat org.shapes.Disc.spin(Disc.java:3)",
    ],
)
def test_a_pointer_into_a_submodule_is_named_and_blames_no_namesake(works, issue):
    works.git("submodule", "-q", "deinit", "--all")
    result = ask(works, issue)
    [warning] = result.warnings
    assert "which was not searched: it is in the submodule libs/shapes" in warning
    reasons = " ".join(one.detail for found in (*result.files, *result.entities) for one in found.evidence)
    assert "trace ends in" not in reasons and "the file `libs" not in reasons
    assert result.files[0].path == "app/report.py"


@pytest.mark.parametrize("rev", [None, "HEAD"])
def test_a_submodule_is_searched_with_a_penalty_unless_the_issue_points_into_it(works, rev):
    culprit = "libs/shapes/geometry/area.py"

    def chance(result):
        return next(found.score for found in result.files if found.path == culprit)

    issue = "describe crashes on a plate: density divides the mass by an area of zero"
    unnamed, named = ask(works, issue, rev=rev), ask(works, f"{issue}, in {culprit}:2", rev=rev)
    assert (unnamed.files[0].path, unnamed.warnings) == ("app/report.py", [])
    assert named.files[0].path == culprit
    traced = ask(works, TRACE.format(f"/srv/works/{culprit}"), rev=rev)
    assert chance(traced) > 3 * chance(unnamed)
    assert traced.warnings == []
    beside = ask(works, f"{issue}. I call it from src/main/java/org/shapes/Disc.java", rev=rev)
    assert chance(beside) > 3 * chance(unnamed)


def test_a_submodule_may_be_declared_source(works):
    works.commit("Own the shapes", {"wherefix.toml": "roles.source = ['libs/shapes/']"})
    result = ask(works, "density divides the mass by an area of zero, in geometry/area.py")
    assert (result.files[0].path, result.warnings) == ("libs/shapes/geometry/area.py", [])


def test_a_branch_does_not_change_the_files_of_a_submodule(works):
    works.write({"app/area.py": "def of(plate):\n    return 2\n", "libs/shapes/geometry/area.py": "x = 1"})
    assert ask(works, diff_base="HEAD").completion.changed == ["app/area.py"]
    works.git("submodule", "-q", "deinit", "--all", "--force")
    assert ask(works, diff_base="HEAD").completion.changed == ["app/area.py"]


def test_a_submodule_need_not_be_checked_out_and_a_checkout_may_bear_its_name(works):
    assert ask(works, TRACE.format("/srv/libs/shapes/app/area.py")).warnings == []
    works.git("submodule", "-q", "deinit", "--all")
    [warning] = ask(works, TRACE.format("/srv/works/libs/shapes/geometry/area.py")).warnings
    assert warning.startswith("the trace ends in libs/shapes/geometry/area.py, which was not searched")
