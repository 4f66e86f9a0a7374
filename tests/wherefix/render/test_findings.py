"""Findings come first in every format, above at most five guesses, and their text stays text."""

import json
import re
import unicodedata
from typing import get_args
from urllib.parse import unquote

import pytest
from msgspec.structs import replace

from coordinator.result import Finding
from tests.wherefix.render.samples import HOSTILE_PIECES, checked
from tests.wherefix.render.test_markdown import LIVE, PARSER, inline_tokens, structure
from wherefix.render import Format, render
from wherefix.render.editors import annotations
from wherefix.render.text import inert


def test_text_is_a_linters():
    assert render(checked(), "text").splitlines() == [
        "[wherefix] What else must change with shop/coupons.py?",
        "",
        "shop/cart.py:3: error: `lines` is gone [removed-name]",
        "shop/coupons.py:2: warning: the same lines stand here [twin-code]",
        "",
        "1 error and 1 warning.",
        "",
        "Guesses at what else may change",
        *(f"  guess{number}.py:1  30%: changes with it" for number in range(5)),
        "",
        "More with --verbose. [/wherefix]",
    ]


@pytest.mark.parametrize("format", ["text", "markdown", "html", "quickfix", "sarif"])
def test_findings_come_before_five_guesses(format):
    output = render(checked(), format)
    assert output.index("is gone") < output.index("the same lines") < output.index("Guesses")
    assert set(re.findall(r"guess(\d)", output)) == set("01234")
    assert "1 error and 1 warning" in output


def test_a_screen_holds_every_finding_and_a_comment_as_many_as_fit():
    findings = [Finding(f"{n}.py", 1, "removed-name", "error", "gone " * 40) for n in range(900)]
    result = replace(checked(), findings=findings)
    assert render(result, "text").count(" [removed-name]\n") == 900
    comment = render(result, "markdown")
    assert len(comment) <= 65_536 and "`99.py:1`" in comment and "Cut to fit" in comment


@pytest.mark.parametrize("piece", HOSTILE_PIECES, ids=range(len(HOSTILE_PIECES)))
def test_the_text_of_a_finding_is_inert(piece):
    result = checked(f"x{piece}", f"x {piece}")
    for output in [annotations(result), *(render(result, format) for format in get_args(Format))]:
        assert {c for c in output if unicodedata.category(c) in ("Cc", "Cf", "Cs")} == {"\n"}
    tokens = PARSER.parse(render(result, "markdown"))
    assert structure(tokens) == structure(PARSER.parse(render(checked(), "markdown")))
    assert not [c for c in inline_tokens(tokens) if c.type == "text" and LIVE.search(c.content)]
    assert render(result, "html").count("<") == render(checked(), "html").count("<")


def test_an_annotation_gives_back_its_path_and_message():
    text = "a,line=9::b%0A\n::stop-commands::x"
    _, first, second = annotations(checked(text, text)).splitlines()
    _, command, message = first.split("::", 2)
    properties = dict(pair.split("=", 1) for pair in command.removeprefix("error ").split(","))
    assert (unquote(properties["file"]), properties["line"]) == (inert(text), "3")
    assert unquote(message) == f"{inert(text)}:3: {inert(text)} [removed-name]"
    assert second.startswith("::warning file=shop/coupons.py,line=2,title=wherefix twin-code::")


def test_sarif_has_what_code_scanning_needs_and_an_alert_outlives_a_move():
    def results(result):
        log = json.loads(render(result, "sarif"))
        [run] = log["runs"]
        rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
        assert "2.1.0" in log["$schema"] and "removed-name" in rules
        assert all(rule["fullDescription"]["text"] and rule["help"]["text"] for rule in rules.values())
        return run["results"]

    found = results(checked())
    assert [one["level"] for one in found] == ["error", "warning", *["note"] * 5]
    region = {"startLine": 3, "startColumn": 1, "endLine": 3, "endColumn": 20}
    assert found[0]["locations"][0]["physicalLocation"]["region"] == region
    assert len({one["partialFingerprints"]["primaryLocationLineHash"] for one in found}) == len(found)
    [moved, *_] = results(replace(checked(), findings=[replace(checked().findings[0], line=4)]))
    assert moved["partialFingerprints"] == found[0]["partialFingerprints"]
