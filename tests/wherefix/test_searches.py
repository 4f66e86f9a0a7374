"""MCP's searches are complete from an empty cache, though they outline only some files."""

import pytest

from coordinator.settings import Settings
from domain_workers.channels.graph import MAX_USES
from domain_workers.index.hints import hinted_definitions
from tests.repos import Repo
from wherefix.mcp_server.replies import MAX_CHARS
from wherefix.mcp_server.tools import Tools
from wherefix.session import Session

UNHINTED = "core/glaze.js"  # a hint is read only at the start of a line
USERS = [f"shops/shop_{number}.py" for number in range(MAX_USES + 5)]
FILES = {
    "wherefix.toml": '[domains]\ncore = ["core/"]\nfar = ["far/"]\nshops = ["shops/"]\n',
    UNHINTED: "/* Fast. */ function mixGlaze(colour) { return colour; }\n",
    "far/deep/studio.js": "function paint() {\n  return mixGlaze(1);\n}\n",
    "core/stock.py": "def reorder(): ...\ndef all(): ...\nclass Q: ...\n",
    "core/pots/__init__.py": "SIZE = 1\n",
    "core/pots/lid.py": "from . import SIZE\n",
    "far/idle.py": "def idle(): ...\n",
    "ui/index.ts": 'export * from "./text";\n',
    "ui/text.ts": "export function shorten() {}\n",
    "far/page.ts": 'import { shorten } from "../ui";\n',
}
FILES |= dict.fromkeys(
    USERS, "from core import stock\ndef run():\n    stock.reorder(stock.all(), stock.Q())\n"
)


@pytest.fixture(scope="module")
def works(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("works") / "repo")
    repo.commit("Start", FILES)
    return repo


@pytest.fixture
def session(works):
    with Session(works.path, Settings(executor="local", without=("history",))) as running:
        yield running


@pytest.fixture
def tools(session):
    return Tools(session, None)


def paths_in(reply):
    return {path for path in FILES if f"{path}:" in reply}


def test_a_definition_that_no_hint_shows_is_found_by_its_name(tools):
    assert not list(hinted_definitions(FILES[UNHINTED].encode()))
    assert f"{UNHINTED}:1-1 function mixGlaze" in tools.search_vertex("mixGlaze")


@pytest.mark.parametrize(
    ("path", "name", "edge_type", "direction", "other"),
    [
        ("far/deep/studio.js", "paint", "UsedBy", "in", UNHINTED),
        (UNHINTED, "mixGlaze", "UsedBy", "out", "far/deep/studio.js"),
        ("core/pots/__init__.py", "<module>", "ImportedBy", "out", "core/pots/lid.py"),
        ("ui/text.ts", "<module>", "ImportedBy", "out", "far/page.ts"),
    ],
    ids=["a callee without a hint", "a caller in a far domain", "an import by a dot", "through a barrel"],
)
def test_an_edge_is_found_where_the_word_index_does_not_show_it(
    tools, path, name, edge_type, direction, other
):
    reply = tools.search_edge(path, name, (edge_type,), direction)
    assert other in paths_in(reply) and "possibly" not in reply


@pytest.mark.parametrize("name", ["reorder", "all", "Q", "<module>"])
def test_a_name_with_many_users_has_them_all_though_it_is_a_stop_word_or_a_letter(tools, session, name):
    reply = tools.search_edge("core/stock.py", name, max_chars=MAX_CHARS)
    assert paths_in(reply) == {"core/stock.py", *USERS}
    # The users have one content, and so one outline.
    assert session.with_index(None, lambda index: index.pool.outlined) == 2


@pytest.mark.parametrize("name", ["all", "Q"])
def test_a_stop_word_or_a_letter_is_found_as_a_name_and_as_a_text(tools, name):
    assert paths_in(tools.search_vertex(name)) == {"core/stock.py"}
    assert paths_in(tools.search_text(name, limit=500, max_chars=MAX_CHARS)) == {"core/stock.py", *USERS}


@pytest.mark.parametrize("name", ["*Glaze", "mixGlace"])
def test_a_wildcard_or_a_misspelling_finds_a_file_that_nothing_has_outlined(tools, name):
    assert "function mixGlaze" in tools.search_vertex(name)
