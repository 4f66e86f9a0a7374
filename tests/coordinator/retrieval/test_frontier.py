"""The frontier brings in files that the issue's words alone leave out of the pool."""

import pytest

from tests.repos import Repo
from tests.sample_project import gathered, locate

ISSUE = "`Kiln` cracks the glaze of every teapot"
CALLEE, BASE, CALLER = "zone/heat/ramp.py", "zone/parts/base.py", "zone/shift/night.py"
LOOKALIKE = "zone/shift/roster.py"  # it spells the name, and calls nothing
_OTHER_WORDS = "# " + "widget gadget sprocket " * 40 + "\n"
FILES = {
    "works/kiln.py": (
        "class Kiln(Appliance):\n    def fire(self, glaze, teapot):\n        return climb_up(glaze.cracks)\n"
    ),
    CALLEE: f"def climb_up(teapot):\n    {_OTHER_WORDS}    return 1\n",
    BASE: "class Appliance:\n    pass\n",
    CALLER: f"def start(oven: Kiln, teapot):\n    {_OTHER_WORDS}    oven.fire()\n",
    LOOKALIKE: f"def rota(teapot):\n    {_OTHER_WORDS}    return 'fire'\n",
}
# These match the issue's words better, and fill the pool.
FILES |= {f"notes/n{n}.py": f"NOTE_{n} = 'kiln cracks glaze teapot'\n" for n in range(150)}


@pytest.fixture(scope="module")
def pottery(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("pottery") / "repo")
    repo.commit("Start", FILES)
    return repo


def test_a_callee_a_base_class_and_a_caller_are_brought_in_and_their_outlines_settle_the_edges(pottery):
    by_words = gathered(pottery, ISSUE, without=("history", "graph")).features
    assert not {CALLEE, BASE, CALLER} & set(by_words.paths)

    features = gathered(pottery, ISSUE, without=("history",)).features
    assert {CALLEE, BASE, CALLER, LOOKALIKE} <= set(features.paths)
    for feature, path in (("graph.callee", CALLEE), ("graph.base", BASE), ("graph.caller", CALLER)):
        reached = {features.id_of(row).path for row in features.entity_features[feature].nonzero()[0]}
        assert path in reached and LOOKALIKE not in reached, feature


def test_a_reason_tells_only_of_an_edge_that_an_outline_confirms(pottery):
    files = locate(pottery, ISSUE, without=("history",), top=100).files
    reasons = {file.path: " ".join(one.detail for one in file.evidence) for file in files}
    assert "`Kiln.fire`, which calls `climb_up`" in reasons[CALLEE]
    assert "`Kiln` extends `Appliance`" in reasons[BASE]
    assert "`Kiln.fire`, which is called by `start`" in reasons[CALLER]
    assert "call" not in reasons[LOOKALIKE]
