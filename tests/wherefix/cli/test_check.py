"""`wherefix check`, as a command, from Python and in a git hook."""

import json
import os
import sys
from pathlib import Path

import pytest
import yaml

from tests.depot import diff_of
from tests.wherefix.program import CULPRIT, ISSUE, SHOP, error_line, wherefix
from wherefix import Locator, WherefixError, check

RENAME = {CULPRIT: SHOP[CULPRIT].replace("format_price", "show_price").replace("apply_discount", "take_off")}
HARMLESS = {"shop/shipping.py": SHOP["shop/shipping.py"].replace("return 3", "return 4")}
CALL = ("shop/cart.py", 9, "removed-name", "error")


def found(result):
    return [(one.path, one.line, one.kind, one.level) for one in result.findings]


def test_a_caller_that_is_left_behind_fails_the_check(shop):
    shop.git("switch", "-qc", "topic")
    clean = wherefix("check", cwd=shop.path)
    assert clean.returncode == 0 and "Nothing to check" in clean.stdout
    shop.commit("Rename", RENAME)
    done = wherefix("check", cwd=shop.path / "docs")
    [line] = [line for line in done.stdout.splitlines() if line.startswith("shop/cart.py:9: error: ")]
    assert done.returncode == 1 and "apply_discount" in line and line.endswith(" [removed-name]")
    located = wherefix("locate", "--diff-base", "main", cwd=shop.path)
    assert (located.returncode, located.stdout) == (0, done.stdout)
    assert wherefix("check", "--base", "HEAD", cwd=shop.path).returncode == 0


def test_a_diff_is_checked_with_its_issue(shop):
    arguments = ["check", "--repo", shop.path, "--diff", "-", "--text", ISSUE, "--format", "json"]
    done = wherefix(*arguments, stdin=diff_of(shop, RENAME).encode())
    findings = json.loads(done.stdout)["findings"]
    assert done.returncode == 1 and all("apply_discount" in one["code"] for one in findings)
    assert CALL in [(one["path"], one["line"], one["kind"], one["level"]) for one in findings]


def test_a_file_of_credentials_in_a_diff_is_not_quoted(shop):
    diff = diff_of(shop, RENAME | {".env": "apply_discount=hunter2\n"})
    result = check(repo=shop.path, diff=diff, executor="local")
    assert CALL in found(result) and "hunter2" not in repr(result)


def test_a_warning_fails_only_on_request(shop):
    shop.commit("Describe it", {"docs/guide.md": "# Guide\n\nCall `format_price(amount)` to show it.\n"})
    shop.commit("Check the guide", {"wherefix.toml": "[check]\nstale-mention = true\n"})
    shop.write({CULPRIT: SHOP[CULPRIT].replace("format_price", "show_price")})
    done = wherefix("check", "--format", "quickfix", cwd=shop.path)
    assert done.returncode == 0 and done.stdout.startswith("docs/guide.md:3:1: warning: ")
    assert wherefix("check", "--fail-on", "warning", cwd=shop.path).returncode == 1


def test_an_error_of_its_own_is_status_2_and_in_json_a_document(shop):
    shop.git("branch", "-m", "work")
    assert "found no default branch" in error_line(wherefix("check", cwd=shop.path))
    done = wherefix("check", "--base", "nowhere", "--format", "json", cwd=shop.path)
    assert done.returncode == 2 and "'nowhere'" in json.loads(done.stdout)["error"]


def test_the_default_branch_is_the_remotes_or_has_a_usual_name(shop):
    shop.git("branch", "-m", "master")
    shop.git("switch", "-qc", "stable")
    shop.commit("Raise the postage", HARMLESS)
    shop.git("switch", "-qc", "topic")
    shop.commit("Rename", RENAME)
    shop.write({"new.py": "A = 1\n"})
    with Locator(shop.path, executor="local") as locator:
        assert locator.check().completion.changed == ["new.py", CULPRIT, *HARMLESS]
        shop.git("update-ref", "refs/remotes/origin/stable", "stable")
        shop.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/stable")
        assert locator.check().completion.changed == ["new.py", CULPRIT]
        assert locator.check(rev="topic").completion.changed == [CULPRIT]
        with pytest.raises(WherefixError, match="drop one"):
            locator.check(staged=True, rev="topic")


def test_only_what_is_staged_counts_even_for_a_first_commit(repo):
    repo.write(SHOP)
    repo.git("add", "shop")
    first = check(repo=repo.path, staged=True, executor="local")
    assert first.completion.changed == sorted(path for path in SHOP if path.startswith("shop/"))
    repo.commit("Open the shop", {})
    repo.write(RENAME)
    repo.git("add", CULPRIT)
    repo.write({CULPRIT: SHOP[CULPRIT], "scratch.py": "def apply_discount(): pass\n"})
    result = check(repo=repo.path, staged=True, executor="local")
    assert result.completion.changed == [CULPRIT] and CALL in found(result)


def test_the_hook_sees_what_each_form_of_commit_holds(shop, monkeypatch):
    [hook] = yaml.safe_load((Path(__file__).parents[3] / ".pre-commit-hooks.yaml").read_text())
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    shop.write({".git/hooks/pre-commit": f"#!/bin/sh\nexec {hook['entry']}\n"} | RENAME | HARMLESS)
    (shop.path / ".git/hooks/pre-commit").chmod(0o755)
    shop.git("commit", "-am", "Rename", check=False)
    shop.git("add", CULPRIT)
    shop.git("commit", "-m", "Raise the postage", *HARMLESS)
    assert shop.git("log", "--format=%s").splitlines() == ["Raise the postage", "Open the shop"]
