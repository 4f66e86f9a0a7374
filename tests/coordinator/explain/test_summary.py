"""A summary quotes the issue and the code as they are written, and names only what is likely."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coordinator.explain.excerpts import around, exactly, terms_in
from tests.coordinator.explain.test_reading import ask
from wherefix.render import render

FILLER = {f"src/part{number}.py": f"def part{number}():\n    return {number}\n" for number in range(8)}
STREAM = """\
/// A stream between two sockets.
pub struct PipeStream {
    inner: Socket,
}

impl PipeStream {
    /// Returns the address of the peer, as `peer_addr` always did.
    pub fn peer_addr(&self) -> Addr {
        let addr = self.inner.peer();
        addr.or_else(|| fail("can't resolve at build time"))
    }

    pub async fn recv(&mut self) -> Frame {
        let keep_alive = self.inner.poll();
        self.inner.next_frame(keep_alive).await
    }
}
"""


def summary_for(repo, issue):
    result = ask(repo, FILLER | {"src/pipe.rs": STREAM}, issue)
    assert result.files[0].path == "src/pipe.rs"
    return result, result.files[0].summary


@pytest.mark.parametrize(
    ("issue", "reason"),
    [
        ("`PipeStream::peer_addr` is slow", "The title names `PipeStream::peer_addr`, which line 8 defines."),
        (
            "It fails\n\nAll I get is: can't resolve at build time",
            'The issue says "can\'t resolve at build time", and so does line 10.',
        ),
        (
            "Keep-alive is ignored",
            'The title says "Keep-alive", and line 14 has `let keep_alive = self.inner.poll();`.',
        ),
        (
            "It hangs\n\nNothing happens. Then `recv` never wakes up.",
            'The issue says "Then `recv` never wakes up.", and line 13 defines `recv` in `PipeStream`.',
        ),
        ("调用peer_addr很慢", "The title names `peer_addr`, which line 8 defines."),
        (
            "It hangs\n\nThe fault is at src/pipe.rs:15",
            "The issue points at line 15: `self.inner.next_frame(keep_alive).await`.",
        ),
    ],
)
def test_the_first_reason_quotes_both_texts(repo, issue, reason):
    _, summary = summary_for(repo, issue)
    assert summary.reasons[0] == reason and len(summary.reasons) <= 3


def test_keywords_and_common_words_are_no_reason(repo):
    issue = "Probably async\n\n```rust\npub async fn run(&mut self) { let x = y.await; }\n```"
    result, summary = summary_for(repo, issue)
    [reason] = summary.reasons
    assert reason.startswith("The match is weak") and not summary.passages
    assert not any(evidence.channel == "lexical" for evidence in result.files[0].evidence)


def test_suspect_lines_are_statements_and_the_named_one_is_marked(repo):
    result, summary = summary_for(
        repo, "`peer_addr` is wrong at src/pipe.rs:10\n\nIt gives the address of the peer."
    )
    assert sorted(result.entities[0].lines) == [9, 10]
    assert {passage.line for passage in summary.passages} <= {9, 10}
    assert re.findall(r"(?m)^ +(\d+) >", render(result, "text")) == ["10"]


@pytest.mark.parametrize(
    "title",
    [
        "Add `PipeStream::peer_cred`",
        "Add peer_cred() to PipeStream",
        "Add a method to PipeStream for the peer",
    ],
)
def test_a_request_for_a_new_method_names_the_type_and_no_other_method(repo, title):
    result, summary = summary_for(repo, f"{title}\n\nIt should return who the peer is, not its address.")
    assert (summary.is_addition, summary.place.name, summary.place.line) == (True, "PipeStream", 2)
    for format in ("text", "markdown", "quickfix"):
        opening = next(line for line in render(result, format).splitlines() if "src/pipe.rs:2" in line)
        assert re.search("add to `?PipeStream", opening) and "peer_addr" not in opening


def test_a_request_about_a_method_that_exists_is_no_addition(repo):
    _, summary = summary_for(repo, "Add a timeout to `PipeStream::recv`")
    assert (summary.is_addition, summary.place.name) == (False, "PipeStream.recv")


def test_a_function_is_named_only_if_it_is_itself_likely(repo):
    source = "".join(f"def ledger_{letter}(rows):\n    return tally(rows)\n\n\n" for letter in "abcdefgh")
    result = ask(
        repo, FILLER | {"src/ledger.py": source}, "The ledger's tally of rows is off, in src/ledger.py"
    )
    assert result.verdict.place.name and result.verdict.entity_confidence < 0.5 < result.verdict.confidence
    assert re.search(r"(?m)^Open src/ledger.py:\d+$", render(result, "text"))


def test_a_test_file_opens_at_a_use_of_the_code(repo):
    test = "import { tare } from '../src/scale'\n\nit('is 0', () => {})\nit('is', () => {\n  tare(1)\n})\n"
    files = {
        "src/scale.js": "export function tare(weight) {\n  return weight\n}\n",
        "test/scale.test.js": test,
    }
    [found] = ask(repo, files, "`tare` is wrong").tests_to_update
    assert found.line > 1 and (found.tests or found.line == 5)


@given(st.text("abAB_'.:-(`) é購1", max_size=60), st.integers(5, 40), st.data())
def test_an_excerpt_is_a_piece_of_its_text_and_holds_whole_words(text, width, data):
    if terms := terms_in(text):
        term = data.draw(st.sampled_from(terms))
        assert text[term.start : term.end] == term.word
        assert term.word in (said := exactly(text, term.start, term.end)) and said in text
        piece = around(text, term.start, term.end, width).strip("…")
        assert piece in text and (term.word in piece or len(term.word) > 2 * width)


def test_a_name_keeps_its_question_mark(repo):
    result = ask(
        repo, FILLER | {"lib/jar.rb": "def sealed?(jar)\n  jar.lid\nend\n"}, "`sealed?` is always true"
    )
    assert result.files[0].summary.reasons[0] == "The title names `sealed?`, which line 1 defines."
