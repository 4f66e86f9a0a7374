from importlib import import_module

import pytest

from domain_workers.index.hints import hinted_definitions
from domain_workers.languages import LANGUAGES
from domain_workers.languages.outline import last_name
from tests.domain_workers.languages.test_outlines import SOURCES

# A hint reads only a line's start. It misses a second definition there, operators, and what a call defines.
UNHINTED = {
    "python": "",
    "java": "k m",
    "go": "Get hook",
    "rust": "walk",
    "c": "Table find",
    "cpp": "~A",
    "javascript": "default get parse put",
    "typescript": "",
    "tsx": "",
    "csharp": "Clear ~Cart",
    "elixir": "Item total",
    "kotlin": "constructor empty init price total",
    "objc": "",
    "php": "price render",
    "ruby": "== Failed Point clear open total=",
    "scala": "+ compare empty order text toCart",
    "shell": "build-all",
    "swift": "== price total",
}


def hinted(text):
    return " ".join(f"{owner}.{name}".lstrip(".") for name, owner in hinted_definitions(text.encode()))


@pytest.mark.parametrize("language", UNHINTED)
def test_hints_find_the_definitions_that_open_a_line(language):
    source = SOURCES.get(language) or import_module(f"tests.domain_workers.languages.test_{language}").SOURCE
    entities = LANGUAGES[language].outline(source.encode()).entities
    names = {last_name(entity.name) for entity in entities if entity.kind != "field"}
    found = {name for name, _ in hinted_definitions(source.encode())}
    missed = {name for name in names - found if " " not in name and name != "this[]"}  # titles and operators
    assert missed == set(UNHINTED[language].split())


@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize(
    ("text", "names"),
    [
        pytest.param("local x = 1\nfunction M.parse(a)\nend\n", "parse", id="Lua"),
        pytest.param("package Cart;\nsub total {\n  return sum(@_);\n}\n", "total", id="Perl"),
        pytest.param("class Cart {\n  Future<int> total(int a) async {\n", "Cart Cart.total", id="Dart"),
        pytest.param("pub fn parse(a: u8) void {\n", "parse", id="Zig"),
        pytest.param("proc parse*(a: int) =\n", "parse", id="Nim"),
        pytest.param("struct Cart\nend\nfunction push!(a)\n", "Cart Cart.push!", id="Julia"),
        pytest.param("public T Get<T>(int key) {\n", "Get", id="a generic method"),
        pytest.param("class A {\n  run(a) {\n    step(a);\n", "A A.run", id="a bare method"),
        pytest.param("struct table {\n};\nstatic int *find(int key)\n{\n", "table table.find", id="C"),
        pytest.param("int\nmain(void)\n{\n", "main", id="a type on its own line"),
        pytest.param("return total(a);\nif (a) {\nx = f(a)\n# def f():\n", "", id="no definition"),
    ],
)
def test_hints_need_no_grammar(text, names, line_end):
    assert hinted(text.replace("\n", line_end)) == names


@pytest.mark.parametrize("opening", ["", "class ", "impl<", "public a ", "func ", "a(", "a = ("])
def test_hostile_lines_end(opening):
    """Each takes milliseconds. A pattern that tried again from every character would take minutes."""
    for piece in ("a", "a ", "a::", "a<", "a<b>::", "a.", "(", "static ", " ", "\n", "*"):
        assert hinted(f"{opening}{piece * (200_000 // len(piece))};\ndef last(): pass").endswith("last")
