import bm25s
import pytest

from benchmarks.semantic.courses import read_course, write_course
from benchmarks.semantic.mined_course import mined_course
from benchmarks.semantic.pairs import Fix, Function
from benchmarks.semantic.rivals import lexical_scores
from domain_workers.clues import Clues
from domain_workers.tokens import terms_of

TOTAL = Function("shop/cart.py", "total", "sum of the prices")
MOVED_TOTAL = Function("src/shop/cart.py", "total", "rounded sum of the prices")
CLEAR = Function("shop/cart.py", "clear", "forget everything")
LABEL = Function("shop/labels.py", "label", "print prices and more prices")
ROUND = Function("shop/money.py", "round_prices", "whole cents")


def fix(time, message, changed, siblings=()):
    return Fix("acme/shop", str(time), "", time, message, "", "", [], [changed], list(siblings))


def test_rivals_are_earlier_functions_that_match_and_were_left_alone(tmp_path):
    fixes = [
        fix(4, "Speed up", ROUND),
        fix(3, "Round the prices", MOVED_TOTAL, [CLEAR]),
        fix(2, "Print labels", LABEL),
        fix(1, "Add up", TOTAL),
    ]
    write_course(tmp_path / "course", mined_course(fixes))
    course = read_course(tmp_path / "course")
    issue, *groups = course.lessons[2]
    assert issue.startswith("round the prices .")
    assert [[course.passages[place] for place in group] for group in groups] == [
        ["src shop cart : total : rounded sum prices"],
        ["shop cart : clear : forget everything"],
        ["shop labels : label : print prices more"],
    ]


def test_rivals_are_scored_by_bm25():
    functions, oracle = [TOTAL, CLEAR, LABEL, ROUND], bm25s.BM25(k1=1.2, b=0.75)
    oracle.index([terms_of(f"{f.path} {f.name} {f.body}") for f in functions], show_progress=False)
    [scores] = lexical_scores([Clues("", prose="cart prices zebra")], functions)
    assert scores == pytest.approx(oracle.get_scores(terms_of("cart prices")), rel=1e-5)
