"""Who asks what: the permitted shots and the queries of each case, with the true answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from catalog.arrays import Floats, Ints, Mask
from indexer.tree.spaces import chunks
from ops.bench.index.vectors import Vectors

K = 10
_ROUNDING = 1e-6  # cosines this close are a tie


@dataclass(frozen=True, slots=True, eq=False)
class Case:
    name: str
    mask: Mask
    queries: Floats
    kth_best: Floats  # each query's true k-th best cosine

    @property
    def k(self) -> int:
        return min(K, int(np.count_nonzero(self.mask)))

    def recall(self, vectors: Floats, answers: Sequence[Ints]) -> float:
        """The share of true neighbours in the answers to the first queries. Ties count alike."""
        found = 0
        for query, kth_best, answer in zip(self.queries, self.kth_best, answers, strict=False):
            rows = np.unique(answer[answer >= 0])
            found += int((vectors[rows[self.mask[rows]]] @ query >= kth_best - _ROUNDING).sum())
        return found / (self.k * len(answers))


def make_case(name: str, vectors: Floats, mask: Mask, queries: Floats) -> Case:
    rows = np.flatnonzero(mask)
    k = min(K, len(rows))
    best = np.full((len(queries), k), -np.inf, np.float32)
    for part in chunks(len(rows)):
        scores = np.hstack([best, queries @ vectors[rows[part]].T])
        best = np.partition(scores, -k, axis=1)[:, -k:]
    return Case(name, mask, queries, best.min(axis=1))


def make_cases(
    library: Vectors, held_out: Vectors, text: Floats | None, most_queries: int
) -> list[Case]:
    return [
        make_case(name, library.vectors, mask, queries[:most_queries])
        for name, mask, queries in _situations(library, held_out, text)
        if mask.any() and len(queries)
    ]


def _situations(
    library: Vectors, held_out: Vectors, text: Floats | None
) -> Iterator[tuple[str, Mask, Floats]]:
    queries, everything = held_out.vectors, np.ones(len(library.vectors), np.bool_)
    yield "all", everything, queries
    tenth = _whole_concepts(library, 0.1)
    yield "concept 10%", tenth[library.concept], queries
    yield "concept 10%, own queries", tenth[library.concept], queries[tenth[held_out.concept]]
    yield "concept 1%", _whole_concepts(library, 0.01)[library.concept], queries
    lots = np.random.default_rng(0).permutation(len(everything)) / len(everything)
    yield "scattered 10%", lots < 0.1, queries
    yield "scattered 1%", lots < 0.01, queries
    denied = np.bincount(held_out.clusters()).argmax()
    yield "own cluster denied", library.clusters() != denied, queries[held_out.clusters() == denied]
    if text is not None:
        yield "text", everything, np.random.default_rng(0).permutation(text)


def _whole_concepts(library: Vectors, fraction: float) -> Mask:
    """Over concepts: whole subtrees that together hold about this fraction of the shots."""
    subtrees = library.subtrees()
    shares = np.bincount(library.concept, minlength=len(subtrees)) / len(library.concept)
    chosen = np.zeros(len(subtrees), np.bool_)
    while True:
        misses = np.abs((subtrees | chosen) @ shares - fraction)
        if misses.min() > abs(chosen @ shares - fraction) - fraction / 20:
            return chosen
        chosen |= subtrees[misses.argmin()]
