from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from indexer.structure.labels import Structure
from indexer.structure.mining import mine_structure
from indexer.structure.outline import outline
from indexer.structure.skims import Skim, SkimLevel, skim
from tests.support.shot_features import spelt


def test_four_levels_and_their_compression_ratios():
    features = spelt("AABCAA", seconds=[1, 2, 3, 4, 4, 6])
    labels = np.array([[0, 0, 1, 2, 3, 3], [0, 0, 0, 1, 2, 2], [0, 0, 0, 1, 1, 1]])
    whole = outline(features, Structure(*labels))
    assert [skim(whole, level) for level in SkimLevel] == [
        Skim((0, 1, 2, 3, 4, 5), 1.0),
        Skim((1, 2, 3, 5), 0.75),
        Skim((1, 3, 5), 0.6),
        Skim((1, 5), 0.4),
    ]


@given(st.text("AaBbCD", min_size=1, max_size=40))
def test_each_level_is_part_of_the_one_before_and_none_is_empty(word):
    features = spelt(word)
    whole = outline(features, mine_structure(features))
    levels = [set(skim(whole, level).shots) for level in SkimLevel]
    assert all(finer >= coarser for finer, coarser in pairwise(levels))
    assert levels[-1]
