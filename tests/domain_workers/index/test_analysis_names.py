import pytest

from domain_workers.index.analysis import Column, Style, analyse


@pytest.mark.parametrize(
    ("path", "text", "style"),
    [
        ("a.rb", b"class A\n  def initialize; end\nend\n", Style.CONSTRUCTOR),
        ("a.py", b"class A:\n    def initialize(self): pass\n", Style.PUBLIC),
        ("A.java", b"class A {\n  void init() {}\n}\n", Style.PUBLIC),
    ],
)
def test_a_name_is_a_constructor_only_in_its_own_language(path, text, style):
    rows = analyse(path, text).structure.rows
    assert rows[-1, Column.STYLE] == style
