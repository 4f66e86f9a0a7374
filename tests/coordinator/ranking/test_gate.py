"""Confidence comes from what matched, and not from a lack of rivals."""

import numpy as np
import pytest

from coordinator.ranking.gate import for_whole_fix
from coordinator.result import Gate
from coordinator.settings import DEFAULT_AGREE_AT
from tests.repos import Repo
from wherefix import Locator

KILN = 'def fire_glaze(cone):\n    raise ValueError("the kiln door is still open")\n'


@pytest.mark.parametrize("others", [0, 1, 8])
def test_one_shared_word_is_no_ground_to_be_sure(tmp_path, others):
    filler = {f"shelf_{number}.py": f"SLOTS = {number}\n" for number in range(others)}
    Repo(tmp_path / "pottery").commit("Start", filler | {"kiln.py": KILN})
    with Locator(tmp_path / "pottery", executor="local") as locator:
        stray = locator.locate("The bus door squeaks on rainy mornings").gate
        own = locator.locate('`fire_glaze` says "the kiln door is still open"').gate
    assert stray.decision == "disagree" and stray.confidence < 0.5
    assert own.confidence > 2 * stray.confidence


@pytest.mark.parametrize(
    ("members", "change_set", "decision"),
    [
        ([0.9, 0.05, 0.05], [0], "agree"),
        ([0.9, 0.9, 0.05], [0, 1], "agree"),
        ([0.9, 0.3, 0.3, 0.3], [0], "disagree"),
        ([0.9, 0.3, 0.3, 0.3], [0, 1, 2, 3], "disagree"),
    ],
)
def test_a_sure_first_file_is_no_agreement_while_others_are_in_doubt(members, change_set, decision):
    gate = for_whole_fix(Gate("agree", 0.9), np.array(members), change_set, DEFAULT_AGREE_AT)
    assert gate == Gate(decision, 0.9)
