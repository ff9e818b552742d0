"""Trees that share a bar find what they would apart, and score fewer shots."""

import numpy as np
import pytest

from catalog.arrays import unit_rows
from catalog.vocabulary import Space
from retrieval.descent.bars import new_bars
from retrieval.descent.filtering import filter_tree
from retrieval.descent.search import last_comparisons, search, search_each
from tests.support.trees import SHOTS, sample, unsorted_tree


def open_tree(space, vectors):
    return filter_tree(unsorted_tree(space, vectors), np.ones(len(vectors), np.bool_))


@pytest.mark.parametrize("space", Space)
def test_a_later_tree_scores_fewer_shots_and_keeps_its_hits(space):
    tree, vectors, *_, queries = sample(space)
    first, second = filter_tree(tree, np.arange(SHOTS) >= 2000), open_tree(space, vectors[:2000])
    kept, scored, scored_apart = [], 0, 0
    for query, bar in zip(queries, new_bars(len(queries)), strict=True):
        earlier, apart = search(first, query, 10, bar=bar), search(second, query, 10)
        scored_apart += last_comparisons().rescored
        later = search(second, query, 10, bar=bar)
        scored += last_comparisons().rescored
        tenth = np.sort(np.append(earlier.scores, apart.scores))[-10]
        kept += np.isin(apart.rows[apart.scores >= tenth], later.rows).tolist()
    assert np.mean(kept) >= 0.98
    assert scored < 0.9 * scored_apart


def test_a_copy_is_found_in_a_tree_whose_axes_miss_it():
    random = np.random.default_rng(0)
    usual = unit_rows(random.standard_normal((2500, 768), np.float32) * (np.arange(768) < 50))
    query = unit_rows(usual[0] + np.float32(0.02) * random.standard_normal(768, np.float32))
    near = unit_rows(query + np.float32(0.01) * random.standard_normal((2000, 768), np.float32))
    # Others of as much variance hide the query's own direction from the second tree's axes.
    second = unit_rows(usual + np.float32(0.02) * random.standard_normal(usual.shape, np.float32))
    second[7], bar = query, new_bars(1)[0]
    search(open_tree(Space.SEMANTIC, np.vstack([near, usual])), query, 10, bar=bar)
    assert search(open_tree(Space.SEMANTIC, second), query, 10, bar=bar).rows[:1].tolist() == [7]


@pytest.mark.parametrize("k", [10, 200])
def test_a_batch_marks_the_hits_that_single_searches_leave_out(k):
    tree, _, concept, _, queries = sample(Space.SEMANTIC)
    parts = [filter_tree(tree, mask) for mask in (concept > 2, concept <= 2)]
    bars, own_bars, left_out = new_bars(20), new_bars(20), 0
    for part in parts:
        rows, scores, _ = search_each(part, queries[:20], k, bars, exact=False)
        for n, is_hit in enumerate(scores > -np.inf):
            found = search(part, queries[n], k, bar=own_bars[n])
            np.testing.assert_equal((rows[n, is_hit], scores[n, is_hit]), found[:2])
            left_out += k - len(found.rows)
        assert bool(left_out) == (part is parts[1])
