"""Shots as points by their words, so that those which share rare words are near (section 8.1)."""

import zlib
from collections import Counter
from collections.abc import Mapping

import numpy as np

from catalog.arrays import Ints
from indexer.threads.distances import Points
from indexer.words.terms import terms_of


def term_counts(texts: Mapping[int, str]) -> Ints:
    """(n, 3): a shot, the hash of a term, and how often the shot's text has it."""
    counts = Counter(
        (shot, zlib.crc32(term.stem.encode()))
        for shot, text in texts.items()
        for term in terms_of(text)
    )
    return np.array([(*pair, count) for pair, count in counts.items()], np.uint32).reshape(-1, 3)


def word_vectors(counts: Ints, shots: int) -> Points:
    """Sparse (shots, terms) tf-idf weights at length one, from `term_counts`.

    A term that only one shot has joins nothing, and is left out. So a row may be empty.
    """
    from scipy.sparse import csr_array

    _, term, having = np.unique(counts[:, 1], return_inverse=True, return_counts=True)
    rarity = np.log((len(np.unique(counts[:, 0])) + 1) / having)
    shared = having[term] > 1
    shot, term, times = counts[shared, 0], term[shared], counts[shared, 2]
    weights = (1 + np.log(times)) * rarity[term]
    weights /= np.sqrt(np.bincount(shot, np.square(weights)))[shot]
    return csr_array((weights.astype(np.float32), (shot, term)), (shots, len(having) + 1))
