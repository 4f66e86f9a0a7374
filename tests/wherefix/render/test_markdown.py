"""Markdown, and the Mermaid graph."""

import re

from hypothesis import given
from markdown_it import MarkdownIt
from msgspec.structs import replace

from coordinator.result import Place, Verdict
from tests.wherefix.render.samples import HOSTILE_PIECES, HOSTILE_TEXT, NOTHING, filled_with, typical
from wherefix.render import render
from wherefix.render.mermaid import mermaid
from wherefix.render.text import inert

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# What a forge turns into a mention, a reference, a link, an emoji or a formula outside code.
LIVE = re.compile(r"[@#$]|GH-\d|://|www\.|:\w+:|[0-9a-f]{7}")


def inline_tokens(tokens):
    return [child for token in tokens for child in token.children or []]


def structure(tokens):
    blocks = [
        (token.type, token.info, token.content if token.type == "html_block" else "") for token in tokens
    ]
    return blocks, [
        child.type for child in inline_tokens(tokens) if child.type not in ("text", "code_inline")
    ]


def check_inert(text):
    tokens = PARSER.parse(render(filled_with(f"x{text}"), "markdown"))
    assert structure(tokens) == structure(PARSER.parse(render(filled_with("word"), "markdown")))
    assert not [c.content for c in inline_tokens(tokens) if c.type == "text" and LIVE.search(c.content)]
    heading = "".join(child.content for child in tokens[2].children)
    assert heading.split() == f"Where to fix: x{inert(text)}".split()


def test_a_comment_leads_with_the_answer():
    page = PARSER.render(render(typical(), "markdown"))
    assert page.startswith(
        "<!-- [wherefix] -->\n"
        "<h3>Where to fix: Checkout crashes when a coupon is applied to an empty cart</h3>\n"
        "<p><strong>Open <code>shop/cart.py:10</code>, <code>Cart.total</code>.</strong> "
        "82% likely to be the file to change.</p>\n"
        "<ul>\n<li>A stack trace ends in <code>total</code>, which line 2 defines.</li>\n"
        "<li>The title says &quot;coupon&quot;, and so does line 10.</li>\n</ul>\n"
        "<pre><code>   10 &gt; discount = self.coupon.value / len(lines)  &lt;- in the stack trace\n"
    )
    shown, folded = page.split("<details>")
    assert all(part in shown for part in ("shop/coupons.py", "web/checkout.py", "big.py"))
    for part in ("tests/test_cart.py", "CHANGES.md", "a1a1a1a1a1", "b2b2b2b2b2", "shop/tills"):
        assert part in folded and part not in shown
    assert "mermaid" not in page


def test_each_kind_of_markup_stays_text():
    for piece in HOSTILE_PIECES:
        check_inert(f" {piece}")


@given(HOSTILE_TEXT)
def test_mixed_markup_stays_text(text):
    check_inert(text)


@given(HOSTILE_TEXT)
def test_a_path_is_shown_exactly(path):
    result = replace(typical(), verdict=Verdict(Place(f"{path}.py", 3, "f", 1, 4), 0.9, True))
    spans = [
        c.content for c in inline_tokens(PARSER.parse(render(result, "markdown"))) if c.type == "code_inline"
    ]
    assert spans[0] == f"{inert(path)}.py:3"


def test_a_huge_result_still_fits_in_a_comment_and_says_so():
    result = replace(typical(), warnings=["a long warning " * 30] * 200)
    comment = render(result, "markdown")
    assert len(comment) <= 65_536
    assert "Open `shop/cart.py:10`" in comment
    *_, cut, _, closing = comment.splitlines()
    assert "Cut to fit" in cut and closing == "<!-- [/wherefix] -->"


def test_mermaid():
    assert [line.strip() for line in mermaid(typical().graph).splitlines()] == [
        "flowchart TD",
        'n0(["Checkout crashes when a coupon is applied to an empty cart"])',
        'n1{{"pay<br>web/checkout.py#58;40"}}',
        'n2[["Cart.total<br>shop/cart.py#58;2"]]',
        'n0 -->|"is in the trace"| n1',
        'n1 -->|"calls"| n2',
        'n0 -->|"names"| n2',
        "classDef cause stroke:#d1452e,stroke-width:3px",
        "class n2 cause",
    ]
    assert mermaid(NOTHING.graph) == 'flowchart TD\n    n0["No causal path found"]\n'


@given(HOSTILE_TEXT.filter(lambda text: len(inert(text)) <= 60))
def test_a_mermaid_label_holds_the_text_and_no_syntax(text):
    lines = render(filled_with(text), "mermaid").splitlines()
    assert len(lines) == 8 and lines[1] == "    %% [wherefix]"
    assert re.fullmatch(r'    note\["(?:[\w .,/]|#\d+;|<br>)+"\]', lines[-1])
    label = re.fullmatch(r'    n0\(\["((?:[\w .,/]|#\d+;)+)"\]\)', lines[2])[1]
    assert not re.search(r"__|www\.|direction ", label)
    assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) == inert(text)
