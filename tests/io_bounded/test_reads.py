import pytest

from io_bounded.errors import WherefixError
from io_bounded.reads import lines_of, read_lines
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
