"""`wherefix triage`, as a program."""

import json

from tests.wherefix.backlog.samples import ISSUES
from tests.wherefix.program import BODY, CULPRIT, TITLE, error_line, wherefix


def test_a_backlog_goes_on_after_a_bad_issue(shared_shop):
    done = wherefix(
        "triage", "-", "--repo", shared_shop, "--format", "json", stdin=json.dumps(ISSUES).encode()
    )
    assert done.returncode == 2 and done.stderr.startswith("wherefix: #3: the issue is empty")
    backlog = json.loads(done.stdout)
    rows = [
        (row["issue"], row["place"] and row["place"]["path"], row["duplicates"]) for row in backlog["issues"]
    ]
    assert rows == [
        ("#1", CULPRIT, ["#4"]),
        ("#2", "shop/shipping.py", []),
        ("#3", None, []),
        ("#4", CULPRIT, ["#1"]),
        ("#5", None, []),
    ]
    assert backlog["files"][0] == {"name": CULPRIT, "issues": 2}


def test_a_folder_in_the_repository_is_not_its_own_match(shop):
    shop.write(
        {"todo/10.md": f"{TITLE}\n\n{BODY}", "todo/9.json": json.dumps(ISSUES[1]), "todo/.DS_Store": b"\0"}
    )
    done = wherefix("triage", "todo", cwd=shop.path)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("[wherefix] Triage\n9.json  Negative postage\n")
    assert f"{CULPRIT}:3  apply_discount" in done.stdout
    assert "todo/" not in done.stdout


def test_titles_are_shown_as_given(shop):
    titles = ["#[tokio::main] panics", "# of rows", "<details> hides <!-- postage -->", "**Title:** `a` > b"]
    records = [{"number": number, "title": title, "body": "postage"} for number, title in enumerate(titles)]
    shop.write({"todo/1.md": f"{titles[0]}\n\npostage", "todo/2.json": json.dumps(records[2])})
    for source, expected in (("-", titles), ("todo", titles[::2])):
        done = wherefix(
            "triage", source, "--format", "json", stdin=json.dumps(records).encode(), cwd=shop.path
        )
        assert [row["title"] for row in json.loads(done.stdout)["issues"]] == expected


def test_a_fixed_issue_shows_its_commit_in_the_place_of_its_owners(shop):
    fix = shop.commit("Allow a full discount\n\nFixes #1.", {"CODEOWNERS": "* @ann\n"})
    backlog = json.dumps(ISSUES[:1]).encode()
    for form in ("text", "csv", "markdown", "html"):
        shown = wherefix("triage", "-", "--format", form, stdin=backlog, cwd=shop.path).stdout
        assert fix[:7] in shown and "@ann" not in shown and CULPRIT not in shown, form
    document = json.loads(wherefix("triage", "-", "--format", "json", stdin=backlog, cwd=shop.path).stdout)
    assert document["issues"][0]["fixed_by"] == {
        "id": fix,
        "subject": "Allow a full discount",
        "date": "2023-11-16",
    }
    assert document["files"] == []


def test_the_issues_come_from_one_source(shared_shop):
    for arguments in ([], ["issues.json", "--open"]):
        assert "or --open" in error_line(wherefix("triage", *arguments, cwd=shared_shop))
