import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from domain_workers.arrays import best


@given(st.lists(st.integers(-1, 5), min_size=15, max_size=60), st.integers(0, 6))
def test_the_best_rows_are_positive_and_ties_keep_their_order(scores, limit):
    ranked = sorted((row for row, score in enumerate(scores) if score > 0), key=lambda row: -scores[row])
    assert best(np.array(scores, float), limit).tolist() == ranked[:limit]
