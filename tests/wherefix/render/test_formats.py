import json
import re
import subprocess
import sys
import unicodedata
from typing import get_args

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from coordinator.result import Change, Gate, Result
from tests.wherefix.render.samples import HOSTILE_PIECES, HOSTILE_TEXT, NOTHING, filled_with, typical
from wherefix.render import Format, render
from wherefix.render.terminal import coloured_text, plain_text
from wherefix.render.text import cells, clip, inert, json_text

OUR_ESCAPES = re.compile(r"\x1b\[[\d;]+m|\x1b\]8;;(?:file://[\w/%.~-]+)?\x1b\\")


@pytest.fixture(autouse=True)
def colour_allowed(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)


def test_inert_text_shows_controls_and_keeps_other_scripts():
    assert inert("a\nb\x1b[2J\u202e\udc80\tc") == r"a\nb\x1b[2J\u202e\udc80    c"
    assert inert("café 購物車 می\u200cشود") == "café 購物車 می\u200cشود"


@given(st.text("ab 購\u0301\n", max_size=30), st.integers(1, 20))
def test_clipped_text_fits_and_says_when_it_was_cut(text, width):
    shown = clip(text, width)
    assert cells(shown) <= width
    assert shown == inert(text) or (shown.endswith("…") and inert(text).startswith(shown[:-1]))


@pytest.mark.parametrize("format", get_args(Format))
def test_no_control_character_survives_in_any_format(format):
    for piece in HOSTILE_PIECES:
        if not piece.isprintable():
            output = render(filled_with(piece), format)
            assert {c for c in output if unicodedata.category(c) in ("Cc", "Cf", "Cs")} == {"\n"}


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_an_empty_result_says_that_nothing_matched(format):
    output = render(NOTHING, format)
    assert "Nothing matched" in output
    assert "sure" not in output


def test_json_loses_nothing():
    for result in (typical(), filled_with("\x1b\u202e購")):
        assert msgspec.convert(json.loads(render(result, "json")), Result) == result


def test_text_and_json_import_no_heavy_library():
    program = (
        "import sys; from tests.wherefix.render.samples import typical; from wherefix.render import render;"
        "before = set(sys.modules); render(typical(), 'text'); render(typical(), 'json');"
        "print(sorted({'rich', 'jinja2'} & (set(sys.modules) - before)))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[]\n"


def test_plain_text():
    assert render(typical(), "text").splitlines() == [
        "Checkout crashes when a coupon is applied to an empty cart",
        "82% sure of the first file: lexical, symbol and trace agree",
        "",
        "Change set",
        "  shop/cart.py  the leading file",
        "",
        "Look first at",
        "  shop/cart.py:2  Cart.total",
        "    innermost frame of the ZeroDivisionError; the issue names Cart.total",
        "       10 | discount = self.coupon.value / len(lines)",
        "       11 | return round(gross - discount, 2)",
        "  web/checkout.py:40  pay",
        "    calls Cart.total",
        "",
        "Other files",
        "   20%  web/checkout.py  matches coupon, empty and checkout; calls Cart.total",
        "    9%  shop/coupons.py  matches coupon, empty and checkout",
        "",
        "Tests to update",
        "  tests/test_cart.py  named after cart.py",
        "",
        "Changelog",
        "  CHANGES.md  most fixes touch it",
        "",
        "Idle channels",
        "  coverage  idle: no tests were given",
        "",
        "Skipped files",
        "      2  generated",
        "      1  binary",
        "",
        "Warnings",
        "  the clone is shallow, so history is thin",
    ]


def test_doubt_is_spelled_out():
    result = replace(typical(), gate=Gate("disagree", 0.31, True, ["lexical"], ["trace", "graph"]))
    expected = "31% sure of the first file: backed only by lexical, disputed by trace and graph; reranked"
    assert render(result, "text").splitlines()[1] == expected


@pytest.mark.parametrize("changed_files", [1, 4, 8])
def test_the_answer_fits_the_first_screen_and_the_rest_follows(changed_files):
    result = typical()
    entities = [replace(result.entities[0], name=f"function_{number}") for number in range(10)]
    result = replace(result, entities=entities, change_set=[Change("a.py", "long " * 40)] * changed_files)
    lines = plain_text(result, 80).splitlines()
    assert 20 < lines.index("Then at") - 1 <= 24
    assert max(map(cells, lines)) == 80
    assert re.findall(r"function_\d", "\n".join(lines)) == [entity.name for entity in entities]


def test_a_narrow_terminal_never_cuts_a_path():
    path = "deep/" * 20 + "cart.py"
    result = replace(typical(), entities=[replace(typical().entities[0], path=path)])
    assert f"  {path}:2  Cart.total" in plain_text(result, 30).splitlines()


def test_colour_highlights_suspect_lines_and_links_paths(tmp_path):
    output = coloured_text(typical(), 100, tmp_path)
    assert "\x1b[1;33mdiscount = self.coupon.value / len(lines)\x1b[0m" in output
    assert f"\x1b]8;;{tmp_path.as_uri()}/shop/cart.py\x1b\\\x1b[36mshop/cart.py:2\x1b[0m" in output


def test_no_color_gives_plain_text(tmp_path, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    assert coloured_text(typical(), 60, tmp_path) == plain_text(typical(), 60)


@given(text=HOSTILE_TEXT.filter(lambda text: "\ud800" not in text))  # a snapshot's paths are valid UTF-8
def test_colour_adds_only_our_own_escapes_to_the_plain_layout(tmp_path_factory, text):
    result = filled_with(text)
    plain = plain_text(result, 90)
    assert OUR_ESCAPES.sub("", coloured_text(result, 90, tmp_path_factory.getbasetemp())) == plain
    assert plain.count("\n") <= plain_text(filled_with("word"), 90).count("\n")


@given(st.dictionaries(st.text('\\uß"µ\ud800a'), st.lists(st.text('\\uß"µ\ud800\n') | st.floats(-9, 9))))
def test_json_is_what_the_standard_library_writes(document):
    assert json_text(document) == json.dumps(document, indent=2) + "\n"
