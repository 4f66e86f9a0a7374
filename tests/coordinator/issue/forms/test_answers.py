import json
import re
import textwrap
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from coordinator.issue import parse_issue
from tests.wherefix.render.samples import NOTHING, filled_with, typical, unsure
from wherefix.render import render

TITLE = "Totals are wrong"
AFTER = "- `ship_order` is the cause, I think."
WAYS = {
    "posted": str,
    "quoted": lambda answer: textwrap.indent(answer, "> ", lambda line: True),
    "quoted twice": lambda answer: textwrap.indent(answer, "> > ", lambda line: True),
    "fenced": lambda answer: f"````\n{answer}````",
}


def with_comments(*comments):
    record = {"title": TITLE, "body": "The sum is off.", "comments": [{"body": text} for text in comments]}
    return parse_issue(json.dumps(record))


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("form", ["markdown", "text"])
@pytest.mark.parametrize("result", [typical(), unsure(), NOTHING], ids=["sure", "unsure", "nothing"])
def test_an_earlier_answer_is_left_out(result, form, way):
    answer = WAYS[way](render(structs.replace(result, title=TITLE), form))
    assert with_comments(answer, AFTER) == with_comments(AFTER)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("form", ["markdown", "text"])
@pytest.mark.parametrize("result", [typical(), unsure(), NOTHING], ids=["sure", "unsure", "nothing"])
def test_so_is_one_that_lost_its_markers(result, form, way):
    answer = re.sub(
        r"(<!-- )?\[/?wherefix\]( -->| )?", "", render(structs.replace(result, title=TITLE), form)
    )
    assert with_comments(WAYS[way](answer), AFTER) == with_comments(AFTER)


def test_the_markers_hold_whatever_the_wording_and_a_tag_alone_is_no_answer():
    tagged = "[wherefix] fails in `apply_coupon`"
    answer = "[wherefix] Totals\nTry `Cart.total` in shop/cart.py. [/wherefix]\n"
    clues = with_comments(f"{tagged}\n{answer}{AFTER}")
    assert clues == with_comments(f"{tagged}\n{AFTER}")
    assert ("apply_coupon",) in [mention.parts for mention in clues.mentions]


@pytest.mark.parametrize("name", ["answer-1.md", "answer-1.txt"])
def test_so_is_an_earlier_releases(name):
    answer = (Path(__file__).parents[3] / "released" / "samples" / name).read_text("utf-8")
    assert with_comments(answer.replace(typical().title, TITLE), AFTER) == with_comments(AFTER)


@given(st.text("ab_`*#<>|-.: \n", min_size=1, max_size=12), st.sampled_from(["markdown", "text"]))
def test_whatever_the_answer_holds(text, form):
    answer = render(structs.replace(filled_with(f"a{text}"), title=TITLE), form)
    assert with_comments(answer, AFTER) == with_comments(AFTER)


def test_a_quoted_part_is_left_out():
    part = "> #### Look first at\n>\n> **`Cart.total`** in `shop/cart.py:2`: the trace ends here\n"
    assert with_comments(part + AFTER) == with_comments(AFTER)


def test_an_authors_own_headings_stay():
    clues = with_comments(
        "### Where to fix\nIn `ship_order`.\n\n#### Change set\n- `shop/cart.py`: add a check"
    )
    assert ("ship_order",) in [mention.parts for mention in clues.mentions]
    assert [path.path for path in clues.paths] == ["shop/cart.py"]
