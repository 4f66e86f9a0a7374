"""The backlog's page, in Chromium."""

import pytest
from playwright.sync_api import expect

from coordinator.result import Place
from tests.wherefix.backlog.samples import filled_with, paired
from tests.wherefix.browser import WIDTHS, axe_violations, chromium, markup, overflow
from tests.wherefix.render.samples import HOSTILE_PIECES
from wherefix.backlog.fixes import Fix
from wherefix.backlog.forms import render_backlog
from wherefix.backlog.table import Row

ALL = ["#9", "#10", "#11", "#12", "#123456"]


@pytest.fixture(scope="module")
def show(tmp_path_factory, snapshot):
    with chromium(tmp_path_factory.mktemp("pages")) as show_html:
        yield lambda backlog, *how: show_html(render_backlog(backlog, "html", snapshot), *how)


def sample():
    def row(key, title, domain, confidence, owner, **more):
        place = Place(f"{domain}/{'deep/' * 12}main.py", 1, "run", 1, 2)
        return Row(key, title, "", domain, place, confidence, [owner], guess=confidence < 0.5, **more)

    rows = [
        row("#9", "Slow cart at runtime", "shop", 0.55, "@ann", duplicates=["#11"]),
        row("#10", "Blank page after setTimeout", "shop & web", 0.98, "@anna"),
        row("#11", "Lost cart", "shop", 0.6, "Tim", duplicates=["#9"], owners_guessed=True),
        row("#12", "Ask @ann about shop 购物车", "shop", 0.14, "@anna"),
        row("#123456", "Wrong total", "shop", 0.9, "@ann", fixed_by=Fix("ab" * 20, "Add up", "2026-04-10")),
    ]
    return paired(rows, ("#9", "#11"))


def assert_shown(page, keys):
    expect(page.locator("tbody tr:visible th")).to_have_text(keys)


def field(page, name):
    return page.locator(f"[name={name}]")


@pytest.mark.parametrize("width", WIDTHS)
def test_each_filter_looks_at_its_own_field(show, width):
    page = show(sample(), width)
    for name, value, keys in [
        ("owner", "@ann", ["#9"]),
        ("owner", "Tim", ["#11"]),
        ("domain", "shop & web", ["#10"]),
        ("show", "guess", ["#12"]),
        ("show", "fixed", ["#123456"]),
    ]:
        field(page, name).select_option(value)
        assert_shown(page, keys)
        page.get_by_role("link", name="Clear the filters").click()
        assert_shown(page, ALL)
    for words, keys in [("Tim", ["#10"]), ("CART lost", ["#11"]), ("物车", ["#12"]), ("web/deep", ["#10"])]:
        field(page, "words").fill(words)
        assert_shown(page, keys)
    expect(page.get_by_role("status")).to_have_text("1 of 5 issues shown.")


@pytest.mark.parametrize("width", WIDTHS)
def test_back_and_reload_keep_the_filters_and_the_order(show, width):
    page = show(sample(), width)
    page.get_by_role("link", name="shop 2").click()
    assert_shown(page, ["#9", "#11"])
    page.get_by_role("button", name="Chance").click()
    page.get_by_role("button", name="Chance").press("Enter")
    assert_shown(page, ["#11", "#9"])
    field(page, "words").press_sequentially("slow")
    for leave in (page.reload, lambda: (page.goto("about:blank"), page.go_back())):
        leave()
        assert_shown(page, ["#9"])
        expect(field(page, "words")).to_have_value("slow")
        expect(field(page, "domain")).to_have_value("shop")
    page.go_back()
    assert_shown(page, ["#11", "#9"])
    expect(field(page, "words")).to_have_value("")
    for _ in range(3):
        page.go_back()
    assert_shown(page, ALL)
    expect(field(page, "domain")).to_have_value("")
    page.go_forward()
    assert_shown(page, ["#9", "#11"])


@pytest.mark.parametrize("width", WIDTHS)
def test_a_pair_shows_both_titles(show, width):
    page = show(sample(), width)
    page.get_by_role("link", name="1 pair of possible duplicates").click()
    page.reload()
    pair = page.locator("#pairs li:visible")
    expect(pair.locator("p:first-child")).to_have_text(["#9 Slow cart at runtime", "#11 Lost cart"])
    assert overflow(page) == 0
    field(page, "owner").select_option("@anna")
    expect(pair).to_have_count(0)


@pytest.mark.parametrize("width", WIDTHS)
def test_a_guess_looks_like_one_and_no_number_breaks(show, width):
    page = show(sample(), width)
    sure, guess = (page.locator("tbody tr").nth(number) for number in (1, 3))
    assert "A guess" in guess.inner_text() and "A guess" not in sure.inner_text()
    style = "(code) => getComputedStyle(code).color + getComputedStyle(code).fontWeight"
    assert sure.locator("code").evaluate(style) != guess.locator("code").evaluate(style)
    most_lines = """(parts) => Math.max(...parts.map((part) => {
        const range = document.createRange();
        range.selectNodeContents(part);
        return range.getClientRects().length;
    }))"""
    assert page.locator("tbody th, .chance, .chips b, time").evaluate_all(most_lines) == 1
    assert overflow(page) == 0


def test_the_page_is_accessible_and_keeps_text_as_text(show):
    harmless = markup(show(filled_with("a/word")))
    assert markup(show(filled_with(" ".join(HOSTILE_PIECES)))) == harmless
    assert axe_violations(show(sample(), 390, "dark")) == axe_violations(show(sample())) == []
    page = show(sample())
    field(page, "show").select_option("pairs")
    assert axe_violations(page) == []
