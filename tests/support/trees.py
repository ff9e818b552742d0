"""Clustered vectors of each space, filed in a hierarchy of three levels, and trees over them."""

from functools import cache
from typing import NamedTuple

import numpy as np

from catalog.arrays import unit_rows
from catalog.vocabulary import Space
from indexer.tree.build import build_tree
from indexer.tree.tree import Tree

PARENTS = np.array([-1, -1, -1, 0, 0, 1, 1, 3, 3, 5])
SHOTS = 6000
DIMENSIONS = {Space.SEMANTIC: 200, Space.CONCEPT: 90, Space.VISUAL: 266}


class Sample(NamedTuple):
    tree: Tree
    vectors: np.ndarray
    concept: np.ndarray
    event: np.ndarray
    queries: np.ndarray  # not in the tree


def draw(space, count, dimensions, random):
    """Vectors, and a concept for each that is right nine times in ten."""
    subject = random.integers(len(PARENTS), size=count)
    causes = random.normal(size=(len(PARENTS), 20))[subject] + random.normal(size=(count, 20))
    values = causes @ random.normal(size=(20, dimensions)) / 5
    values += 0.3 * random.normal(size=values.shape)
    if space is Space.SEMANTIC:
        vectors = unit_rows(values + 2 * random.normal(size=dimensions))
    elif space is Space.CONCEPT:
        vectors = 1 / (1 + np.exp(3 - values))
    else:
        parts = np.hsplit(np.exp(values), [256])
        vectors = np.hstack([part / part.sum(axis=1, keepdims=True) for part in parts])
    misfiled = random.random(count) < 0.1
    return vectors.astype(np.float32), np.where(misfiled, random.permutation(subject), subject)


@cache
def sample(space):
    random = np.random.default_rng(0)
    vectors, concept = draw(space, SHOTS + 100, DIMENSIONS[space], random)
    filing = vectors[:SHOTS], concept[:SHOTS], random.choice(4, SHOTS, p=[0.1, 0.1, 0.1, 0.7])
    return Sample(build_tree(space, *filing, PARENTS), *filing, vectors[SHOTS:])


def unsorted_tree(space, vectors):
    """All in one scene node."""
    nothing = np.zeros(len(vectors), np.intp)
    return build_tree(space, vectors, nothing, nothing, PARENTS)
