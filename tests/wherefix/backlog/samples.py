"""Backlogs for the tests."""

from msgspec import structs

from coordinator.result import Place
from tests.wherefix.program import BODY, TITLE
from wherefix.backlog.fixes import Fix
from wherefix.backlog.table import Row, backlog_of

ISSUES = [
    {"number": 1, "title": TITLE, "body": BODY, "url": "https://example.invalid/issues/1"},
    {"number": 2, "title": "Negative postage", "body": "`postage` is negative for 600 grams"},
    {"number": 3, "title": "", "body": ""},
    {"number": 4, "title": "100% off fails", "body": BODY},
    {"number": 5, "title": "Xyzzy", "body": None},
]


def paired(rows, *pairs):
    return structs.replace(backlog_of([(row, None) for row in rows]), pairs=list(pairs))


def filled_with(text):
    place, keys = Place(text, 1, text, 1, 2), (text, f"{text}2")
    rows = [Row(key, text, "", text, place, 0.5, [text], [text], guess=key == text) for key in keys]
    return paired([*rows, Row("3", error=text), Row("4", fixed_by=Fix("a" * 40, text, "2026-04-10"))], keys)
