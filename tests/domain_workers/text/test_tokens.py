import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain_workers.text.tokens import (
    find_word,
    key_of,
    packed_terms,
    terms_of,
    tokenize,
    word_key,
    words_and_terms,
    words_of,
)

pieces = st.sampled_from(
    [
        *("maxLength", "HTTPServer", "_", "the", "x1", "é", "日本語", "\n", "\r", "\x01", "\0", " ", "."),
        *("a" * 79, "-", "ab-cd", "C", "++", "#", "e\u0301"),
    ]
)
texts = st.lists(pieces | st.text(max_size=4)).map("".join)


@given(texts.map(str.encode) | st.binary())
def test_the_fast_tokenizer_equals_the_plain_one_line_by_line(content):
    lines = list(enumerate(content.decode(errors="replace").split("\n")))
    tokens = tokenize(content)
    words = [(number, word_key(word)) for number, line in lines for word in words_of(line)]
    terms = [(number, key_of(term)) for number, line in lines for term in terms_of(line)]
    assert list(zip(tokens.word_lines, tokens.words, strict=True)) == words
    assert sorted(zip(tokens.term_lines, tokens.terms, strict=True)) == sorted(terms)
    assert [keys.tolist() for keys in words_and_terms(content)] == [
        tokens.words.tolist(),
        tokens.terms.tolist(),
    ]
    assert packed_terms(content) == tokens.terms.tobytes()


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("max_length", ["max", "length", "maxlength"]),
        ("maxLength", ["max", "length", "maxlength"]),
        ("HTTPServer", ["http", "server", "httpserver"]),
        ("the crashing queries", ["crash", "queri"]),
        ("调用parse失败", ["调用", "pars", "失败"]),
        ("date-picker", ["date", "picker", "datepicker"]),
        ("a-1 x--y", []),
        ("C++17, c# and F#", ["cpp", "17", "csharp", "fsharp"]),
        ("abc++ C#add", ["abc", "add"]),
        ("cafe\u0301s", terms_of("caf\xe9s")),
        ("f" * 81, []),
    ],
)
def test_terms(text, terms):
    assert terms_of(text) == terms


@given(st.text("ab_ .\u00e9", max_size=12), st.text("ab_.", min_size=1, max_size=3))
def test_a_word_is_found_where_a_pattern_would_find_it(text, word):
    found = re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text)
    assert find_word(text, word) == (found.start() if found else -1)
