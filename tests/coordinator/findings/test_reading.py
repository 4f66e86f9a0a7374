"""Applying a diff from either side, and reading code without a parser."""

import pygit2
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wherefix
from coordinator.findings.applying import both_sides
from coordinator.findings.lexing import code_only, listed
from io_bounded.errors import WherefixError
from io_bounded.git.patches import parse_patch

FILES = {"scale.py": "def tare_weight():\n    return 1\n", "crane.py": "from scale import tare_weight\n"}


@given(st.lists(st.sampled_from(["keep", "keep", "drop", "add"]), min_size=2, max_size=25))
def test_either_side_of_a_patch_gives_both(fates):
    old, new = (
        "first\n" + "".join(f"line {n}\n" for n, fate in enumerate(fates) if fate != absent) + "last\n"
        for absent in ("add", "drop")
    )
    for patch in parse_patch(pygit2.Patch.create_from(old.encode(), new.encode()).text) if old != new else ():
        assert both_sides(patch, old) == both_sides(patch, new) == (old, new)
        assert both_sides(patch, f"above\n{old}") == (f"above\n{old}", f"above\n{new}")


def test_a_diff_has_the_same_findings_before_it_is_applied_and_after(repo):
    repo.commit("Start", FILES)
    repo.write({"scale.py": FILES["scale.py"].replace("tare", "net")})
    diff = repo.git("diff") + "\n"
    applied, unapplied = (wherefix.locate("", repo=repo.path, diff=diff, rev=rev) for rev in (None, "HEAD"))
    assert applied.findings == unapplied.findings
    assert [(one.path, one.line) for one in applied.findings] == [("crane.py", 1)]
    assert applied.change_set[0].path == "crane.py" and not applied.completion.nothing_more


def test_a_diff_that_does_not_apply_is_an_error_that_names_the_place(repo):
    repo.commit("Start", FILES)
    diff = "--- a/scale.py\n+++ b/scale.py\n@@ -2 +2 @@\n-    return 7\n+    return 8\n"
    with pytest.raises(WherefixError, match=r"does not apply to 'scale\.py' at line 2"):
        wherefix.locate("", repo=repo.path, diff=diff)


PIECES = ['"', "'", "`", '"""', "//", "/*", "*/", "#", "\\", "\n", "r#", "<<EOS", "EOS", "(", "/", "x", " "]


@given(st.lists(st.sampled_from(PIECES)), st.sampled_from(["python", "javascript", "rust", "php", "c", "go"]))
def test_blanking_moves_nothing(pieces, family):
    text = "".join(pieces)
    assert list(map(len, code_only(text, family).split("\n"))) == list(map(len, text.split("\n")))


@pytest.mark.parametrize(
    ("code", "nests_angles", "items"),
    [
        ("()", False, []),
        ("(a, f(b, c), [d, e],)", False, ["a", "f(b, c)", "[d, e]"]),
        ("(a < b, c > d)", False, ["a < b", "c > d"]),
        ("(Map<A, List<B>> m, f: (x) => y, z)", True, ["Map<A, List<B>> m", "f: (x) => y", "z"]),
    ],
)
def test_a_list_is_split_at_its_own_commas(code, nests_angles, items):
    assert listed(code, 0, nests_angles) == (items, len(code))
