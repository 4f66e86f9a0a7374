import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from io_bounded.errors import WherefixError
from io_bounded.reads import MAX_LINE_CHARS, lines_of, preview, read_lines
from io_bounded.snapshot.repository import Repository

AMPLE = 10**6
FILES = {
    "nine.txt": "".join(f"line {number}\n" for number in range(1, 10)).encode(),
    "windows.txt": b"\xef\xbb\xbfone\r\ntwo\x0cstill two\r\n\r\ncaf\xe9",
    "minified.js": b"x" * 5000 + b"needle" + b"y" * 5000,
    "empty.txt": b"",
    "image.png": b"\0line",
}


def snapshot_of(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return Repository(folder).snapshot()


@pytest.fixture
def snapshot(tmp_path):
    return snapshot_of(tmp_path, FILES)


def test_only_a_line_feed_ends_a_line(snapshot):
    assert lines_of(snapshot, "windows.txt") == ["one", "two\x0cstill two", "", "caf\ufffd"]
    assert lines_of(snapshot, "empty.txt") == []


def test_a_range_is_cut_at_a_whole_line(snapshot):
    assert read_lines(lines_of(snapshot, "nine.txt"), "nine.txt", 8, 99, 19) == (
        "8: line 8\n9: line 9",
        False,
    )
    assert read_lines(lines_of(snapshot, "nine.txt"), "nine.txt", 8, 99, 18) == ("8: line 8", True)
    assert read_lines(lines_of(snapshot, "minified.js"), "minified.js", 1, 1, 10) == ("1: xxxx...", True)
    assert read_lines(lines_of(snapshot, "empty.txt"), "empty.txt", 1, 50, AMPLE) == ("", False)


@pytest.mark.parametrize(("start", "end"), [(0, 3), (5, 4), (10, 12)])
def test_an_impossible_range_names_the_possible_one(snapshot, start, end):
    with pytest.raises(WherefixError, match="within 1 to 9"):
        read_lines(lines_of(snapshot, "nine.txt"), "nine.txt", start, end, AMPLE)


def test_a_preview_spends_its_budget_in_priority_order(snapshot):
    focus = [(7, 8), (1, 2)]
    whole = "1: line 1\n2: line 2\n...\n7: line 7\n8: line 8\n..."
    assert preview(lines_of(snapshot, "nine.txt"), focus, len(whole)) == (whole, False)
    assert preview(lines_of(snapshot, "nine.txt"), focus, len(whole) - 1) == (
        whole.replace("2: line 2\n", ""),
        True,
    )


@pytest.mark.parametrize("focus", [[], [(50, 60)]])
def test_a_preview_without_focus_is_the_head(snapshot, focus):
    assert preview(lines_of(snapshot, "nine.txt"), focus, 25) == ("1: line 1\n2: line 2\n...", True)


def test_a_preview_clips_long_lines(snapshot):
    assert preview(lines_of(snapshot, "minified.js"), [], AMPLE) == (
        f"1: {'x' * (MAX_LINE_CHARS - 3)}...",
        True,
    )


@given(
    st.lists(st.text("ab ", max_size=9), max_size=15),
    st.lists(st.tuples(st.integers(-2, 17), st.integers(-2, 17)), max_size=4),
    st.integers(0, 120),
)
def test_a_preview_keeps_its_budget_and_its_numbers_are_true(lines, focus, budget):
    with tempfile.TemporaryDirectory() as folder:
        snapshot = snapshot_of(Path(folder), {"f": "".join(f"{line}\n" for line in lines).encode()})
        excerpt = preview(lines_of(snapshot, "f"), focus, budget)
    rows = [row.partition(":") for row in excerpt.text.splitlines() if row != "..."]
    shown = {int(number): line[1:] for number, _, line in rows}
    every = set(range(1, len(lines) + 1))
    wanted = {number for number in every for first, last in focus if first <= number <= last} or every
    assert len(excerpt.text) <= budget
    assert shown == {number: lines[number - 1] for number in wanted & shown.keys()}
    assert excerpt.cut == (shown.keys() != wanted)
