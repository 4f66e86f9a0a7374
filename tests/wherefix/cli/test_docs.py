"""What the docs tell a user to copy does work."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from partitions.config import parse_config
from tests.wherefix.program import BODY, CULPRIT, TITLE

DOCS = Path(__file__).parents[3] / "docs"


def block(page, language):
    return re.search(rf"(?s)```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"))[1]


def test_the_example_configuration():
    config = parse_config(block("configuration.md", "toml").encode())
    assert config.domains == (("billing", ("services/billing/", "libs/money/")),)


@pytest.fixture
def run_action(shared_shop, tmp_path):
    if not shutil.which("jq"):
        pytest.skip("jq is not on PATH")
    steps = yaml.safe_load((DOCS.parent / "action.yml").read_text())["runs"]["steps"]
    assert not any("${{" in step.get("run", "") for step in steps)
    [script] = [step["run"] for step in steps if step.get("id") == "locate"]

    def run(event, least):
        (tmp_path / "event.json").write_text(json.dumps(event))
        (output := tmp_path / "output").write_text("")
        runner = {
            "GITHUB_EVENT_PATH": str(tmp_path / "event.json"),
            "GITHUB_OUTPUT": str(output),
            "RUNNER_TEMP": str(tmp_path),
            "MIN_CONFIDENCE": least,
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        }
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script], cwd=shared_shop, env=os.environ | runner
        )
        return done.returncode, dict(line.split("=") for line in output.read_text().splitlines())

    return run


def test_the_action_comments_above_its_confidence_and_keeps_the_issue_out_of_the_shell(run_action, tmp_path):
    event = {"issue": {"title": f"{TITLE} $(touch {tmp_path}/ran)", "body": BODY}}
    status, outputs = run_action(event, "0.1")
    assert status == 0 and CULPRIT in Path(outputs["comment"]).read_text(encoding="utf-8")
    assert run_action(event, "1") == (0, {"confidence": outputs["confidence"]})
    assert run_action(event, "75%") == (1, {})
    assert not (tmp_path / "ran").exists()


def test_a_push_only_fills_the_actions_cache(run_action, tmp_path):
    assert run_action({"ref": "refs/heads/main"}, "0.5") == (0, {})
    assert list(tmp_path.glob("wherefix-cache/*/*.index"))


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_the_workflow_suits_the_action(repo):
    workflow = block("github-actions.md", "yaml").replace("OWNER/wherefix@COMMIT", "./")
    repo.write({"action.yml": (DOCS.parent / "action.yml").read_bytes()})
    for text, status in ((workflow, 0), (workflow.replace("min-confidence", "confidence"), 1)):
        repo.write({".github/workflows/wherefix.yml": text})
        assert subprocess.run(["actionlint"], cwd=repo.path).returncode == status
