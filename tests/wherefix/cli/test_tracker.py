"""An issue by its number or URL, with the real `gh` and `glab` in a namespace that has only loopback."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from io_bounded.tracker import issue_reference
from tests.wherefix.cli import tracker_server
from tests.wherefix.cli.tracker_server import TOKEN
from tests.wherefix.program import BODY, CULPRIT, ISSUE, PROGRAM, TITLE, error_line, paths, wherefix

ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
SERVER = "{}:{}".format(*tracker_server.ADDRESS)
PROJECTS = {"gh": "http://github.localhost/acme/shop", "glab": "http://code.localhost/acme/shop"}
ISSUES = [
    {"number": 7, "title": TITLE, "body": BODY, "comment": "Same here."},
    {"number": 8, "title": "It is wrong", "body": "Look.", "comment": "`postage` is negative for 600 grams"},
]


class Tracker:
    """A shop whose remote is on a host that the program is logged in to."""

    def __init__(self, program, shop, home):
        self.program, self.shop, self.home = program, shop, home
        self.project, self.log = PROJECTS[program], home / "requests.log"
        shop.git("remote", "add", "origin", f"{self.project}.git")
        self.log.touch()
        self.log_in(TOKEN)

    def log_in(self, token):
        if self.program == "gh":
            file, settings = "gh/hosts.yml", {"github.localhost": {"oauth_token": token, "user": "ann"}}
        else:
            host = {"token": token, "api_host": SERVER, "api_protocol": "http"}
            file, settings = "glab-cli/config.yml", {"hosts": {"code.localhost": host}}
        config = self.home / ".config" / file
        config.parent.mkdir(parents=True, exist_ok=True)
        config.write_text(json.dumps(settings))
        config.chmod(0o600)

    def run(self, *arguments, issues=ISSUES, **variables):
        """Any request for another host comes to the server too, as its proxy, and is in its log."""
        (listed := self.home / "issues.json").write_text(json.dumps(issues))
        kept = {name: os.environ.get(name, "") for name in ("PATH", "PYTHONPATH", "WHEREFIX_CACHE")}
        proxies = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), f"http://{SERVER}")
        beside = [sys.executable, tracker_server.__file__, listed, self.log]
        return subprocess.run(
            [*ISOLATED, *beside, *PROGRAM, *arguments, "--repo", self.shop.path, "--executor", "local"],
            cwd=self.home,
            env=kept | proxies | {"HOME": str(self.home)} | variables,
            capture_output=True,
            text=True,
        )

    def answer(self, *arguments, **options):
        done = self.run(*arguments, "--format", "json", **options)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)

    def requests(self):
        return self.log.read_text().splitlines()


@pytest.fixture(params=PROJECTS)
def tracker(request, shop, tmp_path):
    for program in (request.param, "unshare", "ip"):
        if shutil.which(program) is None:
            pytest.skip(f"{program} is not installed")
    if subprocess.run([*ISOLATED, "true"], capture_output=True).returncode:
        pytest.skip("a network namespace cannot be made here")
    (home := tmp_path / "home").mkdir()
    return Tracker(request.param, shop, home)


def test_an_issue_comes_by_its_number_or_its_address_with_its_comments(tracker):
    answer = tracker.answer("locate", "7", GH_FORCE_TTY="80", CLICOLOR_FORCE="1")
    assert (answer["title"], paths(answer)[0]) == (TITLE, CULPRIT)
    address = f"{tracker.project}{'/-' if tracker.program == 'glab' else ''}/issues/8#note_3"
    assert paths(tracker.answer("locate", address))[0] == "shop/shipping.py"
    assert all("api.github.localhost" in line or " /api/v4/" in line for line in tracker.requests())


def test_triage_gets_every_page_of_open_issues(tracker):
    issues = ISSUES + [ISSUES[0] | {"number": n, "title": "Xyzzy", "body": ""} for n in range(9, 108)]
    rows = tracker.answer("triage", "--open", issues=issues)["issues"]
    assert [row["issue"] for row in rows] == [f"#{number}" for number in range(7, 108)]
    assert rows[0]["place"]["path"] == CULPRIT and rows[0]["url"].endswith("/issues/7")
    assert "no open issue" in error_line(tracker.run("triage", "--open", issues=[]))


def test_a_bad_token_and_no_login_are_named(tracker):
    cure = f"`{tracker.program}` is not logged in there (run `{tracker.program} auth login`)"
    tracker.log_in("expired")
    assert cure in error_line(tracker.run("locate", "7"))
    shutil.rmtree(tracker.home / ".config")
    assert cure in error_line(tracker.run("locate", "7"))


def test_a_repository_cannot_name_the_server(tracker):
    tracker.shop.git("remote", "set-url", "origin", "https://stranger.localhost/acme/shop.git")
    done = tracker.run("locate", "7", GH_ENTERPRISE_TOKEN=TOKEN, GITLAB_TOKEN=TOKEN)
    assert "cannot get issue 7" in error_line(done)
    assert tracker.requests() == []


@pytest.fixture
def only_git(tmp_path):
    """The variables for a run that can find no other program."""
    (folder := tmp_path / "bin").mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    return {"PATH": str(folder)}


def test_a_missing_program_is_named(shop, only_git):
    def error(*arguments):
        return error_line(wherefix(*arguments, cwd=shop.path, env=only_git))

    assert "`glab` is not installed" in error("locate", "https://example.invalid/a/b/c/-/issues/7")
    shop.git("remote", "add", "origin", "git@github.localhost:acme/shop.git")
    for arguments in (["locate", "#7"], ["check", "7"], ["triage", "--open"]):
        assert "`gh` is not installed" in (line := error(*arguments)) and "glab" not in line


def test_a_file_of_that_name_wins_but_a_folder_does_not(shop, only_git):
    shop.write({"7": ISSUE, "404/page.py": "def render_missing_page():\n    return 'gone'\n"})
    stand_in = Path(only_git["PATH"]) / "gh"
    stand_in.write_text("""#!/bin/sh\necho '{"title": "`render_missing_page` is wrong", "body": ""}'\n""")
    stand_in.chmod(0o755)
    for argument, path in (("7", CULPRIT), ("404", "404/page.py")):
        done = wherefix("locate", argument, "--format", "json", cwd=shop.path, env=only_git)
        assert paths(json.loads(done.stdout))[0] == path


def test_an_address_in_the_text_of_an_issue_is_not_fetched(shop, only_git):
    done = wherefix("locate", stdin=b"https://example.invalid/a/b/issues/7", cwd=shop.path, env=only_git)
    assert "only an address" in error_line(done)


@pytest.mark.parametrize(
    "argument",
    [
        "--web",
        "-1",
        "7 --web",
        "7\n",
        "\u0667",
        "$(id)",
        "https://a/b/c/issues/7;id",
        "https://u@a/b/c/issues/7",
    ],
)
def test_only_a_number_or_a_plain_address_reaches_a_command(argument):
    assert issue_reference(argument) is None
