"""The four kinds of warning, and the settings for every kind."""

import pytest

from io_bounded.errors import WherefixError
from tests.coordinator.findings.support import findings, places

FRUITS = ("Quince", "Medlar", "Damson", "Sloe", "Rowan")
ORCHARD = {
    "src/fruit.rs": "pub enum Fruit {\n" + "".join(f"    {name},\n" for name in FRUITS) + "}\n",
    "docs/fruit.md": "# Fruit\n" + "".join(f"- {name}\n" for name in FRUITS),
    "docs/jam.md": "Quince and Damson make jam.\n",
}
ALL_ON = "[check]\n" + "".join(
    f"{kind} = true\n" for kind in ("missing-sibling", "twin-code", "usual-companion", "stale-mention")
)


@pytest.fixture(autouse=True)
def all_kinds(repo):
    repo.commit("Check everything", {"wherefix.toml": ALL_ON})


def test_a_new_variant_is_missed_where_its_siblings_are_listed(repo):
    [found] = findings(repo, ORCHARD, {"src/fruit.rs": ("    Sloe,\n", "    Sloe,\n    Bullace,\n")})
    assert places([found]) == ["warning docs/fruit.md:6"]
    assert found.message == "this file names 5 of the 5 other members of Fruit, but not Bullace"
    assert findings(repo, {}, {"docs/fruit.md": ORCHARD["docs/fruit.md"] + "- bullace\n"}) == []


def test_a_new_module_is_missed_where_the_others_are_declared(repo):
    files = {f"src/trees/{name.lower()}.rs": "pub fn grow() {}\n" for name in FRUITS}
    files["src/trees/mod.rs"] = "".join(f"pub mod {name.lower()};\n" for name in FRUITS)
    found = findings(repo, files, {"src/trees/bullace.rs": "pub fn grow() {}\n"})
    assert places(found) == ["warning src/trees/mod.rs:5"]


def test_a_new_file_is_missed_by_what_earlier_additions_edited(repo):
    for count, name in enumerate(FRUITS):
        repo.commit(
            f"Add {name}", {f"rules/{name}.py": f"RULE = {count}\n", "counts.toml": f"rules = {count}\n"}
        )
    [found] = findings(repo, {}, {"rules/Bullace.py": "RULE = 9\n"})
    assert (found.path, found.kind) == ("counts.toml", "missing-sibling")
    assert found.message.startswith("5 of the last 5 commits that added a file beside rules/Bullace.py")


def test_replaced_lines_that_stand_elsewhere_are_a_twin(repo):
    body = "    ripe_count = count(tree)\n    basket_size = ripe_count * 2\n    return pick(basket_size)\n"
    files = {"pears.py": f"def pears(tree):\n{body}", "plums.py": f"# Plums\n\n\ndef plums(tree):\n{body}"}
    found = findings(repo, files, {"pears.py": "def pears(tree):\n    return pick_all(tree)\n"}, "twin-code")
    assert places(found) == ["warning plums.py:5"]
    assert found[0].message == "these 3 lines are the same as those that were replaced at pears.py:2"


def test_a_file_that_nearly_always_changes_too_is_missed(repo):
    for turn in range(11):
        files = {
            "model.py": f"SIZE = {turn}\n",
            "schema.json": f"[{max(turn, 1)}]\n",
            "notes.md": f"{turn // 2}\n",
        }
        repo.commit(f"Resize {turn}", files)
    [found] = findings(repo, {}, {"model.py": "SIZE = 99\n"})
    assert found.path == "schema.json"
    assert found.message == "this file changed in 10 of the last 11 commits to model.py, and not now"


PRESS = {
    "press.py": 'def crush_apples():\n    parser.add("--keep-pulp")\n',
    "README.md": "# Press\n\nCall `crush_apples`.\n",
    "run.sh": "press --keep-pulp\npress --keep-pulp-dry\n",
    "CHANGELOG.md": "Added crush_apples and --keep-pulp.\n",
}
MILL = {"press.py": 'def mill_apples():\n    parser.add("--pulp")\n'}


def test_a_name_or_a_flag_that_is_gone_is_found_in_documents_and_scripts_but_not_in_the_changelog(repo):
    assert places(findings(repo, PRESS, MILL)) == ["warning README.md:3", "warning run.sh:1"]


@pytest.mark.parametrize(("setting", "left"), [("false", []), ('["*.md"]', ["warning run.sh:1"])])
def test_a_kind_can_be_switched_off_everywhere_or_for_some_paths(repo, setting, left):
    config = {"wherefix.toml": f"[check]\nstale-mention = {setting}\n"}
    assert places(findings(repo, PRESS | config, MILL)) == left


def test_a_misspelt_kind_is_an_error_that_lists_the_kinds(repo):
    with pytest.raises(WherefixError, match=r"unknown key 'twins' in \[check\]; the kinds are removed-name"):
        findings(repo, PRESS | {"wherefix.toml": "[check]\ntwins = false\n"}, MILL)
