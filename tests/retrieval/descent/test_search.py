from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.errors import InvalidInput
from catalog.vocabulary import Space
from indexer.tree.spaces import similarities
from retrieval.descent.filtering import filter_tree
from retrieval.descent.search import Metric, last_comparisons, search
from tests.support.trees import SHOTS, draw, sample, unsorted_tree


def open_all(tree):
    return filter_tree(tree, np.ones(len(tree), np.bool_))


@pytest.mark.parametrize("space", Space)
def test_exact_scores_are_the_true_similarities(space):
    tree, vectors, *_, queries = sample(space)
    found = search(open_all(tree), queries[0], SHOTS, exact=True)
    tolerance = 3e-3 if space is Space.SEMANTIC else 1e-6
    truth = similarities(space, queries[0], vectors)
    assert found.scores == pytest.approx(truth[found.rows], abs=tolerance)
    assert (found.nodes_visited, found.shots_compared) == (0, SHOTS)


@settings(max_examples=150)
@given(
    st.sampled_from(Space),
    st.sets(st.integers(0, 9)),
    st.sampled_from([1, 0.5, 0.1, 0.002]),
    st.sampled_from([0, 1, 10, 17, 150, 1400, 20_000]),
    st.sampled_from([0.01, 1, 1000]),
    st.integers(0, 99),
)
def test_a_page_is_full_permitted_ordered_and_truly_scored(space, denied, share, k, width, seed):
    tree, _, concept, _, queries = sample(space)
    mask = ~np.isin(concept, list(denied)) & (np.random.default_rng(seed).random(SHOTS) < share)
    filtered = filter_tree(tree, mask)
    found = search(filtered, queries[seed], k, width=width)
    exact = search(filtered, queries[seed], SHOTS, exact=True)
    assert sorted(exact.rows) == np.flatnonzero(mask).tolist()
    assert np.array_equal(np.lexsort((exact.rows, -exact.scores)), np.arange(mask.sum()))
    assert len(found.rows) == min(k, mask.sum())
    returned = np.isin(exact.rows, found.rows)
    assert np.array_equal(found.rows, exact.rows[returned])
    assert np.array_equal(found.scores, exact.scores[returned])
    assert found.shots_compared <= mask.sum()
    if width == 1000:
        assert np.array_equal(found.rows, exact.rows[:k])


@pytest.mark.parametrize("space", Space)
def test_a_score_does_not_depend_on_the_rest_of_the_library(space):
    tree, vectors, *_, queries = sample(space)
    found = search(open_all(tree), queries[0], 10)
    for row, score in zip(found.rows, found.scores, strict=True):
        alone = unsorted_tree(space, vectors[[row]])
        assert search(open_all(alone), queries[0], 1).scores == [score]


def test_closed_branches_are_not_visited():
    tree, _, concept, _, queries = sample(Space.SEMANTIC)
    search(open_all(tree), queries[0], 10, width=1000)
    everything = last_comparisons()
    search(filter_tree(tree, concept == 2), queries[0], 10, width=1000)
    assert last_comparisons().cells < everything.cells / 5
    assert (last_comparisons().codes, everything.codes) == ((concept == 2).sum(), SHOTS)


@pytest.mark.parametrize("space", [Space.SEMANTIC, Space.CONCEPT])
@pytest.mark.parametrize("count", [1, 50, 2500])
@pytest.mark.parametrize("dimensions", [1, 3, 65])
def test_copies_and_zero_vectors_tie_by_row(space, count, dimensions):
    vectors = np.zeros((count, dimensions))
    vectors[::2] = 0.5
    tree = unsorted_tree(space, vectors)
    for k in 5, 300:
        expected = [*range(0, count, 2), *range(1, count, 2)][:k]
        assert search(open_all(tree), vectors[0], k).rows.tolist() == expected
    found = search(open_all(tree), np.zeros(dimensions), 5)
    assert (found.rows.tolist(), found.scores.any()) == (list(range(count))[:5], False)


@pytest.mark.parametrize("space", Space)
@pytest.mark.parametrize("value", [0, 0.25])
def test_a_library_of_one_vector_over_and_over(space, value):
    tree = unsorted_tree(space, np.full((2100, 266), value))
    assert search(open_all(tree), np.ones(266), 3).rows.tolist() == [0, 1, 2]


def test_an_empty_tree_finds_nothing():
    tree = unsorted_tree(Space.SEMANTIC, np.zeros((0, 0)))
    assert len(search(open_all(tree), np.ones(768), 10).rows) == 0


@pytest.mark.parametrize("scale", [1e-25, 1e-6, 1e9])
def test_cosine_ignores_the_length_and_layout_of_the_query(scale):
    tree, *_, queries = sample(Space.SEMANTIC)
    strided = np.repeat(queries[0].astype(">f8") * scale, 2)[::2]
    plain, scaled = (search(open_all(tree), q, 5, width=3) for q in (queries[0], strided))
    assert scaled.scores == pytest.approx(plain.scores, abs=1e-4)


def test_distances_between_concept_vectors():
    tree, vectors, *_, queries = sample(Space.CONCEPT)
    weights, apart = np.linspace(0, 2, tree.dimensions), np.abs(vectors - queries[0])
    for options, distances in [
        ({"metric": Metric.MANHATTAN}, apart.sum(axis=1)),
        ({"metric": Metric.EUCLIDEAN, "weights": weights}, np.sqrt(apart**2 @ weights)),
        ({"metric": Metric.EUCLIDEAN}, np.linalg.norm(apart, axis=1)),
    ]:
        found = search(open_all(tree), queries[0], 10, **options)
        assert found.rows.tolist() == np.argsort(distances)[:10].tolist()
        assert -found.scores == pytest.approx(distances[found.rows], rel=1e-5)


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        (np.ones(7), {}, "needs 200 values"),
        (np.ones((1, 200)), {}, "needs 200 values"),
        (np.r_[np.ones(199), np.nan], {}, "NaN"),
        (np.r_[np.inf, np.ones(199)], {"exact": True}, "NaN"),
        (np.ones(200), {"width": np.nan}, "width"),
        (np.ones(200), {"width": 0}, "width"),
        (np.ones(200), {"metric": Metric.MANHATTAN}, "concept space"),
    ],
)
def test_a_bad_query_is_refused(query, options, message):
    tree = sample(Space.SEMANTIC).tree
    with pytest.raises(InvalidInput, match=message):
        search(open_all(tree), query, 10, **options)


def test_a_mask_of_another_length_is_refused():
    tree = sample(Space.SEMANTIC).tree
    with pytest.raises(ValueError, match="6000 shots"):
        filter_tree(tree, np.ones(10, np.bool_))


def test_threads_that_alternate_between_trees_get_the_answers_of_one():
    small = unsorted_tree(
        Space.SEMANTIC, draw(Space.SEMANTIC, 30, 900, np.random.default_rng(0))[0]
    )
    jobs = [(open_all(small), np.ones(900))]
    for space in Space:
        jobs += [(open_all(sample(space).tree), query) for query in sample(space).queries[:5]]

    def ask(job):
        return search(*job, 20).rows.tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, jobs * 50)) == [ask(job) for job in jobs] * 50
