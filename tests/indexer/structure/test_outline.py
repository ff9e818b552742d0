from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from catalog.vocabulary import Span
from indexer.structure.labels import Structure
from indexer.structure.mining import mine_structure
from indexer.structure.outline import Skim, SkimLevel, in_temporal_group, outline, skim
from tests.support.shot_features import spelt

FEATURES = spelt("ABABCCD", seconds=[1, 4, 2, 3, 1, 2, 1])
STRUCTURE = Structure(*np.array([[0, 0, 0, 0, 1, 1, 2], [0, 0, 0, 0, 0, 0, 1], [0] * 7]))


def test_outline_gives_classes_bounds_and_representatives():
    whole = outline(FEATURES, STRUCTURE)
    assert [group.is_temporal for group in whole.groups] == [True, False, False]
    assert [group.representative_shots for group in whole.groups] == [(2, 1), (5,), (6,)]
    assert [(s.span, s.groups, s.representative_group) for s in whole.scenes] == [
        (Span(0, 13), (0, 1), 0),
        (Span(13, 14), (2,), 2),
    ]
    assert [cluster.scenes for cluster in whole.clustered_scenes] == [(0, 1)]


def test_hidden_shots_leave_no_trace_in_bounds_numbers_or_classes():
    rows = np.array([1, 3, 6])
    partial = outline(FEATURES.subset(rows), STRUCTURE.subset(rows))
    assert partial.structure.group.tolist() == [0, 0, 1]
    assert partial.scenes[0].span == Span(1, 10)
    assert not partial.groups[0].is_temporal


@given(st.lists(st.tuples(st.sampled_from("AaBbCD"), st.booleans()), max_size=30))
def test_any_subset_has_a_whole_outline(shots):
    features = spelt("".join(letter for letter, _ in shots))
    permitted = np.array([shown for _, shown in shots], bool)
    features, structure = features.subset(permitted), mine_structure(features).subset(permitted)
    result = outline(features, structure)
    for level in (result.groups, result.scenes):
        assert [row for unit in level for row in unit.shots] == list(range(permitted.sum()))
    assert all(set(g.representative_shots) <= set(g.shots) for g in result.groups)
    assert all(scene.representative_group in scene.groups for scene in result.scenes)
    flags = [result.groups[group].is_temporal for group in result.structure.group]
    assert in_temporal_group(features, structure).tolist() == flags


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
