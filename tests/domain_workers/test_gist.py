from hypothesis import given
from hypothesis import strategies as st

from domain_workers.channels.semantic.gist import entity_gist, issue_gist
from domain_workers.clues import Clues


def test_an_entity_is_its_place_its_name_and_its_distinct_words():
    body = "def add_line(self, unitPrice):\nif unitPrice < 10: return None\nself.lines.append(unitPrice)"
    gist = entity_gist("very/deep/src/shop/billing/tax_rates.py", "Invoice.add_line", body)
    assert gist == "src shop billing tax rates : invoice add line : unit price lines append"


def test_after_its_opening_a_long_body_gives_its_commonest_words():
    rare = [f"w{a}{b}x" for a in "abcdefghijkl" for b in "abcdefghijkl"]
    words = entity_gist("a.py", "f", " ".join([*rare, "ledger", "ledger"])).split(": ")[-1].split()
    assert words == [*rare[:20], "ledger", *rare[20:79]]


def test_an_issues_code_adds_only_new_words():
    clues = Clues("Total is wrong", "The total is off by 10.", "cart.total(); cart.clear()", "KeyError: cart")
    assert issue_gist(clues) == "total is wrong .\nthe total is off by .\ncart clear key error"


@given(st.text(), st.text(), st.text())
def test_an_issue_always_has_three_lines(title, prose, code):
    assert issue_gist(Clues(title, prose, code)).count("\n") == 2
