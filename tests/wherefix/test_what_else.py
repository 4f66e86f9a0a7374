""" "What else must change?" on the command line, in `batch` and `eval`, and over MCP."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests import depot as project
from tests.depot import CALLER, EDITS, FILES, FORM, LONER, RATES, SCHEMA, diff_of
from tests.wherefix.evaluation.shop_cases import as_lines
from tests.wherefix.evaluation.test_eval import scores_of
from tests.wherefix.program import error_line, located, paths, skipped, wherefix
from tests.wherefix.test_mcp import converse
from wherefix.render.wording import percent


@pytest.fixture
def depot(tmp_path):
    return project.build(tmp_path / "acme__depot")


def test_a_diff_comes_from_a_file_in_any_encoding_or_from_stdin(depot):
    diff = diff_of(depot, EDITS["rename"][0])
    piped = located(depot.path, "--diff", "-", issue=diff)
    (saved := depot.path / "rename.txt").write_text(diff, "utf-16", newline="\r\n")
    assert paths(located(depot.path, "--diff", saved, issue="not read"))[0] == paths(piped)[0] == CALLER
    saved.write_text("no diff")
    assert "rename.txt' holds no change" in error_line(wherefix("locate", "--diff", saved, cwd=depot.path))


def test_the_text_warns_or_says_that_it_found_nothing(depot):
    warned = wherefix("locate", "--changed", "order_fields.py", cwd=depot.path / "schema")
    assert f"What else must change with {SCHEMA}?\n\n{FORM}:1: warning: " in warned.stdout
    assert "\n\n1 warning.\n" in warned.stdout
    depot.write({LONER: "def banner():\n    return 'Hello'\n"})
    for form in ("text", "markdown", "html"):
        whole = wherefix("locate", "--diff-base", "HEAD", "--format", form, cwd=depot.path)
        assert (whole.returncode, "Nothing found" in whole.stdout) == (0, True)


@pytest.mark.skipif(not shutil.which("jq"), reason="jq is not on PATH")
def test_a_check_with_jq_fails_on_a_warning_and_when_wherefix_fails(depot):
    manual = (Path(__file__).parents[2] / "docs" / "check.md").read_text(encoding="utf-8")
    [documented] = [line for line in manual.splitlines() if line.startswith("wherefix") and "| jq" in line]
    plain = documented.partition("|")[0] + "| jq -e '.change_set == []'"
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def passes(command):
        return subprocess.run(["sh", "-c", command], cwd=depot.path, env=os.environ | path).returncode == 0

    depot.write({LONER: "def banner():\n    return 'Hello'\n"})
    assert not passes(documented) and not passes(plain)  # there is no such revision yet
    depot.git("update-ref", "refs/remotes/origin/main", "HEAD")
    assert passes(documented) and passes(plain)
    assert not passes(documented.replace("wherefix locate", "absent-program"))
    depot.write(EDITS["rename"][0])
    assert not passes(documented)


def test_an_explanation_has_the_answers_figure_and_speaks_of_no_issue(depot):
    depot.write(EDITS["habit"][0])
    files = located(depot.path, "--diff-base", "HEAD")["files"]
    for file in files[:2]:
        told = wherefix("locate", "--diff-base", "HEAD", "--explain", file["path"], cwd=depot.path).stdout
        assert f"with a chance of {percent(file['probability'])} that" in told
        assert "issue" not in told and "suspicion" not in told


def test_a_branch_is_judged_by_its_present_configuration(depot):
    depot.git("checkout", "-qb", "topic")
    depot.commit("Exclude", {"wherefix.toml": f"exclude = ['{CALLER}', 'new/']", "new/a.py": "a = 1"})
    depot.write(EDITS["rename"][0])
    answer = located(depot.path, "--diff-base", "main")
    assert CALLER not in paths(answer) and answer["warnings"] == []
    assert skipped(answer)[CALLER] == "excluded by wherefix.toml"


def test_a_batch_takes_changes_and_goes_on_after_a_bad_diff(depot, tmp_path):
    shared = {"repo": "acme/depot", "base_commit": "HEAD"}
    given = [
        {"given_diff": "none"},
        {"given_files": [SCHEMA]},
        {"given_diff": diff_of(depot, EDITS["rename"][0])},
    ]
    (tmp_path / "cases").write_text(
        as_lines(shared | own | {"instance_id": n} for n, own in enumerate(given))
    )
    done = wherefix("batch", "cases", "--repos", ".", "--out", "found", "--executor", "local", cwd=tmp_path)
    assert (done.returncode, "line 1: 0: given_diff holds no change" in done.stderr) == (2, True)
    rows = list(map(json.loads, (tmp_path / "found").read_text().splitlines()))
    assert [row["found_files"][0] for row in rows] == [FORM, CALLER]
    assert rows[1]["probabilities"][0] == rows[1]["confidence"] and rows[1]["nothing_more"] is False


def test_eval_leaves_one_file_of_each_multi_file_fix_out(depot, tmp_path):
    shared = {"repo": "acme/depot", "base_commit": "HEAD", "problem_statement": "Plant the maple deeper"}
    renamed = {path: FILES[path].replace("storage_fee", "holding_charge") for path in (RATES, CALLER)}
    fixes = [{"patch": diff_of(depot, renamed)}, {"gold_files": [SCHEMA, FORM]}, {"gold_files": [LONER]}]
    (tmp_path / "cases").write_text(
        as_lines(shared | own | {"instance_id": n} for n, own in enumerate(fixes))
    )
    scores = scores_of(tmp_path, "cases", "--repos", ".", "--leave-one-out", "--no-issue")
    assert (scores["cases"], scores["values"]["file_acc@1"]) == (2, 100)


def test_eval_ranks_a_case_whose_patch_has_its_code_blanked(depot, tmp_path):
    renamed = {path: FILES[path].replace("storage_fee", "holding_charge") for path in (RATES, CALLER)}
    patch = re.sub(r"(?m)^([-+ ])(?![-+]{2} ).*", r"\1_", diff_of(depot, renamed))
    case = {"instance_id": 1, "repo": "acme/depot", "base_commit": "HEAD", "patch": patch}
    (tmp_path / "cases").write_text(as_lines([case | {"problem_statement": "Rename storage_fee"}]))
    done = wherefix("eval", "cases", "--repos", ".", "--leave-one-out", "--executor", "local", cwd=tmp_path)
    assert done.returncode == 0 and "100% of the cases have a right file first" in done.stdout
    assert "no findings, since the diff does not apply" in done.stderr


def test_an_agent_asks_before_it_submits(depot):
    depot.write(EDITS["rename"][0])

    async def conversation(agent):
        assert f"\n{CALLER}:9: error: " in await agent.ask("locate", diff_base="HEAD", diff="")
        reply = await agent.ask("check", base="", diff="", issue=None)
        assert f"\n{CALLER}:9: error: " in reply and "[removed-name]" in reply
        assert "'nowhere'" in await agent.refusal("check", base="nowhere")
        assert "'nope.py'" in await agent.refusal("locate", changed=["nope.py"])

    converse(depot, conversation)
