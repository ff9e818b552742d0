import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy

from indexer.structure.entropy import entropy_threshold


def test_threshold_maximises_the_summed_entropy_of_both_classes():
    counts = np.array([4, 4, 1, 3, 1, 1, 1, 1])  # 16 values make 8 bins
    best = max(range(1, 8), key=lambda cut: entropy(counts[:cut]) + entropy(counts[cut:]))
    assert entropy_threshold(np.repeat(np.arange(8.0), counts)) == best - 0.5 == 3.5


def test_few_values_part_at_their_widest_gap():
    assert entropy_threshold(np.array([0.1, 0.9, 0.12, 0.2])) == pytest.approx(0.55)


@pytest.mark.parametrize("values", [[], [0.3], [0.3] * 50, [0.3, 0.3 + 1e-9] * 9])
def test_nothing_exceeds_the_threshold_of_uniform_values(values):
    assert not (np.array(values) > entropy_threshold(np.array(values))).any()


@given(st.lists(st.integers(0, 1000), min_size=2).filter(lambda values: len(set(values)) > 1))
def test_varied_values_fall_on_both_sides(values):
    assert min(values) < entropy_threshold(np.array(values, float)) < max(values)
