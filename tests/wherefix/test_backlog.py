"""`wherefix triage`: its inputs, its forms and its page."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from coordinator.result import Place
from io_bounded.errors import WherefixError
from io_bounded.snapshot.repository import Repository
from tests.wherefix.browser import WIDTHS, axe_violations, chromium, markup, overflow
from tests.wherefix.program import BODY, CULPRIT, TITLE, wherefix
from tests.wherefix.render.samples import HOSTILE_PIECES, HOSTILE_TEXT
from tests.wherefix.render.test_markdown import LIVE, inline_tokens
from wherefix.backlog.forms import render_backlog
from wherefix.backlog.reading import issues_in_json
from wherefix.backlog.table import Row, backlog_of

ISSUES = [
    {"number": 1, "title": TITLE, "body": BODY, "url": "https://example.invalid/issues/1"},
    {"number": 2, "title": "Negative postage", "body": "`postage` is negative for 600 grams"},
    {"number": 3, "title": "", "body": ""},
    {"number": 4, "title": "100% off fails", "body": BODY},
    {"number": 5, "title": "Xyzzy", "body": None},
]


def test_a_backlog_goes_on_after_a_bad_issue(shared_shop):
    done = wherefix(
        "triage", "-", "--repo", shared_shop, "--format", "json", stdin=json.dumps(ISSUES).encode()
    )
    assert done.returncode == 2 and done.stderr.startswith("wherefix: #3: the issue is empty")
    backlog = json.loads(done.stdout)
    rows = [
        (row["issue"], row["place"] and row["place"]["path"], row["duplicates"]) for row in backlog["issues"]
    ]
    assert rows == [
        ("#1", CULPRIT, ["#4"]),
        ("#2", "shop/shipping.py", []),
        ("#3", None, []),
        ("#4", CULPRIT, ["#1"]),
        ("#5", None, []),
    ]
    assert backlog["files"][0] == {"name": CULPRIT, "issues": 2}


def test_a_folder_in_the_repository_is_not_its_own_match(shop):
    shop.write(
        {"todo/10.md": f"{TITLE}\n\n{BODY}", "todo/9.json": json.dumps(ISSUES[1]), "todo/.DS_Store": b"\0"}
    )
    done = wherefix("triage", "todo", cwd=shop.path)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("[wherefix] Triage\n9.json  Negative postage\n")
    assert f"{CULPRIT}:3  apply_discount" in done.stdout
    assert "todo/" not in done.stdout


@given(
    st.lists(st.text('a"\\[]{},\né\u2028', min_size=1), min_size=1, max_size=4),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_every_framing_reads_alike(titles, encoding):
    issues = [{"number": number, "title": f"x{title}"} for number, title in enumerate(titles)]
    framings = [
        json.dumps(issues, indent=2).replace("\n", "\r\n"),
        "\n".join(json.dumps(issue, ensure_ascii=False) for issue in issues),
        "".join(json.dumps([issue]) for issue in issues),
        f"// exported\n```json\n{json.dumps(issues)}\n```\n",
        json.dumps({"total_count": 9, "items": issues}),
    ]
    for text in framings:
        assert [json.loads(issue.text) for issue in issues_in_json(text.encode(encoding), "x")] == issues


def test_damage_costs_one_issue():
    lines = [json.dumps(issue) for issue in ISSUES]
    pretty = json.dumps(ISSUES, indent=2).replace('"Negative postage"', "oops")
    for text in ("\n".join([lines[0], lines[1][:-9], *lines[2:]]), pretty):
        issues = issues_in_json(text.encode(), "x")
        assert [issue.key for issue in issues] == ["#1", "item 2", "#3", "#4", "#5"]
        assert "damaged" in issues[1].error
    assert issues_in_json(b'[{"number": 12.0, "title": "x"}]', "x")[0].key == "#12"
    assert "no title or body" in issues_in_json(b'[{"number": 1}]', "x")[0].error


@pytest.mark.parametrize(
    ("content", "cause"), [(b"[]", "no issue"), (b"", "no issue"), (b"a,b\n1,2", "not JSON")]
)
def test_what_is_no_backlog_is_refused(content, cause):
    with pytest.raises(WherefixError, match=cause):
        issues_in_json(content, "x")


@pytest.fixture(scope="module")
def snapshot(shared_shop):
    return Repository(shared_shop).snapshot()


def filled_with(text):
    rows = [Row(key, text, "", text, Place(text, 1, text, 1, 2), 0.5, [text]) for key in (text, f"{text}2")]
    return backlog_of([*((row, {("a", "b"): 1.0}) for row in rows), (Row("3", error=text), {})])


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@team", "\t=1", " =1", 'a",=1', "a\r\n=1"])
def test_cells_stay_text_in_a_spreadsheet(snapshot, text):
    rows = list(csv.reader(io.StringIO(render_backlog(filled_with(text), "csv", snapshot))))
    assert [len(row) for row in rows] == [11] * 4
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


@pytest.fixture(scope="module")
def show(tmp_path_factory, snapshot):
    with chromium(tmp_path_factory.mktemp("pages")) as show_html:
        yield lambda backlog, *how: show_html(render_backlog(backlog, "html", snapshot), *how)


def sample():
    def answer(key, title, domain, confidence):
        place = Place(f"{domain}/main.py", 1, "run", 1, 2)
        return Row(key, title, "", domain, place, confidence, [f"@{domain}"]), {(domain, "run"): 1.0}

    rows = (
        ("#9", "Slow cart", "shop", 0.35),
        ("#10", "Blank page", "shop-web", 0.9),
        ("#11", "Lost cart", "shop", 0.4),
    )
    return backlog_of([answer(*row) for row in rows])


@pytest.mark.parametrize("width", WIDTHS)
def test_the_page_sorts_and_filters(show, width):
    page = show(sample(), width)

    def shown():
        return page.locator("tbody tr:visible th").all_inner_texts()

    page.get_by_role("button", name="Sure").click()
    assert shown() == ["#9", "#11", "#10"]
    page.get_by_role("button", name="Sure").press("Enter")
    assert shown() == ["#10", "#11", "#9"]
    page.get_by_role("button", name="Issue").click()
    assert shown() == ["#9", "#10", "#11"]
    page.get_by_label("Filter").press_sequentially("CART lost")
    assert (shown(), page.get_by_role("status").inner_text()) == (["#11"], "1 of 3 shown")
    page.get_by_role("link", name="#9").click()
    assert len(shown()) == 3
    page.get_by_role("link", name="shop 2").click()
    assert shown() == ["#9", "#11"]
    assert overflow(page) == 0


def test_the_page_is_accessible_and_keeps_text_as_text(show):
    harmless = markup(show(filled_with("word")))
    assert markup(show(filled_with(" ".join(HOSTILE_PIECES)))) == harmless
    assert axe_violations(show(sample(), 390, "dark")) == axe_violations(show(sample())) == []
