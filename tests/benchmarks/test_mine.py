import gzip
import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.semantic.functions import Edit, changed_and_siblings
from benchmarks.semantic.messages import cleaned, is_chore
from benchmarks.semantic.mine import main
from benchmarks.semantic.pairs import Function, read_fixes
from domain_workers.parsing import outline_of
from tests.repos import Repo

CART = """\
class Cart:
    def total(self):
        return sum(self.prices)

    def clear(self):
        self.prices = []
"""
FIXED_LINE = "return round(sum(self.prices), ndigits=2)"
FIXED = CART.replace("return sum(self.prices)", FIXED_LINE)
MESSAGE = "Round the total so that checkout shows whole cents instead of long fractions"
CASE = {
    "instance_id": "acme__shop-1",
    "repo": "acme/shop",
    "base_commit": "1" * 40,
    "problem_statement": "",
    "patch": "",
    "gold_files": [],
}


@pytest.fixture
def shop(tmp_path):
    shop = Repo(tmp_path / "acme__shop")
    shop.commit("Start", {"shop/cart.py": CART})
    return shop


def run(shop, refused=None, left_out=None):
    folder = shop.path.parent
    arguments = ["acme/shop", "--repos", str(folder), "--out", str(folder / "out")]
    for flag, case in (("refuse", {"repo": "other/held"} | (refused or {})), ("leave-out", left_out or {})):
        (folder / flag).write_bytes(gzip.compress(json.dumps(CASE | case).encode()))
        arguments += [f"--{flag}", str(folder / flag)]
    return main(arguments)


def mined(shop, **cases):
    assert run(shop, **cases) == 0
    return list(read_fixes(shop.path.parent / "out" / "acme__shop.jsonl.gz"))


def test_a_fix_is_paired_with_the_function_as_it_was(shop):
    parent = shop.git("rev-parse", "HEAD")
    files = {"shop/cart.py": FIXED, "tests/test_cart.py": "def test_cents(): ...", "CHANGES.md": "Cents."}
    commit = shop.commit(f"{MESSAGE} (#7)\n\nSigned-off-by: A Name <a@example.invalid>", files)
    [fix] = mined(shop)
    assert (fix.commit, fix.parent, fix.message, fix.paths) == (commit, parent, MESSAGE, ["shop/cart.py"])
    assert (fix.test_text, fix.changelog_text) == ("def test_cents(): ...", "Cents.")
    assert fix.changed == [Function("shop/cart.py", "Cart.total", "\n".join(CART.split("\n")[1:3]))]
    assert [function.name for function in fix.siblings] == ["Cart.clear"]


def test_commits_that_teach_nothing_are_counted_and_dropped(shop, capsys):
    shop.commit("Fix it", {"shop/cart.py": FIXED})
    shop.commit(f'Revert "{MESSAGE}"', {"shop/cart.py": CART})
    shop.commit(f"{MESSAGE} here", {"shop/cart.py": CART.replace("sum(", "sum( ")})
    shop.commit(MESSAGE, {"shop/cart.py": FIXED} | {f"shop/part{n}.py": "x = 1" for n in range(9)})
    assert mined(shop) == []
    dropped = capsys.readouterr().out.strip().partition("dropped: ")[2]
    assert sorted(dropped.split(", ")) == ["bulk 1", "chore 1", "no function 1", "terse 1"]


def test_a_missing_blob_costs_only_its_commit(shop, capsys):
    blob = shop.git("rev-parse", "HEAD:shop/cart.py")
    shop.commit(MESSAGE, {"shop/cart.py": FIXED})
    later = shop.commit(f"{MESSAGE} again", {"shop/cart.py": FIXED.replace("=2", "=3")})
    (shop.path / ".git" / "objects" / blob[:2] / blob[2:]).unlink()
    assert [fix.commit for fix in mined(shop)] == [later]
    assert "missing or large blob 1" in capsys.readouterr().out


@pytest.mark.parametrize("sign", ["parent", "number", "phrase", "line", "time"])
def test_the_fix_of_a_case_is_left_out(shop, sign, capsys):
    root = shop.git("rev-parse", "HEAD")
    parent = shop.commit("Other", {"README.md": "Shop"})
    shop.commit(f"{MESSAGE}\n\nFixes #42", {"shop/cart.py": FIXED})
    case = {
        "parent": {"base_commit": parent},
        "number": {"instance_id": "acme__shop-42"},
        "phrase": {"problem_statement": f"Please: {MESSAGE.upper()}!"},
        "line": {"patch": f"+  {FIXED_LINE}", "gold_files": ["shop/cart.py"]},
        "time": {"base_commit": root, "gold_files": ["shop/cart.py"]},
    }[sign]
    assert mined(shop, left_out=case) == []
    assert "near a case 1" in capsys.readouterr().out


def test_a_held_out_repository_is_refused_under_any_name(shop, capsys):
    assert run(shop, refused={"repo": "upstream/Shop"}) == 2
    assert run(shop, refused={"base_commit": shop.git("rev-parse", "HEAD")}) == 2
    assert capsys.readouterr().err.count("or a fork of it") == 2
    assert list((shop.path.parent / "out").iterdir()) == []


def test_a_finished_repository_is_not_mined_again(shop):
    assert mined(shop) == []
    shop.commit(MESSAGE, {"shop/cart.py": FIXED})
    assert mined(shop) == []


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("Keep order. Thanks to A. Name for the report.", "Keep order."),
        ("Keep order.  Pull request courtesy A\nName.", "Keep order."),
        ("Keep order, see https://example.invalid/1\n\nChange-Id: I0a\nCloses #3", "Keep order, see"),
        ("Accept @property in a@example.invalid", "Accept @property in"),
    ],
)
def test_cleaning(raw, expected):
    assert cleaned(raw) == expected


def test_a_chore_is_told_from_a_fix_with_the_same_words():
    assert all(map(is_chore, ["Fix lint errors", "Fix formatting (#2)", "Bump x from 1 to 2", "DOC: more"]))
    assert not any(map(is_chore, ["Fix formatting of negative dates", "Keep the index in a merge"]))


@pytest.mark.parametrize(("indent", "expected"), [(8, ["Cart.total"]), (4, [])])
def test_lines_added_after_a_function_change_it_only_when_indented(indent, expected):
    changed, _ = changed_and_siblings("cart.py", CART.encode(), [Edit(4, 3, indent)], Random(0))
    assert [function.name for function in changed] == expected


PARTS = [
    "class C{n}:\n    x = 1\n\n    @cached\n    def a(self):\n        pass\n\n    def b(self):\n        go()",
    "def f{n}():\n    x = 1\n\n    def inner():\n        pass\n\n    def other():\n        pass\n    go()",
    "if x:\n\n    def g{n}():\n        pass",
]


@given(st.lists(st.sampled_from(PARTS), min_size=1, max_size=20), st.integers(0, 200), st.integers(0, 9))
def test_an_excerpt_gives_the_functions_of_the_whole_file(parts, offset, seed):
    source = "\n\n\n".join(part.format(n=n) for n, part in enumerate(parts)) + "\n"
    line = offset % source.count("\n") + 1
    whole = [d for d in outline_of(source.encode(), "python").definitions if d.kind in ("function", "method")]
    bodies = {d.name: "\n".join(source.split("\n")[d.start_line - 1 : d.end_line]) for d in whole}
    changed, siblings = changed_and_siblings("a.py", source.encode(), [Edit(line, line, 0)], Random(seed))
    assert [f.name for f in changed] == [d.name for d in whole if d.start_line <= line <= d.end_line]
    assert all(function.body == bodies[function.name] for function in changed + siblings)
