"""A diff is read in full, however git or `diff` wrote it, or refused with the cause."""

import random
import shutil
import subprocess
from contextlib import suppress

import pygit2
import pytest

from io_bounded.errors import WherefixError
from io_bounded.git.patches import MAX_PATCH_FILES, parse_diff, parse_patch, without_file

BEFORE = {
    "my docs/a b/c.txt": "one\ntwo\n",
    'b/café "x".txt': "one\n",
    "old name.txt": "kept\n" * 9,
    "w/gone file.txt": "bye\n",
    "logo.bin": b"\0a",
}
AFTER = {
    "my docs/a b/c.txt": "one\n-- two\n",
    'b/café "x".txt': "uno",
    "old name.txt": None,
    "a/new name.txt": "kept\n" * 9,
    "w/gone file.txt": None,
    "i/fresh file.txt": "++ hello\n",
    "empty file.txt": "",
    "logo.bin": b"\0b",
}
EDIT = "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n"


def summary(text):
    return {
        (patch.old, patch.new): [(run.removed, run.added) for run in patch.runs]
        for patch in parse_diff(text, "the diff")
    }


def test_paths_are_the_same_behind_any_prefix(repo):
    repo.commit("Start", BEFORE)
    repo.write(AFTER)
    repo.git("add", "-A")
    forms = [
        repo.git("diff", "--cached", *options)
        for options in ([], ["--no-prefix"], ["--binary"], ["-U0"], ["--src-prefix=left/", "--dst-prefix=r/"])
    ]
    forms.append(repo.git("-c", "diff.mnemonicPrefix=true", "-c", "core.quotePath=false", "diff", "HEAD"))
    repo.commit("Go on\n\n--- not a file\n- a list\n+ and more", {})
    forms += [repo.git("format-patch", "-1", "--stdout"), repo.git("show", "--stat", "-p")]
    for form in forms:
        assert summary(form) == {
            ("my docs/a b/c.txt", "my docs/a b/c.txt"): [(("two",), ("-- two",))],
            ('b/café "x".txt', 'b/café "x".txt'): [(("one",), ("uno",))],
            ("old name.txt", "a/new name.txt"): [],
            ("w/gone file.txt", ""): [(("bye",), ())],
            ("", "i/fresh file.txt"): [((), ("++ hello",))],
            ("", "empty file.txt"): [],
            ("logo.bin", "logo.bin"): [],
        }


@pytest.mark.skipif(not shutil.which("diff"), reason="diff is not on PATH")
def test_the_diff_program_compares_copies_and_renames_nothing(repo):
    def diff(*arguments):
        return subprocess.run(["diff", *arguments], cwd=repo.path, capture_output=True, text=True).stdout

    repo.write({"v1/s/a b": "1\n", "v2/s/a b": "2\n", "v1/s/gone": "x\n", "v2/s/new": "y\n"})
    repo.write({"s/t.orig": "1\n", "s/t": "2\n", "s/t.new": "3\n"})
    assert list(summary(diff("-ruN", "v1", "v2"))) == [("s/a b", "s/a b"), ("s/gone", ""), ("", "s/new")]
    forms = [diff("-u", "s/t.orig", "s/t"), diff("-u", "s/t", "s/t.new")]
    forms.append(repo.git("diff", "--no-index", "s/t.orig", "s/t", check=False))
    assert [list(summary(form)) for form in forms] == [[("s/t", "s/t")]] * 3
    with pytest.raises(WherefixError, match="only on one side"):
        summary(diff("-ru", "v1", "v2"))


def test_a_series_is_read_unless_it_changes_a_file_twice(repo):
    repo.commit("Start", {"a": "1\n", "b": "1\n"})
    repo.commit("First", {"a": None, "c": "1\n"})
    repo.commit("Second", {"b": "2\n"})
    assert list(summary(repo.git("format-patch", "-2", "--stdout"))) == [("a", "c"), ("b", "b")]
    repo.commit("Third", {"c": "3\n"})
    with pytest.raises(WherefixError, match=r"changes 'c' a second time at line \d+, as a series"):
        summary(repo.git("format-patch", "-3", "--stdout"))


def test_a_merges_diff_and_a_copy_are_refused(repo):
    repo.commit("Start", {"a": "1\n", "long": "line\n" * 9})
    repo.git("switch", "-qc", "topic")
    repo.commit("Two", {"a": "2\n", "twin": "line\n" * 9})
    with pytest.raises(WherefixError, match="copies a file"):
        summary(repo.git("show", "-C", "--find-copies-harder"))
    repo.git("switch", "-q", "main")
    repo.commit("Three", {"a": "3\n"})
    repo.git("merge", "topic", check=False)
    for options in ([], ["--cached"]):
        with pytest.raises(WherefixError, match="is a combined diff"):
            summary(repo.git("diff", *options))


def test_a_file_that_becomes_a_link_is_deleted(repo):
    repo.commit("Start", {"a": "1\n"})
    (repo.path / "a").unlink()
    (repo.path / "a").symlink_to("b")
    assert summary(repo.git("diff")) == {("a", ""): [(("1",), ())]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (EDIT + "+c\n", "line 6: the hunk is longer"),
        (EDIT + " c\n-d\n", "line 6: the hunk is longer"),
        (EDIT.replace("-a\n", "-a\n-z\n"), "line 5: the hunk is longer"),
        (EDIT.replace("+1 ", "+1,2 "), "line 6: the hunk is shorter"),
        (EDIT.replace("-1 +1", "..."), "line 3: the hunk's header lacks"),
        (EDIT + "and then\n@@ -5 +5 @@\n-c\n+d\n", "line 7: this hunk follows no file"),
        (EDIT + "diff --git a/y b/y\n", "line 7: a hunk should start"),
        ("--- a/x\n+++ b/x\n-a\n+b\n", "line 3: a hunk should start"),
        ("".join(EDIT.replace("/x", f"/{n}") for n in range(MAX_PATCH_FILES + 1)), "more than 2,000 files"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_is_refused_with_its_place(text, cause):
    with pytest.raises(WherefixError, match=cause):
        parse_diff(text, "the diff")


def test_one_file_can_be_left_out():
    assert without_file(EDIT + EDIT.replace("/x", "/y"), "y") == EDIT


def test_the_runs_lead_from_the_old_text_to_the_new_and_damage_is_no_crash():
    chance = random.Random(0)
    pieces = ["", "a", "b", "-- x", "++ x", "@@ -1 +1 @@", "diff --git a b", "\\ c", " ", "\f", '"\\']
    for _ in range(500):
        old, new = (chance.choices(pieces, k=chance.randrange(1, 15)) for _ in range(2))
        sides = ("".join(f"{line}\n" for line in side).encode() for side in (old, new))
        text = pygit2.Patch.create_from(*sides, context_lines=chance.randrange(4)).text or ""
        for run in (run for patch in parse_patch(text) for run in patch.runs):
            span = slice(run.new_line - 1, run.new_line - 1 + len(run.removed))
            assert tuple(old[span]) == run.removed
            old[span] = run.added
        assert old == new
        cut = chance.randrange(len(text) + 1)
        with suppress(WherefixError):
            parse_diff(text[:cut] + chance.choice(pieces) + text[cut + chance.randrange(9) :], "the diff")
