"""What the docs tell a user to copy does work."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from partitions.config import parse_config
from tests.test_layout import PACKAGES
from tests.wherefix.program import BODY, CULPRIT, ISSUE, SHOP, TITLE

DOCS = Path(__file__).parents[3] / "docs"


def block(page, language):
    return re.search(rf"(?s)```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"))[1]


def test_the_example_configuration():
    config = parse_config(block("repositories.md", "toml").encode())
    assert config.domains == (("billing", ("services/billing/", "libs/money/")),)


def test_the_python_example(shop, capsys):
    example = block("integrations.md", "python").replace('"path/to/repo"', repr(str(shop.path)))
    exec(example, {"issue_text": ISSUE, "issue_texts": [TITLE]})
    assert CULPRIT in capsys.readouterr().out


def test_codex_passes_on_every_variable_of_the_user_that_wherefix_reads():
    passed = tomllib.loads(block("integrations.md", "toml"))["mcp_servers"]["wherefix"]["env_vars"]
    sources = [file for package in PACKAGES for file in (DOCS.parent / package).rglob("*.py")]
    # The tracer's variables are set by wherefix itself, for the tests that it runs.
    text = "".join(file.read_text(encoding="utf-8") for file in sources if "coverage" not in file.parts)
    assert set(re.findall(r'"(WHEREFIX_\w+)"', text)) == {name for name in passed if "WHEREFIX" in name}


STEPS = yaml.safe_load((DOCS.parent / "action.yml").read_text())["runs"]["steps"]


def run_step(name, folder, temporary, **variables):
    [script] = [step["run"] for step in STEPS if step.get("id") == name]
    runner = {
        "RUNNER_TEMP": str(temporary),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    command = ["bash", "-eo", "pipefail", "-c", script]
    return subprocess.run(
        command, cwd=folder, env=os.environ | runner | variables, capture_output=True, text=True
    )


@pytest.fixture
def run_action(shop, tmp_path):
    if not shutil.which("jq"):
        pytest.skip("jq is not on PATH")

    def run(event, least):
        (tmp_path / "event.json").write_text(json.dumps(event))
        (output := tmp_path / "output").write_text("")
        files = {"GITHUB_EVENT_PATH": str(tmp_path / "event.json"), "GITHUB_OUTPUT": str(output)}
        done = run_step("locate", shop.path, tmp_path, MIN_CONFIDENCE=least, **files)
        return done.returncode, dict(line.split("=") for line in output.read_text().splitlines())

    return run


def test_the_action_pins_what_it_uses_and_puts_no_expression_in_a_script():
    assert all(re.fullmatch(r"[\w/-]+@[0-9a-f]{40}", step["uses"]) for step in STEPS if "uses" in step)
    assert not any("${{" in step.get("run", "") for step in STEPS)


def test_the_action_annotates_a_pull_requests_own_lines(shop, tmp_path):
    shop.git("switch", "-qc", "topic")
    head = shop.commit("Rename", {CULPRIT: SHOP[CULPRIT].replace("apply_discount", "take_off")})
    shop.git("switch", "-q", "main")
    shop.commit("Go on", {"shop/cart.py": "# The cart.\n" + (shop.path / "shop/cart.py").read_text()})
    shop.git("switch", "-q", "--detach")
    shop.git("merge", "-q", "--no-edit", head)
    given = {"HEAD": head, "FAIL_ON": "error", "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    done = run_step("check", shop.path, tmp_path, BASE="main", **given)
    assert done.returncode == 1 and "\n::error file=shop/cart.py,line=9,title=" in done.stdout
    assert "`shop/cart.py:9`: **error**" in (tmp_path / "summary").read_text(encoding="utf-8")
    assert run_step("check", shop.path, tmp_path, BASE="nowhere", **given).returncode == 2


def test_the_action_skips_an_issue_that_is_only_an_address(run_action):
    event = {"issue": {"title": "https://example.invalid/shop/issues/3", "body": None}}
    assert run_action(event, "0") == (0, {"confidence": "0"})


def test_the_action_comments_above_its_confidence_and_keeps_the_issue_out_of_the_shell(run_action, tmp_path):
    event = {"issue": {"title": f"{TITLE} $(touch {tmp_path}/ran)", "body": BODY}}
    status, outputs = run_action(event, "0.1")
    assert status == 0 and CULPRIT in Path(outputs["comment"]).read_text(encoding="utf-8")
    assert run_action(event, "1") == (0, {"confidence": outputs["confidence"]})
    assert run_action(event, "75%") == (1, {})
    assert not (tmp_path / "ran").exists()


def test_a_push_leaves_only_the_present_index_in_the_actions_cache(shop, tmp_path):
    def indexes_after_push():
        assert run_step("index", shop.path, tmp_path).returncode == 0
        return set(tmp_path.glob("wherefix-cache/*/*.index"))

    first = indexes_after_push()
    shop.commit("Raise the postage", {"shop/shipping.py": "POSTAGE = 4\n"})
    second = indexes_after_push()
    shutil.rmtree(tmp_path / "wherefix-cache")
    assert first - second and second == indexes_after_push()


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_the_workflow_suits_the_action(repo):
    workflow = block("integrations.md", "yaml").replace("OWNER/wherefix@COMMIT", "./")
    repo.write({"action.yml": (DOCS.parent / "action.yml").read_bytes()})
    for text, status in ((workflow, 0), (workflow.replace("min-confidence", "confidence"), 1)):
        repo.write({".github/workflows/wherefix.yml": text})
        assert subprocess.run(["actionlint"], cwd=repo.path).returncode == status
