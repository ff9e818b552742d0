import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.arrays import unit_rows
from indexer.structure.labels import members, renumber
from indexer.structure.mining import mine_as_published, mine_structure
from indexer.structure.outline import outline
from indexer.structure.similarity import cosine
from tests.support.shot_features import digits, spelt


@pytest.mark.parametrize(
    ("word", "scenes"),
    [
        ("", ""),
        ("A", "0"),
        ("AaA", "000"),
        ("ABC", "012"),
        ("ABAB", "0000"),
        ("ABABABAB", "00000000"),
        ("AaAaBCBCDDD", "00001111222"),
        ("AAAABCCCC", "000012222"),
    ],
)
def test_scenes_of_short_videos(word, scenes):
    assert digits(mine_structure(spelt(word)).scene) == scenes


def test_an_exchange_is_one_group_and_a_change_of_subject_starts_another():
    assert digits(mine_structure(spelt("ABABAB")).group) == "000000"
    assert digits(mine_structure(spelt("AAABBB")).group) == "000111"


def test_many_short_scenes_are_all_found_when_they_are_evident():
    word = "".join(3 * letter for letter in "ABCDEFGHIJKLMNOPQRST")
    assert mine_structure(spelt(word)).scene.tolist() == np.repeat(range(20), 3).tolist()


def test_a_take_that_drifts_is_one_scene_though_cuts_would_divide_it():
    def drifting(**options):
        features = spelt("A" * 80, **options)
        angles = np.linspace(0, np.pi / 2, 80)
        return replace(features, semantic=np.column_stack([np.cos(angles), np.sin(angles)]))

    assert mine_structure(drifting(one_take=True)).scene.max() == 0
    assert mine_structure(drifting()).scene.max() > 0


def test_a_take_that_turns_to_something_unrelated_starts_a_scene():
    assert digits(mine_structure(spelt("AAAABBBB", one_take=True)).scene) == "00001111"


def test_only_scenes_that_recur_are_clustered():
    assert digits(mine_structure(spelt("AAAABBBBCCCC")).clustered_scene[::4]) == "012"
    assert digits(mine_structure(spelt("AAAABBBBAAAACCCC")).clustered_scene[::4]) == "0102"


@given(st.text("AaBbCD", min_size=1, max_size=40), st.booleans())
def test_levels_nest_and_are_numbered_in_order(word, as_published):
    features = spelt(word)
    structure = (
        mine_as_published(cosine(features.appearance()), features.durations())
        if as_published
        else mine_structure(features)
    )
    levels = structure.group, structure.scene, structure.clustered_scene
    assert all(np.array_equal(labels, renumber(labels)) for labels in levels)
    assert all((np.diff(labels) >= 0).all() for labels in levels[:2])
    for inner, outer in (levels[:2], levels[1:]):
        assert all(len(set(outer[rows])) == 1 for rows in members(inner))


@pytest.mark.parametrize("scene_length", [10, 5000])
def test_a_long_video_needs_far_less_memory_than_all_its_pairs(scene_length):
    count = 5000
    subjects = np.random.default_rng(0).normal(size=(count // scene_length, 64))
    semantic = unit_rows(subjects.repeat(scene_length, axis=0)).astype(np.float32)
    features = replace(spelt("A" * count), semantic=semantic)
    tracemalloc.start()
    try:
        outline(features, mine_structure(features))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < count * count * 4 / 2
