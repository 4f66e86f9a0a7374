import json
import random

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.fuzz_intake import SAMPLES, check
from benchmarks.fuzzing import mutated
from coordinator.issue import MAX_ISSUE_BYTES, decode_issue, parse_issue
from domain_workers.text.clues import Mention
from io_bounded.errors import WherefixError

TITLE = "Cart.total ignores the café discount"
BODY = """\
<!-- Name the `template_helper`
     that you used. -->
### Describe the bug
The sum from `add_item()` is wrong with --no-tax. Also, the receipt prints every line twice.

### Steps to reproduce
1. Open a cart
2. Add tea, though its price is missing

```python
cart = Cart()
```
```
ValueError: discount is not a number
```
### Expected behavior
- Refunds should keep their rounding mode
- [x] I have searched the existing issues

### Versions
```
other_package==1.2.3
```"""
ISSUE = f"{TITLE}\n{BODY}"


def names_in(body):
    return {".".join(mention.parts) for mention in parse_issue(f"It is\n{body}").mentions}


def test_the_parts_of_a_templated_issue():
    clues = parse_issue(ISSUE)
    assert clues.title == TITLE
    assert clues.code == "cart = Cart()"
    assert clues.output == "ValueError: discount is not a number"
    assert clues.prose.startswith("The sum from")
    assert "template_helper" not in repr(clues)
    for text in ("Describe the bug", "I have searched", "other_package"):
        assert text not in repr(clues)
    assert clues.options == ("--no-tax",)
    assert clues.sub_issues == (
        TITLE,
        "Also, the receipt prints every line twice.",
        "Refunds should keep their rounding mode",
        "ValueError: discount is not a number",
    )
    assert clues.mentions[0] == Mention(("Cart", "total"), in_title=True, in_prose=True)
    assert Mention(("add_item",), in_code=True, in_prose=True, called=True) in clues.mentions


@pytest.mark.parametrize(
    "data",
    [
        ISSUE.replace("\n", "\r\n").encode(),
        ISSUE.encode("utf-8-sig"),
        ISSUE.encode("cp1252"),
        ISSUE.replace("\n", "\r\n").encode("utf-16"),
        ("\ufeff" + ISSUE).encode("utf-16-be"),
        json.dumps({"title": TITLE, "body": BODY, "comments": []}).encode("utf-16"),
        json.dumps({"id": 1, "title": TITLE, "body": BODY.replace("\n", "\r\n"), "comments": 3}).encode(),
        json.dumps({"iid": 1, "title": TITLE, "description": BODY}).encode(),
        json.dumps(ISSUE).encode(),
    ],
    ids=["crlf", "bom", "cp1252", "utf-16", "utf-16-be", "gh", "github", "gitlab", "quoted"],
)
def test_every_form_gives_the_same_clues(data):
    assert parse_issue(decode_issue(data)) == parse_issue(ISSUE)


def test_comments_follow_the_body():
    record = {"title": "Slow", "body": None, "comments": [{"body": "See `a_b`"}, {"body": "Same here"}]}
    assert parse_issue(json.dumps(record)) == parse_issue("Slow\n\nSee `a_b`\n\nSame here")


@pytest.mark.parametrize("text", ['{"level": "error"}', '{"title": 3}', "{broken", '{"a":' * 5000])
def test_other_json_is_text(text):
    assert parse_issue(text).title == text[:300]


def test_a_stray_byte_or_surrogate_loses_nothing_else():
    assert decode_issue(b"caf\x81 add_item").endswith(" add_item")
    assert parse_issue("a\ud800b").title == parse_issue('{"title": "a\\ud800b"}').title == "ab"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0", "binary"),
        (b"a" * (MAX_ISSUE_BYTES + 1), "1 MiB"),
        (b" \r\n", "empty"),
        (b"<!-- Describe\nit -->\n### Steps to reproduce", "empty"),
        (b'{"title": "", "body": null}', "empty"),
    ],
    ids=["binary", "large", "blank", "template", "json"],
)
def test_refusals(data, cause):
    with pytest.raises(WherefixError, match=cause):
        parse_issue(decode_issue(data))


def test_the_limit_counts_bytes():
    with pytest.raises(WherefixError, match="1 MiB"):
        parse_issue("é" * (MAX_ISSUE_BYTES // 2 + 1))


def test_one_enormous_line_is_read_to_its_end():
    clues = parse_issue("x" * (MAX_ISSUE_BYTES - 20) + " in `add_item`")
    assert [mention.parts for mention in clues.mentions] == [("add_item",)]


@pytest.mark.parametrize(
    "start",
    ["# {}", "**{}**", "Title: {}", "## Title:\n\n{}", "**Title:** {}", "## Title {}", "## Description\n{}"],
)
def test_titles(start):
    assert parse_issue(start.format("Totals are wrong") + "\nMore").title == "Totals are wrong"


@pytest.mark.parametrize("title", ["Title Case is lost", "Error", "# Version check fails", "# Browser hangs"])
def test_titles_that_resemble_labels(title):
    assert parse_issue(title).title == title.removeprefix("# ")


def test_unfenced_ticket():
    clues = parse_issue(
        "Wrong sum\nDescription\n\t\nI have a model like this one:\nclass Mine(Cart):\n\tsize = 3\n"
        ">>> Mine().total()\n7\nIt ought to be three, I think.\nshop==1.2.3"
    )
    assert clues.prose == "I have a model like this one:\nIt ought to be three, I think."
    assert clues.code == "class (Cart):\n\tsize = 3\n>>> ().total()"  # without the sample's own name
    assert clues.output == "7"


def test_comments_in_code_and_unclosed_ones_are_kept():
    clues = parse_issue("Wrong\n```html\n<!-- kept -->\n```\nA lone <!-- hides nothing")
    assert (clues.code, clues.prose) == ("<!-- kept -->", "A lone <!-- hides nothing")


@pytest.mark.parametrize(
    ("body", "names"),
    [
        ("Both max_size and getTotal fail, e.g. in 1.2.3", {"max_size", "getTotal"}),
        ("See Cart::total, Cart#add and `flush`", {"Cart.total", "Cart.add", "flush"}),
        ("Then the Basket calls clear() on file(s)", {"Basket", "clear"}),
        ("调用get_total时Cart.add报错", {"get_total", "Cart.add"}),
        ("See https://docs.example.com/a_b, example.org, a_b@example.com and cart.py", set()),
        ("### Component name\ncopy", {"copy"}),
        ("```\nimport x.yy as z\nz.run()\n```", {"x.yy", "x.yy.run"}),
        ("```\nq = Query(1)\nq.run()\n```", {"Query", "Query.run"}),
        ("```\nQuery(size(1)).where(a).first()\n```", {"Query", "size", "Query.where", "first"}),
        ("```\nclass Mine(Cart): pass\ndef my_helper(my_arg): Mine().add(my_arg)\n```", {"Cart", "Cart.add"}),
        ("```\nwith Cart() as c:\n  c.add(\n   unit_price=1,\n)\n```", {"Cart", "Cart.add", "unit_price"}),
        (
            "```js\nimport {Cart as C} from 'shop'\nconst c = new C();\nc.add()\n```",
            {"shop.Cart", "Cart.add"},
        ),
        ("```\ndef _round_up(self): pass\n```", {"_round_up"}),
    ],
)
def test_mentions(body, names):
    assert names_in(body) == names


@pytest.mark.parametrize(
    ("body", "paths"),
    [
        ("See cart.py and shop\\tax.go:12.", [("cart.py", 0, 0), ("shop/tax.go", 12, 12)]),
        ("In `shop/cart.py`, line 7", [("shop/cart.py", 7, 7)]),
        ("[here](https://github.com/a/b/blob/main/my%20shop/c.py#L10-L20)", [("my shop/c.py", 10, 20)]),
        ("https://gitlab.com/a/b/-/blob/v1/src/c.rs?ref_type=tags#L3-5.", [("src/c.rs", 3, 5)]),
        ("```diff\n--- a/shop/c.py\n+++ b/shop/c.py\n@@ -5,3 +5,4 @@\n-a\n```", [("shop/c.py", 5, 7)]),
        ("Either and/or response.json() or self.lock, at https://example.com/a.html", []),
    ],
)
def test_paths(body, paths):
    assert [
        (found.path, found.line, found.end_line) for found in parse_issue(f"Wrong\n{body}").paths
    ] == paths


def test_messages_and_options_in_sentences():
    clues = parse_issue(
        "Wrong\nIt says \"cart is already closed\" and `KeyError: no such item` when it's the user's turn.\n"
        "I set `max-line-length`, TAX_RATE and strict=True.\n```yaml\nround_up: yes\n```"
    )
    assert clues.messages == ("no such item", "cart is already closed")
    assert set(clues.options) == {"max-line-length", "TAX_RATE", "strict", "round_up"}


def test_caps_keep_the_most_telling():
    script = "\n".join(f"call_{number}()" for number in range(400))
    asks = "\n".join(f"- Add kind{number} mode{number} to{number} all" for number in range(100, 120))
    clues = parse_issue(f"Wrong\n```\n{script}\n```\nIt is in `last_name`\n{asks}")
    assert len(clues.mentions) == 300
    assert clues.mentions[1].parts == ("last_name",)
    assert len(clues.sub_issues) <= 8


LINES = st.sampled_from([line for sample in SAMPLES[:-1] for line in sample.split("\n")])
BODIES = st.lists(LINES | st.text(max_size=30).filter(lambda text: "\r" not in text), max_size=15).map(
    "\n".join
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(BODIES)
def test_forms_agree_on_any_body(body):
    plain = f"Wrong sum\n\n{body}"
    clues = parse_issue(plain)
    assert parse_issue("\ufeff" + plain.replace("\n", "\r\n")) == clues
    assert parse_issue(json.dumps({"title": "Wrong sum", "body": body})) == clues
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(clues), type=type(clues)) == clues


def test_mutated_issues_keep_the_rules():
    rng = random.Random(0)
    for _ in range(300):
        check(mutated(rng, SAMPLES, MAX_ISSUE_BYTES)[:5000])
