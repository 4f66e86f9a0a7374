"""A language is one record: this one is registered from here, and no product file knows it."""

import wherefix
from domain_workers.languages import LANGUAGES
from domain_workers.languages.language import Language
from domain_workers.languages.outline import Entity, Import, Outline
from domain_workers.languages.paths import ModuleSystem


def outline(content):
    """`recipe NAME` runs up to `done`, `fetch BOOK` imports a file, and `cook NAME` calls."""
    found = Outline([], [], [], [])
    for number, line in enumerate(content.decode().splitlines(), 1):
        match line.split():
            case ["recipe", name]:
                start = number
            case ["done"]:
                found.entities.append(Entity(name, "function", start, number))
            case ["fetch", book]:
                found.imports.append(Import(book, (), number))
            case ["cook", callee]:
                found.call_names.append(callee)
                found.call_lines.append(number)
    return found


TOY = Language(
    "toy",
    "toy",
    outline,
    modules=ModuleSystem("toy", lambda table, _, module, __: table.modules_at(f"books/{module}")),
    test_names=r"taste_(.+)\.toy",
)
FILES = {
    "books/stock.toy": "recipe boil_bones\n  simmer for hours\ndone\n",
    "books/bread.toy": "recipe boil_bones\n  simmer for hours\ndone\n",
    "soup.toy": "fetch stock\n\nrecipe make_broth\n  cook boil_bones\ndone\n",
    "taste_soup.toy": "recipe taste\n  cook make_broth\ndone\n",
}
ISSUE = "`make_broth` lets it simmer too long"


def test_a_registered_language_gives_entities_imports_and_tests(repo):
    repo.commit("Start", FILES)
    with LANGUAGES.including(TOY):
        result = wherefix.locate(ISSUE, repo.path, executor="local")
    first = result.entities[0]
    assert (first.path, first.name, first.start_line, first.end_line) == ("soup.toy", "make_broth", 3, 5)
    reasons = {
        e.path: [found.detail for found in e.evidence] for e in result.entities if e.name == "boil_bones"
    }
    assert "`make_broth` calls `boil_bones`" in reasons["books/stock.toy"]
    assert "`make_broth` calls `boil_bones`" not in reasons["books/bread.toy"]
    assert [change.path for change in result.tests_to_update] == ["taste_soup.toy"]
    assert "toy" not in LANGUAGES.names()
