from coordinator.explain.wording import evidence_of, story_of, words
from coordinator.result import Evidence
from domain_workers.channels import CHANNELS
from domain_workers.reasons import Reason


def test_a_story_sums_up_two_channels_and_keeps_their_details_whole():
    evidence = [
        Evidence("graph", "changed calls total"),
        Evidence("history", 'changed by a similar commit, 0123456789 "Round once; keep the cents"'),
        Evidence("lexical", "has the issue's words cart"),
    ]
    assert story_of("total", evidence) == (
        "total is linked to another match and has changed before: changed calls total; "
        'changed by a similar commit, 0123456789 "Round once; keep the cents".'
    )
    assert story_of("a.py", evidence[2:]) == "a.py has words of the issue: has the issue's words cart."
    assert story_of("a.py", []) == ""


REASONS = [
    Reason("history.churn", (3, 40)),
    Reason("lexical.same_text", ('the issue says "no {such} cart"', 4)),
    Reason("lexical.file_name", ("the title names `Cart`", "cart.py")),
    Reason("symbol.path", ("cart.py",)),
    Reason("coverage.ochiai", (0.5,)),
    Reason("trace.frame", ("total", 7, 0)),
]


def test_support_orders_the_evidence_and_the_more_specific_channel_wins_a_tie():
    def order(support):
        return [found.channel for found in evidence_of(REASONS, support)]

    assert order(dict.fromkeys(CHANNELS.names(), 1.0)) == [
        "trace",
        "coverage",
        "symbol",
        "lexical",
        "history",
    ]
    assert order({"trace": 0.2, "history": 1.0})[:2] == ["history", "trace"]


def test_values_stay_verbatim_in_the_words():
    assert words(*REASONS[1:3]) == (
        'the issue says "no {such} cart", and so does line 4; '
        "the title names `Cart`, and this file is `cart.py`"
    )
