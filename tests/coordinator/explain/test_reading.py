"""What a reader is told: one place, whole statements, and only reasons that are worth reading."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wherefix
from coordinator.explain.statements import statement_around
from coordinator.ranking.fusion import Ranking
from tests.wherefix.program import ISSUE, SHOP
from wherefix.render import render

RETRY = """
    def retry_request(
        request,
    ):
        \"\"\"
        Retry a request with dont_filter.
        \"\"\"
        for attempt in range(3):
            if attempt:
                break
        return request.replace(
            priority=0,
            dont_filter=True,
        )
    """


def ask(repo, files, issue):
    repo.commit("Start", files)
    return wherefix.locate(issue, repo.path, executor="local")


@given(st.lists(st.floats(0.01, 1), min_size=6, max_size=6), st.integers(0, 2))
def test_the_first_entity_lies_in_the_first_file_and_the_rest_keep_their_order(shares, leader):
    owners, files = np.array([0, 0, 1, 1, 2, 2]), np.roll([0.5, 0.3, 0.2], leader)
    before = Ranking(files, np.arange(6), np.array(shares) / sum(shares))
    first, *rest = before.led_by_first_file(owners).entity_order().tolist()
    assert owners[first] == leader
    assert [shares[row] for row in rest] == pytest.approx(sorted((shares[row] for row in rest), reverse=True))


def test_only_statements_with_a_reason_are_shown_and_they_are_whole(repo):
    result = ask(repo, {"retry.py": RETRY, "other.py": "x = 1\n"}, "Retrying breaks dont_filter too")
    entity = result.entities[0]
    assert [
        (passage.line, len(passage.lines)) for passage in entity.passages if "dont" in passage.reason
    ] == [(10, 4)]
    assert not any(
        "break" in line or "Retry a" in line for passage in entity.passages for line in passage.lines
    )
    assert [statement.line for statement in entity.statements] == entity.lines
    assert not {"):", '"""', ")"} & {statement.text for statement in entity.statements}
    text = render(result, "text")
    assert "dont_filter" in text and not any(word in text for word in (" too,", ", too", "dont,", ", filter"))


@pytest.mark.parametrize(
    ("source", "has_blocks", "line", "expected"),
    [
        ("a()\nb = f(\n  1,\n  ')',  # (\n)\nc()", False, 3, (2, 5)),
        ("x = {\n  'a': 1,\n}", False, 2, (1, 3)),
        ("run(() => {\n  stop();\n});", True, 2, (2, 2)),
        ("a();\nlist\n  .map(f)\n  .sum();\nb();", True, 3, (2, 4)),
        ("if a &&\n  b {\n  c()\n}", True, 1, (1, 2)),
        ("T = [\n" + "  1,\n" * 30 + "]", False, 4, (4, 4)),
    ],
)
def test_a_statement_ends_where_its_brackets_and_operators_do(source, has_blocks, line, expected):
    assert statement_around(source.split("\n"), line, 1, has_blocks) == expected


@given(st.lists(st.text("a([{}])'\"#\\. ", max_size=6), min_size=1, max_size=25), st.data())
def test_a_statement_holds_its_line_and_is_short(source, data):
    line = data.draw(st.integers(1, len(source)))
    start, end = statement_around(source, line, 1, data.draw(st.booleans()))
    assert 1 <= start <= line <= end <= min(len(source), start + 8)


def test_a_definition_or_a_comment_is_no_call(repo):
    source = "impl Queue {\n    /// assert!(queue.is_idle());\n    pub fn is_idle(&self) -> bool {\n"
    source += "        return self.inner.is_idle();\n    }\n}\n"
    entity = ask(repo, {"src/queue.rs": source}, "`Queue::is_idle()` is false").entities[0]
    assert [passage.line for passage in entity.passages if "calls" in passage.reason] == [4]
    assert not any("member" in evidence.detail for evidence in entity.evidence)


def test_the_factors_add_up_to_the_odds_between_any_two_files(repo):
    first, *others = ask(repo, SHOP, ISSUE).files
    for other in others[:2]:
        lead = sum(first.factors.values()) - sum(other.factors.values())
        assert lead == pytest.approx(math.log(first.score / other.score), abs=0.1)


def test_an_unparsed_language_is_named_and_gets_a_range_of_lines(repo):
    source = "-- Keymaps\nlocal M = {}\n\n"
    source += "-- set_keymap is here\nfunction M.set_keymap(mode)\n  bind(mode)\nend\n\nreturn M\n"
    result = ask(repo, {"lua/keys.lua": source, "lua/init.lua": "return 1\n"}, "set_keymap ignores its mode")
    text = render(result, "text")
    assert "Open lua/keys.lua:5  lines 4-7" in text and "does not parse .lua files" in text
    assert "<module>" not in text and "-- " not in text


def test_tests_to_update_are_tests_and_have_names(repo):
    words = "# apply_discount full discount crashes cart percent\n"
    files = {
        "tests/prices/urls.py": f"{words}urlpatterns = []\n",
        "tests/fixtures/test_prices.json": f'["{words.strip()}"]',
        "tests/test_unrelated.py": f"def test_crash():\n    {words}    pass\n",
        "tests/helpers.py": f"def make_discount():\n    {words}    pass\n",
        "tests/test_prices.py": f"def full_cart():\n    {words}    pass\n\n"
        f"def test_full_discount():\n    {words}    pass\n",
    }
    tests = ask(repo, SHOP | files, ISSUE).tests_to_update
    assert [(test.path, [place.name for place in test.tests]) for test in tests] == [
        ("tests/test_prices.py", ["test_full_discount"])
    ]


@pytest.mark.parametrize(
    ("issue", "advice"),
    [
        ("The total crashes", "A stack trace"),
        ("The total no longer adds up", "--since"),
        ("Round the total\n\nThe total should have two digits.", "a name from the code"),
    ],
)
def test_doubt_names_the_rivals_and_what_would_help(repo, issue, advice):
    twins = {f"{name}.py": "def total(items):\n    return sum(items)\n" for name in "abc"}
    verdict = ask(repo, twins, issue).verdict
    assert not verdict.sure and advice in verdict.advice
    assert {place.path for place in (verdict.place, *verdict.rivals)} == twins.keys()
