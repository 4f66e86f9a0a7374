import os
import re

import pytest

from domain_workers.languages import diff_drivers
from io_bounded.git.command import GIT_MISSING, run_git
from io_bounded.snapshot.repository import Repository

BUDGET = {"max_bytes": 10**6, "seconds": 30}
FILLER = "".join(f"    step{number}();\n" for number in range(5))


def git(path, *arguments, **options):
    return run_git(Repository(path), arguments, **BUDGET | options)


def test_output_is_cut_at_the_budget(repo):
    head = repo.commit("first", {"a.py": "a"})
    assert git(repo.path, "rev-list", "--stdin", stdin=head.encode(), max_bytes=41) == (
        f"{head}\n".encode(),
        False,
        "",
    )
    assert git(repo.path, "rev-list", head, max_bytes=7) == (head[:7].encode(), True, "")


def test_a_failure_keeps_what_was_written(repo):
    repo.commit("first", {"a.py": "old\n"})
    blob = repo.git("rev-parse", "HEAD:a.py")
    head = repo.commit("second", {"b.py": "new\n"})
    (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    output = git(repo.path, "log", "-p", head)
    assert b"+new" in output.stdout
    assert blob in output.error


def test_a_command_that_hangs_is_stopped(repo, tmp_path):
    head = repo.commit("first", {"a.py": "a"})
    os.mkfifo(tmp_path / "silent")
    output = git(repo.path, "show", f"-O{tmp_path / 'silent'}", head, seconds=0.2)
    assert (output.cut, output.error) == (True, "git took more than 0.2 s")


def test_a_missing_program_is_an_error(repo, monkeypatch):
    monkeypatch.setenv("PATH", str(repo.path))
    assert git(repo.path, "log") == (b"", False, GIT_MISSING)


def test_a_shallow_clone_ends_where_its_history_does(repo, tmp_path):
    repo.commit("first", {"a.py": "a"})
    head = repo.commit("second", {"a.py": "b"})
    repo.git("clone", "-q", "--depth=1", repo.path.as_uri(), str(tmp_path / "clone"))
    assert git(tmp_path / "clone", "log", "--format=%s", head) == (b"second\n", False, "")


def test_no_configuration_runs_a_command_or_changes_the_output(repo, tmp_path, monkeypatch):
    attributes = "* diff=mine\nb.py filter=mine\n"
    repo.commit("first", {"a.py": "a\n", "b.py": "a\n", ".gitattributes": attributes})
    head = repo.commit("second", {"a.py": "b\n"})
    expected = git(repo.path, "log", "-p", head)
    marker = tmp_path / "ran"
    command = f"touch {marker}; cat"
    for name in ("core.fsmonitor", "core.pager", "diff.external", "diff.mine.textconv", "filter.mine.clean"):
        repo.git("config", name, command)
    repo.git("config", "format.pretty", "oneline")
    (tmp_path / ".gitconfig").write_text("[diff]\nnoprefix = true\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_EXTERNAL_DIFF", command)
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "'log.date'='raw'")
    repo.write({"a.py": "c\n", "b.py": "c\n"})

    assert git(repo.path, "log", "-p", "--ext-diff", head) == expected
    assert b"\n-a\n+b\n" in expected.stdout
    assert Repository(repo.path).snapshot().read("a.py") == b"c\n"
    assert not marker.exists()


@pytest.mark.parametrize(
    ("name", "outer", "header"),
    [
        ("a.py", "class Cart:", "    def total(self):"),
        ("a.go", "package cart", "func (c *Cart) Total() int {"),
        ("A.java", "class Cart {", "  public int total() {"),
        ("a.rs", "impl Cart {", "    pub fn total(&self) -> u32 {"),
        ("a.cpp", "namespace shop {", "int Cart::total() {"),
        ("a.js", "class Cart {", "\tasync total(items) {"),
        ("a.js", "'use strict';", "Cart.prototype.total = function (items) {"),
        ("a.jsx", "'use strict';", "export default function Total({ items }) {"),
        ("a.ts", "class Cart {", "  private total<T>(items: T[]): number {"),
        ("a.tsx", "import a from 'a';", "export const Total: FC<Props> = ({ items }) => {"),
    ],
)
def test_a_hunk_header_names_the_enclosing_function(repo, name, outer, header):
    source = f"{outer}\n{header}\n    if (ready) {{\n    each(function () {{\n{FILLER}    before();\n"
    repo.commit("first", {name: source.encode()})
    head = repo.commit("second", {name: source.replace("before", "after").encode()})
    patch = git(repo.path, "log", "-p", "-1", head, drivers=diff_drivers()).stdout.decode()
    assert re.findall(r"^@@ .* @@ (.*)", patch, re.MULTILINE) == [header.strip()]
