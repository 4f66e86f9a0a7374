"""Quickfix lists in a real Vim, SARIF, and links to code hosts."""

import json
import re
import shutil
import subprocess
from urllib.parse import unquote

import pytest
from msgspec.structs import replace

from coordinator.result import Change, Summary
from io_bounded.errors import WherefixError
from io_bounded.snapshot.repository import Repository
from tests.wherefix.render.samples import CART, HOSTILE_PIECES, TOTAL, filled_with, typical, unsure
from wherefix.render import render
from wherefix.render.hosts import Links

LIKE_PLACES = [
    '"other.py", line 3: x',
    "other.py:3:1: x",
    "other.py(3): x",
    "other.py|3| x",
    "Making all in x",
]


@pytest.mark.skipif(not shutil.which("vim"), reason="Vim is not on PATH")
def test_vim_opens_the_places_and_takes_no_text_for_one(repo, monkeypatch):
    repo.commit("Add the cart", {"shop/cart.py": CART})
    monkeypatch.chdir(repo.path / "shop")
    lists = []
    for text in ["word", *LIKE_PLACES, "make: Entering directory `/x'", " ".join(HOSTILE_PIECES)]:
        result = unsure()
        result = replace(
            result,
            files=[replace(result.files[0], summary=Summary(TOTAL, [text])), *result.files[1:]],
            change_set=[result.change_set[0], Change("shop/coupons.py", text, line=3)],
            suspect_commits=[replace(result.suspect_commits[0], subject=text)],
        )
        lists.append(render(result, "quickfix", snapshot=Repository(repo.path).snapshot()))
    script = "let found = []\n"
    for number, text in enumerate(lists):
        (repo.path / f"{number}.txt").write_text(text, encoding="utf-8")
        script += f"cfile ../{number}.txt\n"
        script += "call add(found, [getline('.'), map(filter(getqflist(), 'v:val.valid'), "
        script += "'[fnamemodify(bufname(v:val.bufnr), \":p:t\"), v:val.lnum]')])\n"
    (repo.path / "run.vim").write_text(
        f"{script}call writefile([json_encode(found)], '../found.json')\nqa!\n"
    )
    subprocess.run(["vim", "-Nu", "NONE", "-i", "NONE", "-n", "-es", "-S", "../run.vim"], timeout=60)
    places = [["cart.py", 10], ["coupons.py", 3], ["checkout.py", 40], ["test_cart.py", 8]]
    assert json.loads((repo.path / "found.json").read_text()) == [[CART.splitlines()[9], places]] * len(lists)


def test_sarif_leads_with_the_verdict_and_keeps_text_as_text(repo):
    repo.commit("Add the cart", {"shop/cart.py": CART})
    [run] = json.loads(render(typical(), "sarif", None, Repository(repo.path).snapshot()))["runs"]
    rules = {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    assert {result["ruleId"] for result in run["results"]} < rules
    region = {"startLine": 10, "startColumn": 1, "endLine": 10, "endColumn": len(CART.splitlines()[9]) + 1}
    assert run["results"][0]["locations"][0]["physicalLocation"]["region"] == region

    text = "a b#[x](1){0}\\"
    first = json.loads(render(filled_with(text), "sarif"))["runs"][0]["results"][0]
    uri = first["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert re.fullmatch(r"[\w%]+", uri) and unquote(uri) == text
    assert first["message"]["text"].startswith("a b#\\[x\\](1){{0}}\\\\. ")


@pytest.mark.parametrize(
    ("remote", "address"),
    [
        ("https://me:s3cret@github.com/acme/shop.git", "https://github.com/acme/shop/blob/{}/a%20b.py#L2"),
        ("https://p@ss:w@rd@GitHub.com/acme/shop/", "https://github.com/acme/shop/blob/{}/a%20b.py#L2"),
        ("git@gitlab.com:acme/web/shop.git", "https://gitlab.com/acme/web/shop/-/blob/{}/a%20b.py#L2"),
        ("ssh://git@bitbucket.org:22/acme/shop", "https://bitbucket.org/acme/shop/src/{}/a%20b.py#lines-2"),
        ("https://codeberg.org/acme/shop", "https://codeberg.org/acme/shop/src/commit/{}/a%20b.py#L2"),
        ("https://github.com.example.invalid/acme/shop", ""),
        ("https://github.com/acme/shop?token=s3cret", ""),
        ("https://github.com/acme/shop)[x](y", ""),
        ("../github.com/acme/shop", ""),
    ],
)
def test_a_link_needs_a_known_host_and_never_has_credentials(repo, remote, address):
    commit = repo.commit("Start", {"a b.py": "x = 1\ny = 2\n"})
    repo.git("remote", "add", "origin", remote)
    assert Links(Repository(repo.path).snapshot()).file("a b.py", 2) == address.format(commit)


@pytest.mark.parametrize(
    ("variable", "value", "remote", "project"),
    [
        (
            "GITHUB_SERVER_URL",
            "https://git.example",
            "https://git.example/acme/shop",
            "git.example/acme/shop",
        ),
        ("GITHUB_SERVER_URL", "https://git.example", "https://other.example/acme/shop", ""),
        (
            "CI_SERVER_URL",
            "https://git.example:8443/lab",
            "https://ci:s3cret@git.example:8443/lab/acme/shop.git",
            "git.example:8443/lab/acme/shop/-",
        ),
        (
            "WHEREFIX_HOSTS",
            "a.example=gitea, Git.example=gitlab",
            "ssh://git@git.example:2222/acme/shop",
            "git.example/acme/shop/-",
        ),
        ("WHEREFIX_HOSTS", "work=github:https://github.com/", "work:acme/shop.git", "github.com/acme/shop"),
        ("WHEREFIX_HOSTS", "", "work:acme/shop.git", ""),
    ],
)
def test_the_environment_names_further_hosts(repo, monkeypatch, variable, value, remote, project):
    commit = repo.commit("Start", {"a.py": "x = 1\n"})
    repo.git("remote", "add", "origin", remote)
    monkeypatch.setenv(variable, value)
    address = project and f"https://{project}/blob/{commit}/a.py#L1"
    assert Links(Repository(repo.path).snapshot()).file("a.py") == address


@pytest.mark.parametrize("value", ["git.example", "a=svn", "a=github:https://me:s3cret@git.example"])
def test_a_malformed_host_is_refused_and_not_repeated(repo, monkeypatch, value):
    repo.commit("Start", {"a.py": "x = 1\n"})
    repo.git("remote", "add", "origin", "git@github.com:acme/shop.git")
    monkeypatch.setenv("WHEREFIX_HOSTS", value)
    with pytest.raises(WherefixError, match="entry 1 of WHEREFIX_HOSTS") as refusal:
        Links(Repository(repo.path).snapshot())
    assert "s3cret" not in str(refusal.value)


def test_only_unchanged_files_are_linked(repo):
    commit = repo.commit("Start", {"shop/cart.py": CART, "web/checkout.py": "a", "shop/coupons.py": "b"})
    repo.git("remote", "add", "origin", "git@github.com:acme/shop.git")
    repo.write({"web/checkout.py": "staged"})
    repo.git("add", "-A")
    repo.write({"shop/coupons.py": "edited"})
    for format in ("markdown", "html"):
        output = render(unsure(), format, None, Repository(repo.path).snapshot())
        assert set(re.findall(r"shop/blob/(\w+/[\w/.]+)", output)) == {f"{commit}/shop/cart.py"}
        assert "shop/cart.py#L10" in output
        assert f"https://github.com/acme/shop/commit/{'a1' * 20}" in output
