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

from coordinator.result import Change, Place, Result, Verdict
from tests.wherefix.render.samples import (
    HOSTILE_PIECES,
    HOSTILE_TEXT,
    NOTHING,
    TOTAL,
    filled_with,
    typical,
    unsure,
)
from wherefix.render import Format, render
from wherefix.render.screen import coloured, plain
from wherefix.render.terminal import screen
from wherefix.render.text import cells, clip, inert, json_text

OUR_ESCAPES = re.compile(r"\x1b\[[\d;]+m|\x1b\]8;;(?:file://[\w/%.~-]+)?\x1b\\")


def plain_text(result, width, verbose=False):
    return plain(screen(result, width, verbose))


def coloured_text(result, width, root):
    return coloured(screen(result, width), root)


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
        "[wherefix] Checkout crashes when a coupon is applied to an empty cart",
        "",
        "Open shop/cart.py:10  Cart.total",
        "82% likely to be the file to change.",
        "  - A stack trace ends in `total`, which line 2 defines.",
        '  - The title says "coupon", and so does line 10.',
        "     10 > discount = self.coupon.value / len(lines)  <- in the stack trace",
        "",
        "Change with it",
        "  shop/coupons.py:3  Imported by cart.py.",
        "",
        "Other files (guesses)",
        "  web/checkout.py:40  Calls `total` of cart.py.",
        "",
        "Test: tests/test_cart.py:8  test_total",
        "Changelog: CHANGES.md  most fixes touch it",
        "",
        "Suspects among 12 commits from v1.0 to v1.1:",
        "  a1a1a1a1a1 2026-03-01 #41 Share the coupon among the lines  <- wrote line 10 of Cart.total",
        "Similar fix: b2b2b2b2b2 2025-01-02 Fix tax on an empty cart (#7)  <- reads alike",
        "Owners: @shop/tills",
        "",
        "Warning: the trace ends in big.py, which was not searched",
        "More with --verbose. [/wherefix]",
    ]


@pytest.mark.parametrize("format", [name for name in get_args(Format) if name != "json"])
def test_every_format_has_the_one_verdict_and_no_other_figure(format):
    output = render(unsure(), format)
    output = re.sub(r"(?s)<style>.*?</style>", "", output)
    output = re.sub(r"#(\d+);", lambda code: chr(int(code[1])), output)
    assert set(re.findall(r"\d+%", output)) == {"31%"}
    assert "Unsure: 31% likely to be the file to change" in output
    assert all(part in output for part in ("shop/cart.py", "Cart.total", "web/checkout.py"))
    assert all(part in output for part in ("a1a1a1a1a1", "b2b2b2b2b2", "v1.0", "shop/tills"))
    assert format == "mermaid" or "A stack trace would help most" in output


@pytest.mark.parametrize("format", ["text", "verbose", "markdown", "quickfix", "sarif"])
def test_each_file_is_listed_once(format):
    result = unsure()
    rivals = [file.place for file in result.files[1:]]  # one is a guess too, and one is in the change set
    guesses = [*result.may_change, Change("tests/test_cart.py", "A guess."), Change("CHANGES.md", "A guess.")]
    result = replace(result, verdict=replace(result.verdict, rivals=rivals), may_change=guesses)
    output = plain_text(result, 100, verbose=True) if format == "verbose" else render(result, format)
    if format == "sarif":
        output = json.dumps(json.loads(output)["runs"][0]["results"])
    places = re.findall(r'([\w/]+\.\w+):\d|"uri": "(.*?)"', output)
    assert sorted(map("".join, places)) == [
        "shop/cart.py",
        "shop/coupons.py",
        "tests/test_cart.py",
        "web/checkout.py",
    ]


def test_routine_notes_need_verbose():
    for note in ("no tests were given", "generated", "--reranker"):
        assert note in plain_text(unsure(), 100, verbose=True)
        assert all(note not in render(unsure(), format) for format in ("text", "markdown", "quickfix"))


@given(st.integers(0, 11), st.integers(0, 14), st.integers(60, 140))
def test_the_answer_fits_a_screen_with_no_name_cut_and_verbose_has_the_rest(followers, depth, width):
    folder, name = "modules/" * depth, "AbstractReferenceConfiguration.checkAndUpdateSubConfigs"
    first = Place(f"{folder}First.java", 10, name, 2, 11)
    changes = [Change(f"{folder}Other{number}.java", "a long reason " * 12) for number in range(followers)]
    result = replace(
        unsure(),
        verdict=Verdict(first, 0.31, False, [TOTAL], "More."),
        change_set=[Change(first.path, ""), *changes],
    )
    text = plain_text(result, width)
    assert sum(max(1, -(-len(line) // width)) for line in text.splitlines()) <= 28
    assert f"Open {first.path}:10" in text and name in text and "big.py" in text
    assert not re.search(r"\w…", text)
    left_out = sum(change.path not in text for change in changes)
    assert not left_out or f"({followers} files)" in text
    verbose = plain_text(result, width, verbose=True)
    assert all(
        part in verbose
        for part in [*(change.path for change in changes), "no tests were given", "2 generated"]
    )


def test_colour_highlights_suspect_lines_and_links_paths(tmp_path):
    output = coloured_text(typical(), 100, tmp_path)
    assert "\x1b[1;33mdiscount = self.coupon.value / len(lines)\x1b[0m" in output
    assert f"\x1b]8;;{tmp_path.as_uri()}/shop/cart.py\x1b\\\x1b[36mshop/cart.py:10\x1b[0m" in output


def test_no_color_gives_plain_text(tmp_path, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    assert coloured_text(typical(), 60, tmp_path) == plain_text(typical(), 60)


@given(text=HOSTILE_TEXT.filter(lambda text: "\ud800" not in text))  # a snapshot's paths are valid UTF-8
def test_colour_adds_only_our_own_escapes_to_the_plain_layout(tmp_path_factory, text):
    result = filled_with(text)
    painted = coloured_text(result, 90, tmp_path_factory.getbasetemp())
    assert OUR_ESCAPES.sub("", painted) == plain_text(result, 90)


@given(st.dictionaries(st.text('\\uß"µ\ud800a'), st.lists(st.text('\\uß"µ\ud800\n') | st.floats(-9, 9))))
def test_json_is_what_the_standard_library_writes(document):
    assert json_text(document) == json.dumps(document, indent=2) + "\n"
