"""Confidence comes from what matched, and not from a lack of rivals."""

import pytest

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
