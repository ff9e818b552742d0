import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from retrieval.query.sequence import best_in_windows


@given(st.lists(st.integers(0, 5), min_size=1, max_size=40))
def test_each_window_gives_its_first_greatest_value(values):
    values = np.array(values, float)
    low, high = np.triu_indices(len(values) + 1, 1)

    found = best_in_windows(values, low, high)

    assert found.tolist() == [a + values[a:b].argmax() for a, b in zip(low, high, strict=True)]
