from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.threads.cluster_threads import SMALLEST_REGION, ClusterThreads, ThreadInput
from indexer.threads.distances import manhattan
from indexer.threads.memo import Memo
from indexer.threads.options import Clustering, ThreadOptions


def material_of(points, regions=None, ids=None, members=None):
    count = len(points)
    ids = np.random.default_rng(0).permutation(count) if ids is None else ids
    regions = np.zeros(count, int) if regions is None else regions
    members = np.ones(count, bool) if members is None else members
    return ThreadInput(members, ids, regions, points.__getitem__, manhattan, 0 * ids, "test")


def threads(inputs, memo=None, **options):
    found = ClusterThreads(inputs, ThreadOptions(**options), memo or Memo(), np.sort)
    return {tuple(inputs.ids[thread].tolist()) for thread in found}


@pytest.mark.parametrize("clustering", Clustering)
def test_distinct_subjects_get_a_thread_each(clustering):
    subject = np.arange(50) % 5
    inputs = material_of(np.eye(5)[subject] + np.random.default_rng(0).normal(0, 0.01, (50, 5)))

    found = threads(inputs, clustering=clustering)

    assert set(map(frozenset, found)) == {frozenset(inputs.ids[subject == s]) for s in range(5)}


def test_single_link_follows_a_chain_that_complete_link_cuts():
    inputs = material_of(np.r_[np.arange(15.0), 17.0, 20.0][:, None])

    def sizes(clustering):
        return sorted(map(len, threads(inputs, clustering=clustering)))

    assert sizes(Clustering.SINGLE_LINK) == [1, 1, 15]
    assert max(sizes(Clustering.COMPLETE_LINK)) <= 10


@settings(max_examples=25)
@given(st.integers(1, 900), st.sampled_from([1, 2, 1000]), st.sampled_from([10, 200]))
def test_each_shot_is_in_one_thread_of_bounded_length(count, levels, longest):
    points = np.random.default_rng(count).integers(levels, size=(count, 2)).astype(np.float32)

    found = threads(material_of(points), longest=longest)

    assert sorted(shot for thread in found for shot in thread) == list(range(count))
    assert max(map(len, found)) <= longest


@settings(max_examples=9)
@given(st.integers(0, 999), st.sampled_from(Clustering))
def test_threads_follow_from_the_members_alone(seed, clustering):
    random, count = np.random.default_rng(seed), 4 * SMALLEST_REGION
    points = random.integers(6, size=(count, 4)).astype(np.float32)
    regions, ids = random.choice(3, count, p=[0.6, 0.3, 0.1]), random.permutation(count)
    members, memo = random.random(count) < 0.6, Memo()
    rows = random.permutation(np.flatnonzero(members))
    threads(material_of(points, regions, ids), memo, clustering=clustering)

    among_hidden = threads(material_of(points, regions, ids, members), memo, clustering=clustering)

    alone = material_of(points[rows], regions[rows], ids[rows])
    assert among_hidden == threads(alone, clustering=clustering)


def test_a_new_shot_leaves_other_regions_alone_and_a_step_reads_only_its_own():
    count, read, memo = 3 * SMALLEST_REGION + 1, set(), Memo()
    points, regions = np.random.default_rng(0).random((count, 4)), np.arange(count) % 3

    def reading(rows):
        read.update(regions[rows].tolist())
        return points[rows]

    whole = replace(material_of(points, regions), points=reading)
    ClusterThreads(whole, ThreadOptions(), Memo(), np.sort).thread_of(1)
    assert read == {1}
    threads(replace(whole, members=np.arange(count) > 0), memo)
    read.clear()

    joined = threads(whole, memo)

    assert read == {0}
    assert joined == threads(whole)


def test_the_memo_forgets_what_was_used_longest_ago():
    memo = Memo(most_bytes=25_000)
    for key in "abacab":
        memo.get(key, lambda: np.zeros(10_000, np.uint8))

    assert memo.misses == len("abcb")
