import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coordinator.issue import parse_issue
from io_bounded.errors import WherefixError

TITLE = "Cart.total: the discount is lost"
BODY = "The sum from `add_item()` is wrong.\n\n```python\ncart = Cart()\n```"
COMMENT = "It began with `round_up`."
OTHERS = {"user": {"login": "some_one"}, "labels": [{"name": "needs_triage", "description": "Not seen"}]}


def exports(title, body, comment):
    github = {"number": 7, "title": title, "body": body, "milestone": {"title": "Next"}, **OTHERS}
    gitlab = {"iid": 7, "title": title, "description": body, **OTHERS}
    project = {"name": "shop", "description": "A shop"}
    jira = {"summary": title, "description": body, "environment": "Linux"}
    return [
        {"action": "created", "repository": project, "issue": github, "comment": {"body": comment}},
        {"object_kind": "note", "project": project, "object_attributes": {"note": comment}, "issue": gitlab},
        {"project": project, "object_attributes": gitlab | {"notes": [{"body": comment}]}},
        gitlab | {"Notes": [{"body": "changed the label", "system": True}, {"body": comment}]},
        {"data": {"repository": {"issue": github | {"comments": {"nodes": [{"body": comment}]}}}}},
        [github | {"comments": [{"body": comment}]}],
        {
            "total": 1,
            "issues": [{"key": "S-1", "fields": jira | {"comment": {"comments": [{"body": comment}]}}}],
        },
        {"webhookEvent": "comment_created", "issue": {"fields": jira}, "comment": {"body": comment}},
        {"issue": {"subject": title, "description": body, "journals": [{"notes": comment}]}},
    ]


@given(st.text('aB_ .`\n#<>-{"', max_size=60))
def test_every_export_reads_as_its_text(tail):
    body = f"{BODY}\n{tail}."
    plain = parse_issue(f"{TITLE}\n\n{body}\n\n{COMMENT}")
    for record in exports(TITLE, body, COMMENT):
        assert parse_issue(json.dumps(record, indent=1)) == plain, record


def node(kind, *content, **attributes):
    return {"type": kind, "content": list(content), "attrs": attributes}


def text(words, *marks):
    return {"type": "text", "text": words, "marks": list(marks)}


def test_jira_rich_text():
    link = {"type": "link", "attrs": {"href": "https://example.com/a/b/blob/main/shop/tax.py#L3"}}
    document = node(
        "doc",
        node("heading", text("Steps to reproduce"), level=2),
        node("paragraph", text("Call "), text("flush", {"type": "code"}), node("mention", text="@some_one")),
        node("bulletList", node("listItem", node("paragraph", text("see this", link)))),
        node(
            "codeBlock", text('Traceback (most recent call last):\n  File "shop/cart.py", line 6, in total')
        ),
    )
    fields = {"summary": TITLE, "description": document, "customfield_1": node("doc", text("And `round_up`"))}
    clues = parse_issue(json.dumps({"key": "S-1", "fields": fields}))
    assert clues.headline == TITLE
    assert {("flush",), ("round_up",)} < {mention.parts for mention in clues.mentions}
    assert [(path.path, path.line) for path in clues.paths] == [("shop/tax.py", 3)]
    assert [(frame.path, frame.line) for frame in clues.frames] == [("shop/cart.py", 6)]
    assert "some_one" not in clues.text()


def frames_of(record):
    clues = parse_issue(json.dumps(record))
    return clues, [(f.path, f.line, f.function) for f in sorted(clues.frames, key=lambda f: f.depth)]


STACK = "Error: cart is closed\n    at add (src/cart.js:3:1)\n    at main (src/app.js:9:1)"


@pytest.mark.parametrize(
    ("record", "headline"),
    [
        ({"title": "Checkout fails", "error": "cart is closed", "stack": STACK}, "Checkout fails"),
        ({"title": "Checkout fails", "number": 1, "stack": STACK.split("\n")}, "Checkout fails"),
        ({"level": 50, "err": {"message": "cart is closed", "stack": STACK}}, "cart is closed"),
    ],
)
def test_an_error_beside_the_title(record, headline):
    clues, frames = frames_of(record)
    assert clues.headline == headline
    assert frames == [("src/cart.js", 3, "add"), ("src/app.js", 9, "main")]
    assert "cart is closed" in clues.messages


def test_unknown_fields_of_an_event_are_kept():
    record = {"title": "Slow", "time": "noon", "context": {"hint": "the ledger is locked"}}
    assert parse_issue(json.dumps(record)).output == "the ledger is locked"


def test_sentry_events():
    frames = [
        {"filename": "app.js", "lineNo": 9, "function": "main", "vars": {"secret": "hidden_value"}},
        {"filename": "Cart.java", "module": "com.shop.Cart$1", "lineno": 3, "function": "add"},
    ]
    raised = {"values": [{"type": "CartError", "value": "cart is closed", "stacktrace": {"frames": frames}}]}
    for record in (
        {"event_id": "1", "exception": raised},
        {"data": {"event": {"event_id": "1", "title": "CartError: cart is closed", "exception": raised}}},
        {
            "eventID": "1",
            "title": "CartError: cart is closed",
            "entries": [{"type": "exception", "data": raised}],
        },
    ):
        clues, found = frames_of(record)
        assert clues.headline == "CartError: cart is closed"
        assert found == [("com/shop/Cart.java", 3, "add"), ("app.js", 9, "main")]
        assert "hidden_value" not in clues.text()


@pytest.mark.parametrize(
    "header",
    [
        f'---\nlabels:\n  - needs_triage\ntitle: "{TITLE}"\nassignees: [some_one]\n---\n',
        f"---\ntitle: {TITLE}\n\n# a remark\n---\n\n",
        "---\ntitle: >-\n  Cart.total: the\n  discount is lost\nid: 7\n...\n",
        f"---\nname: Bug report\ntitle: ''\n---\n# {TITLE}\n",
        f'+++\ntitle = "{TITLE}"\ndraft = false\n+++\n',
        f"title:\t{TITLE}\nstate:\tOPEN\nauthor:\tsome_one\nlabels:\t\nnumber:\t7\n--\n",
        f"{TITLE} acme/shop#7\nOpen • some_one opened about 1 day ago • 0 comments\nLabels: needs_triage\n\n",
    ],
)
def test_headers(header):
    assert parse_issue(header + BODY) == parse_issue(f"{TITLE}\n{BODY}")


def test_comments_as_gh_prints_them():
    comments = f"author:\tsome_one\nassociation:\tnone\nedited:\tfalse\nstatus:\tnone\n--\n{COMMENT}\n--\n"
    assert "some_one" not in repr(clues := parse_issue(f"{TITLE}\n{comments}{comments}"))
    assert clues.prose.count(COMMENT) == 2


ONE = json.dumps({"title": TITLE, "body": BODY})


@pytest.mark.parametrize("wrapped", [f"```json\n{ONE}\n```\n", f"// saved today\r\n{ONE}"])
def test_a_pasted_export(wrapped):
    assert parse_issue(wrapped) == parse_issue(ONE)


@pytest.mark.parametrize(
    ("issue", "cure"),
    [
        (f"[{ONE}, {ONE}]", "2 issues: pick one"),
        (f"{ONE}\n{ONE}", "several issues: pick one"),
        (f'{{"items": [{ONE}, {ONE}, {ONE}]}}', "3 issues"),
        ("[]", "export one issue"),
        (ONE[:-9], "export it again"),
        ('{"message": "Not Found", "documentation_url": "x"}', "your access"),
        ("https://example.com/acme/shop/issues/7\n", "wherefix locate URL"),
    ],
)
def test_refusals_name_the_cure(issue, cure):
    with pytest.raises(WherefixError, match=cure):
        parse_issue(issue)


def test_a_report_may_open_with_json():
    clues = parse_issue('{\n  "round_up": true\n}\nThis setting is ignored by `Cart`.')
    assert clues.headline == '"round_up": true'
    assert "ignored" in clues.prose


KEY_TEXT = """
title body issue fields type content attrs marks text comments exception values stacktrace frames filename
lineno module error stack entries data
"""
KEYS = st.sampled_from(KEY_TEXT.split())
LEAVES = st.sampled_from([None, 1, 1e99, "", "doc", "text", "bulletList", "exception", "a.b", "/", "\ud800"])


@given(st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner)))
def test_any_json_is_read_or_refused(value):
    for record in (value, {"title": TITLE, "body": {"type": "doc", "content": [value]}, "exception": value}):
        try:
            assert parse_issue(json.dumps(record)).headline
        except WherefixError as error:
            assert record is value, error
