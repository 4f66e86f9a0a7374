"""A summary quotes the issue and the code as they are written, and names only what is likely."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wherefix
from coordinator.explain.terms import around, exactly, terms_in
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
            "The issue points at line 15, which now has `self.inner.next_frame(keep_alive).await`.",
        ),
        (
            "It hangs\n\nThe fault is at src/pipe.rs#L14-L16",
            "The issue points at lines 14 to 16 of this file.",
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


def first_summary(repo, path, source, issue):
    result = ask(repo, FILLER | {path: source}, issue)
    assert result.files[0].path == path
    return result.files[0].summary


@pytest.mark.parametrize(
    ("path", "issue", "reason"),
    [
        ("src/export.py", "Error on export", 'The title says "export", and this file is `export.py`.'),
        (
            "src/ledger_rows.py",
            "The ledger is off",
            'The title says "ledger", and this file is `ledger_rows.py`.',
        ),
        (
            "ledger/rows.py",
            "The ledger is off",
            'The title says "ledger", and this file is `ledger/rows.py`.',
        ),
        (
            "ledger/rows.py",
            "Ledger: some rows are off",
            'The title says "Ledger: some rows", and this file is `ledger/rows.py`.',
        ),
        (
            "src/rows.py",
            "It fails\n\nThat happens in TestDrawCrates.",
            'The issue says "That happens in TestDrawCrates.", and line 1 defines `DrawCrates`.',
        ),
    ],
)
def test_the_name_of_a_file_a_folder_or_a_test_is_a_ground(repo, path, issue, reason):
    assert first_summary(repo, path, "def DrawCrates(x):\n    return x\n", issue).reasons[0] == reason


def reason_after(repo, subject, issue):
    """Return the id of a commit with this subject, and the first reason for the file that it changed."""
    repo.commit("Start", FILLER | {"src/clock.py": "def show(x):\n    return x\n"})
    for number in range(20):  # a shorter history is not searched
        repo.commit("Count", {"src/part0.py": f"count = {number}\nshared = 'data'\n"})
    others = {f"src/part{number}.py": "data = 1\n" for number in range(1, 6)}
    repo.commit("Share", others)
    commit = repo.commit(subject, {"src/clock.py": "def show(x):\n    return x  # duration data\n"})
    result = wherefix.locate(issue, repo.path, executor="local")
    [found] = [file for file in result.files if file.path == "src/clock.py"]
    return commit[:10], found.summary.reasons[0]


def test_a_past_commit_with_a_rare_word_of_the_title_is_a_ground(repo):
    commit, reason = reason_after(repo, "Print the duration", "Awkward duration")
    assert (
        reason == f'The title says "duration", and commit {commit}, "Print the duration", changed this file.'
    )


def test_a_past_commit_that_shares_only_ordinary_words_is_no_ground(repo):
    _, reason = reason_after(repo, "Log an error on fetching data", "Data is truncated, with an error")
    assert reason.startswith("The match is weak")


def test_a_long_subject_is_cut_after_a_word_and_marked(repo):
    _, reason = reason_after(repo, "Print the duration" + " everywhere" * 9, "Awkward duration")
    assert reason.endswith(' everywhere…", changed this file.')


def test_a_link_to_a_branch_claims_nothing_about_the_code_that_is_there_now(repo):
    issue = "It hangs\n\nhttps://example.org/a/b/blob/main/src/pipe.py#L2-L3"
    summary = first_summary(repo, "src/pipe.py", "def run(x):\n    x.open()\n    x.close()\n", issue)
    assert summary.reasons[0] == "The issue links to lines 2 to 3 of this file, as it was at `main`."
    assert [passage.reason for passage in summary.passages] == ["the issue links to a line of this number"]


@pytest.mark.parametrize(
    ("title", "line"),
    [
        ("Add a `--min-depth` flag to the walker", "flags.min_values(1)"),
        ("The walker's crate lacks every owner's pallet", "pallet = crate.parse(flags)"),
        ("The `TreeWalker` is slow", "load('css!./styles/TreeWalker.css')"),
        ("The walker loses `crate_owner_id`", "drop(flags.old_crate_owner_id)"),
        ("The walker ignores --crate-owner", "drop('--no-crate-owner')"),
        ("Walker: OSM gives no village", "fail('osm: skipping a pallet')"),
        (
            "The walker hangs\n\nIt does.\n\n#### Custom crate inventory\n\nNone.",
            "tell('Custom crate inventory')",
        ),
        (
            "The walker hangs\n\nIt does.\n\n```\n# Pick a crate theme\nx = 1\n```",
            "tell('# Pick a crate theme')",
        ),
        (
            "The walker hangs\n\nIt does.\n\n```\n#--crate-theme dusk\nx = 1\n```",
            "tell('#--crate-theme dusk')",
        ),
    ],
)
def test_a_line_that_shares_words_by_chance_is_no_reason(repo, title, line):
    summary = first_summary(repo, "src/TreeWalker.py", f"def run(flags):\n    {line}\n", title)
    [reason] = summary.reasons
    assert reason.endswith("and this file is `TreeWalker.py`.")


def test_a_log_line_beside_the_complaint_comes_after_a_word_of_the_title(repo):
    log = "2020-02-16 19:40:28 INFO warming the crate inventory cache\n2020-02-16 19:40:29 INFO ready"
    source = "def run(log):\n    log.info('warming the crate inventory cache')\n"
    summary = first_summary(repo, "src/walker.py", source, f"The walker hangs\n\n```\n{log}\n```")
    assert summary.reasons[0] == 'The title says "walker", and this file is `walker.py`.'


def test_a_type_is_a_reason_for_a_line_of_its_method(repo):
    _, summary = summary_for(repo, "`PipeStream` stalls\n\nIt gets no next frame after a poll.")
    assert summary.place.line in (13, 14, 15)
    assert f"The title names `PipeStream`, and line {summary.place.line} is in a member of `PipeStream`." in (
        summary.reasons
    )


@pytest.mark.parametrize(
    "title", ["`CrateStack` grows", "`CrateStack` grows with each pallet", "A pallet is lost"]
)
def test_the_first_reason_is_about_the_place_that_is_shown(repo, title):
    source = (
        "class CrateStack:\n    pass\n" + "\n" * 40 + "def lift_pallet(pallet):\n    return grows(pallet)\n"
    )
    summary = first_summary(repo, "src/store.py", source, title)
    assert abs(int(re.search(r"line (\d+)", summary.reasons[0])[1]) - summary.place.line) <= 1
