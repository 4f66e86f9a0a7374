"""The kind of each line, and the counts that an analysis makes of them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain_workers.index.analysis import Column, analyse
from domain_workers.index.line_kinds import LineKind, line_kinds

FILES = {
    "a.py": [
        ("import os", "IMPORT"),
        ("", "BLANK"),
        ("@cache", "ANNOTATION"),
        ("def size(path):", "SIGNATURE"),
        ('    """Return its size', "DOCSTRING"),
        ("    if it has one.", "DOCSTRING"),
        ('    """', "DOCSTRING"),
        ('    query = """', "ASSIGNMENT"),
        ("        select 1", "OTHER"),
        ('    """', "CLOSING"),
        ("    if not path:  # rare", "BRANCH"),
        ("        raise OSError(query)", "RAISE"),
        ("    return os.stat(path)", "RETURN"),
    ],
    "A.java": [
        ("class A {", "SIGNATURE"),
        ("  /**", "COMMENT"),
        ("   * for example", "COMMENT"),
        ("   */", "COMMENT"),
        ("  @Override", "ANNOTATION"),
        ("  int size() {", "SIGNATURE"),
        ("    if (a == b) {", "BRANCH"),
        ("      total += 1;", "ASSIGNMENT"),
        ("    } else {", "BRANCH"),
        ("      format(a);", "OTHER"),
        ("    }", "CLOSING"),
        ("  }", "CLOSING"),
        ("}", "CLOSING"),
    ],
}


@pytest.mark.parametrize("path", FILES)
@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")], ids=["plain", "Windows"])
def test_each_line_has_its_kind(path, start, newline):
    texts, kinds = zip(*FILES[path], strict=True)
    found = analyse(path, (start + newline.join(texts)).encode()).line_kinds
    assert [LineKind(kind).name for kind in found] == list(kinds)


def test_an_entity_counts_its_own_lines():
    rows = analyse("A.java", "\n".join(text for text, _ in FILES["A.java"]).encode()).structure.rows
    counted = [Column.STATEMENTS, Column.BRANCHES, Column.REMARKS, Column.CALLEES]
    assert rows[:, counted].tolist() == [[0, 0, 0, 0], [0, 0, 0, 0], [4, 2, 3, 2]]


@given(st.lists(st.sampled_from(['"""', "\n", "\r", " ", "x =", "if", "#", "/*", "@a", "}", "é"])))
def test_any_text_gets_one_kind_for_each_line(pieces):
    content = "".join(pieces).encode()
    assert len(line_kinds(content, [])) == content.count(b"\n") + 1
