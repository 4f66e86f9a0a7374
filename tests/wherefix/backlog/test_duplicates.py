"""Pairs of possible duplicates."""

import random

from coordinator.issue import parse_issue
from coordinator.result import FileCandidate
from wherefix.backlog import duplicates
from wherefix.backlog.duplicates import likely_pairs, profile_of

HEAVY = "Negative postage for heavy parcels\n\nA parcel of 600 grams gets a postage below zero at checkout."
REWORDED = "We pay the customer to ship\n\nAt checkout, postage turns negative once a parcel is heavy."


def profile(text, *paths):
    return profile_of(parse_issue(text), [FileCandidate(path, "", 1 / len(paths), []) for path in paths])


def test_a_pair_needs_like_texts_and_like_places():
    heavy = profile(HEAVY, "shipping.py", "cart.py")
    assert likely_pairs([heavy, profile(REWORDED, "shipping.py")]) == [(0, 1)]
    assert likely_pairs([heavy, profile(REWORDED, "invoice.py")]) == []
    assert likely_pairs([heavy, profile("Offer express delivery to islands", "shipping.py", "cart.py")]) == []


def test_copies_are_paired_however_vague_and_however_many():
    assert likely_pairs([profile("Xyzzy"), profile("Plugh"), profile("Xyzzy")]) == [(0, 2)]
    assert likely_pairs([profile(HEAVY, "shipping.py")] * 1500) == [(0, other) for other in range(1, 1500)]
    assert likely_pairs([profile("Is it?")] * 2) == likely_pairs([]) == []  # no word to compare


def test_requests_that_share_a_form_and_a_place_are_no_pairs():
    wishes = ["colour", "font", "border", "margin", "shadow", "opacity"]
    assert likely_pairs([profile(f"Let the table row have a {wish}", "row.py") for wish in wishes]) == []


def test_each_issue_is_compared_with_a_few_others_and_its_twin_is_among_them(monkeypatch):
    chance = random.Random(0)
    words = ["".join(chance.choices("bcdfgklmnprtvz", k=6)) for _ in range(3000)]
    texts = [chance.choices(words, [1 / rank for rank in range(1, 3001)], k=40) for _ in range(300)]
    profiles = [profile(" ".join(text), "a.py") for text in (*texts, texts[7][:25] + texts[8][:5])]
    compared, likeness = [], duplicates._likeness
    monkeypatch.setattr(duplicates, "_likeness", lambda *pair: compared.append(1) or likeness(*pair))
    assert likely_pairs(profiles)[0] == (7, 300)
    assert len(compared) <= 17 * len(profiles)
