"""The answer's page, clicked and typed in a real browser."""

import re

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from coordinator.result import Change, Passage, Place, Summary, Verdict
from io_bounded.snapshot.repository import Repository
from tests.repos import Repo
from tests.wherefix.browser import WIDTHS, axe_violations, chromium, markup, overflow
from tests.wherefix.render.samples import CART, HOSTILE_PIECES, checked, filled_with, unsure
from wherefix.render import render
from wherefix.render.page.excerpts import excerpt_of
from wherefix.render.text import inert

HOSTILE = " ".join(HOSTILE_PIECES)
HOSTILE_LINE = "</div></details><script>document.title='ran'</script>\x1b[2J\u202e"
STEPS = "".join(f"            step({number})\n" for number in range(12))
LONG = f"def pay():\n    for order in orders:\n        if (\n            order.is_open\n        ):\n{STEPS}"
FILES = {
    "shop/cart.py": CART,
    "shop/coupons.py": "RATES = [\n" + "    1,\n" * 4 + "]\n",
    "web/checkout.py": "\n" * 39 + LONG,
    "tests/test_cart.py": "#\n" * 7 + "def test_total():\n    pass\n",
    "odd.py": f"def f():\n{HOSTILE_LINE}\n    pass\n",
    "long.py": LONG + "            charge(order)\n" + STEPS,
}


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("shop"))
    repo.commit("Add the cart", {path: text.encode() for path, text in FILES.items()})
    return Repository(repo.path).snapshot()


@pytest.fixture(scope="module")
def show(tmp_path_factory, snapshot):
    with chromium(tmp_path_factory.mktemp("pages")) as show_html:
        yield lambda result, *how: show_html(
            result if isinstance(result, str) else render(result, "html", None, snapshot), *how
        )


def is_in_view(locator):
    box = locator.bounding_box()
    return locator.is_visible() and 0 <= box["y"] < 760 - box["height"]


@pytest.mark.parametrize("width", WIDTHS)
def test_the_verdict_and_its_code_come_first(show, width):
    page = show(unsure(), width)
    assert page.locator("h2").first.inner_text() == "Open shop/cart.py:10 Cart.total"
    assert page.locator("#verdict mark").inner_text().strip() == "discount = self.coupon.value / len(lines)"
    assert is_in_view(page.locator("#verdict mark"))
    assert page.locator(".reasons li").first.bounding_box()["width"] > 250
    assert overflow(page) == 0


@pytest.mark.parametrize("width", WIDTHS)
def test_the_findings_and_their_code_come_first(show, width):
    page = show(checked(message=HOSTILE), width)
    assert page.locator("#findings li").first.inner_text().startswith("shop/cart.py:3: error: <script>")
    assert is_in_view(page.locator(".badge")) and page.locator("#findings .line").count() == 1
    assert page.title() != "ran" and overflow(page) == 0


@pytest.mark.parametrize("width", WIDTHS)
def test_the_reasons_are_on_the_first_screen_above_the_code_however_long_the_rest_is(show, width):
    result, place = unsure(), Place("long.py", 18, "pay", 1, 30)
    reason = f'The issue says "{"a long word " * 8}", and line 18 has `{"charge(order) " * 5}`.'
    summary = Summary(place, [reason] * 3, [Passage(line, ["step()"], "") for line in (7, 18, 27)])
    first = replace(result.files[0], path=place.path, place=place, summary=summary)
    result = replace(result, files=[first], verdict=Verdict(place, 0.3, False))
    page = show(replace(result, title="A long title " * 40, warnings=["A warning. " * 30] * 3), width)
    last = page.locator(".reasons li").last
    assert is_in_view(last) and last.bounding_box()["y"] < page.locator(".listing").first.bounding_box()["y"]
    assert page.locator("#verdict .suspect").count() == 3
    assert page.locator("#verdict .named .number").all_inner_texts() == ["18"]


def test_each_file_is_listed_once_and_opens_at_its_line(show):
    page = show(replace(unsure(), tests_to_update=[Change("tests/test_cart.py", "its namesake", line=8)]))
    places = ["shop/cart.py:10", "shop/coupons.py:3", "web/checkout.py:40", "tests/test_cart.py:8"]
    assert re.findall(r"[\w/]+\.py:\d+", page.locator("main").inner_text()) == places
    page.locator("#tests summary").press("Enter")
    assert "def test_total" in page.locator("#tests .named").inner_text()


def with_workings(page):
    page.get_by_text("How this answer was reached").click()
    return page


@pytest.mark.parametrize("width", WIDTHS)
def test_every_node_and_row_leads_to_its_code_by_mouse_and_keyboard(show, width):
    page = with_workings(show(unsure(), width))
    nodes, links = page.locator("#graph details.node").all(), page.locator("#candidates a").all()
    assert (len(nodes), len(links)) == (3, 3)
    for node in nodes:
        node.locator("summary").first.press("Enter")
        assert node.locator(".named").is_visible()
    for number, link in enumerate(links):
        link.press("Enter") if number % 2 else link.click()
        target = link.get_attribute("href")
        page.wait_for_selector(f"{target}:focus, {target}[open] > summary:focus")
        assert is_in_view(page.locator(f"{target} .line, {target} ~ .listing .line").first)
    assert overflow(page) == 0


@pytest.mark.parametrize("width", WIDTHS)
def test_back_and_reload_keep_the_comparison_the_folds_and_the_focus(show, width):
    page = with_workings(show(unsure(), width))
    page.locator("select").first.press("3")
    link = page.locator("#candidates a").nth(1)

    def is_as_it_was_left():
        expect(link).to_be_focused()
        expect(page.get_by_role("status")).to_have_text("B is ahead, mostly by words of the issue.")
        expect(link).to_be_in_viewport()
        return page.locator("select").first.input_value() == "3. shop/coupons.py"

    link.click()
    expect(page.locator("#guesses summary")).to_be_focused()
    page.reload()
    expect(page.locator("#guesses [open] > summary")).to_be_focused()
    page.go_back()
    assert is_as_it_was_left()
    page.reload()
    assert is_as_it_was_left()
    page.goto("about:blank")  # as a link to the code host leaves the page
    page.go_back()
    assert is_as_it_was_left()


def test_the_packages_are_ordered_and_shaded_by_suspicion_and_told_in_plain_words(show):
    page = with_workings(show(unsure()))
    tiles = page.locator(".map > li")
    assert tiles.all_inner_texts() == [
        "shop has 2 of the 3 leading files, among its 120",
        "web has 1 of the 3 leading files, among its 45",
    ]
    assert len(set(tiles.evaluate_all("all => all.map(one => getComputedStyle(one).backgroundColor)"))) == 2
    told = page.locator("#domains").inner_text()
    assert "1 not searched, for want of the issue's words" in told and "passed over" not in told


@pytest.mark.parametrize("width", WIDTHS)
def test_any_two_files_are_compared_by_what_decides(show, width):
    page = with_workings(show(unsure(), width))
    assert page.locator("[data-factors] td").all_inner_texts() == [
        "the stack trace",
        "words of the issue",
        "",
    ]
    assert page.get_by_role("status").inner_text() == "A is ahead, mostly by the stack trace."
    page.locator("select").first.press("3")
    assert page.get_by_role("status").inner_text() == "B is ahead, mostly by words of the issue."
    favours = [row.split("\t")[:2] for row in page.locator("[data-factor]").all_inner_texts()]
    assert favours == [["words of the issue", "B"], ["the stack trace", "B"], ["past commits", "A"]]


def test_the_conditions_around_a_statement_stay_in_view(snapshot):
    passages = [Passage(18, ["charge(order)"], "calls charge")]
    runs = excerpt_of(Place("long.py", 18, "pay", 1, 30), passages, snapshot).runs
    spans = [(kind, lines[0].number, lines[-1].number) for kind, lines in runs]
    assert spans == [("shown", 1, 5), ("folded", 6, 15), ("shown", 16, 20), ("folded", 21, 30)]


def test_a_fold_opens(show):
    page = show(replace(unsure(), verdict=Verdict(Place("long.py", 1, "pay", 1, 30), 0.9, True)))
    last = page.locator("#verdict .line").last
    assert not last.is_visible()
    page.get_by_text("Lines 19 to 30").press("Enter")
    assert last.is_visible() and "step(11)" in last.inner_text()


@pytest.mark.parametrize(("width", "scheme"), [(390, "dark"), (1280, "light")])
def test_axe_finds_nothing(show, width, scheme):
    assert axe_violations(show(unsure(), width, scheme)) == []


def test_markup_stays_text(show):
    harmless = markup(show(render(filled_with("word"), "html")))
    page = show(render(filled_with(HOSTILE), "html"), 390)
    assert page.locator("h1").text_content() == inert(HOSTILE)
    assert markup(page) == harmless
    assert overflow(page) == 0
    assert show(filled_with("odd.py")).locator("#verdict mark").text_content() == inert(HOSTILE_LINE)


def test_the_policy_admits_only_the_pages_own_style_and_script(show):
    page = show(render(unsure(), "html").replace("<main>", "<main><script>document.title='ran'</script>"))
    assert page.title().startswith("wherefix: Checkout")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(246, 246, 244)"
    assert with_workings(page).locator("#compare").is_visible()
