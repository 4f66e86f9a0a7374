"""A backlog as text, CSV and Markdown."""

import csv
import io

import pytest
from hypothesis import given
from markdown_it import MarkdownIt

from coordinator.result import Place
from tests.wherefix.backlog.samples import filled_with, paired
from tests.wherefix.render.samples import HOSTILE_TEXT
from tests.wherefix.render.test_markdown import LIVE, inline_tokens
from wherefix.backlog.forms import render_backlog
from wherefix.backlog.table import Count, Row


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@team", "\t=1", " =1", 'a",=1', "a\r\n=1"])
def test_cells_stay_text_in_a_spreadsheet(snapshot, text):
    rows = list(csv.reader(io.StringIO(render_backlog(filled_with(text), "csv", snapshot))))
    assert [len(row) for row in rows] == [13] * 5
    assert not [cell for row in rows for cell in row if cell.lstrip().startswith(("=", "+", "-", "@"))]


@given(text=HOSTILE_TEXT)
def test_cells_stay_text_in_markdown(snapshot, text):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    tokens, harmless = (
        parser.parse(render_backlog(filled_with(t), "markdown", snapshot)) for t in (f"x{text}", "x")
    )
    assert [token.type for token in tokens] == [token.type for token in harmless]
    assert {child.type for child in inline_tokens(tokens)} <= {"text", "code_inline"}
    assert not [
        child for child in inline_tokens(tokens) if child.type == "text" and LIVE.search(child.content)
    ]


def test_a_spreadsheet_is_told_the_encoding(snapshot):
    assert render_backlog(filled_with("Größe"), "csv", snapshot).encode().startswith(b'\xef\xbb\xbf"issue",')


def test_a_guess_is_called_one_and_is_not_counted(snapshot):
    rows = [
        Row("#1", "Slow cart", "", "shop", Place("shop/cart.py", 1, "", 1, 1), 0.98),
        Row("#2", "Sluggish cart", "", "web", Place("web/app.js", 1, "", 1, 1), 0.14, guess=True),
    ]
    backlog = paired(rows, ("#1", "#2"))
    assert (backlog.domains, backlog.files) == ([Count("shop", 1)], [Count("shop/cart.py", 1)])
    for form in ("text", "markdown", "csv"):
        lines = render_backlog(backlog, form, snapshot).splitlines()
        assert ["guess" in line for line in lines if "web/app.js" in line] == [True], form
        assert not [line for line in lines if "shop/cart.py" in line and "guess" in line], form
    assert "  - #1  Slow cart\n    #2  Sluggish cart\n" in render_backlog(backlog, "text", snapshot)
    assert "| `#1` Slow cart | `#2` Sluggish cart |" in render_backlog(backlog, "markdown", snapshot)
