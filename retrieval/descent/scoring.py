"""True scores. Each depends on one stored vector and the query, and on nothing else."""

from enum import IntEnum

import numpy as np

from catalog.arrays import Bytes, Floats, Ints
from catalog.vocabulary import Space
from indexer.structure.visual import COLOUR_BINS, COLOUR_WEIGHT, TEXTURE_WEIGHT
from indexer.tree.layout import BYTE_ZERO, LANES, LINE, StoredVectors
from indexer.tree.vectors import MIXING_SIGNS
from retrieval.descent.lanes import Lanes, as_floats, filled, hadamard, kernel, rounded, total
from retrieval.descent.memory import element, load, prefetch, store
from retrieval.descent.products import QUERY_LEVELS, TINY, dot, dot_bytes, magnitudes, peak
from retrieval.descent.tuning import VECTORS_AHEAD
from retrieval.descent.workspace import Workspace

_LARGEST_SCORE = 1e30
_LOW_BITS = 7  # of a query's value; they count from -64 to 63


class Scoring(IntEnum):
    COSINE = 0
    INTERSECTION = 1
    ST_SIM = 2
    MANHATTAN = 3
    EUCLIDEAN = 4


SCORINGS = {
    Space.SEMANTIC: Scoring.COSINE,
    Space.CONCEPT: Scoring.INTERSECTION,
    Space.VISUAL: Scoring.ST_SIM,
}


@kernel
def score_candidates(stored: StoredVectors, scoring: int, count: int, work: Workspace) -> None:
    """Write into `work.scores` the true scores of the rows in `work.candidates`."""
    values, rows = stored.values, work.candidates
    for i in range(min(VECTORS_AHEAD, count)):
        _fetch(stored, rows[i])
    unit, offset = 0.0, 0
    if scoring == Scoring.COSINE and count:
        unit, offset = _split_query(work.query, values.shape[1], work.point, work.query_bytes)
    for i in range(count):
        if i + VECTORS_AHEAD < count:
            _fetch(stored, element(rows, i + VECTORS_AHEAD))
        row = element(rows, i)
        if scoring == Scoring.COSINE:
            product = _product(values, row, work.query_bytes) - offset
            score = product * unit * element(stored.scales, row)
        else:
            score = _compare_histograms(values, row, scoring, work.query, work.weights)
        # Selection needs finite scores and one kind of zero, whatever happens to the mapped file.
        work.scores[i] = score + 0.0 if abs(score) < _LARGEST_SCORE else -_LARGEST_SCORE


@kernel
def _fetch(stored: StoredVectors, row: int) -> None:
    width = stored.values.shape[1]
    for at in range(0, width, LINE):
        prefetch(stored.values, row * width + at)
    prefetch(stored.scales, row)


@kernel
def _mixed(query: Floats, start: int, part: int) -> Lanes:
    return hadamard(load(query, start + part * LANES) * load(MIXING_SIGNS, part * LANES))


@kernel
def _split_query(query: Floats, length: int, mixed: Floats, query_bytes: Ints) -> tuple[float, int]:
    """Mix the query as stored vectors were, and round it to 14 bits: a high and a low byte.

    Returns the unit that makes its length one, and its product with a stored zero.
    """
    for i in range(0, length, LINE):
        a, b = _mixed(query, i, 0), _mixed(query, i, 1)
        c, d = _mixed(query, i, 2), _mixed(query, i, 3)
        store(mixed, i, (a + b) + (c + d))
        store(mixed, i + LANES, (a - b) + (c - d))
        store(mixed, i + 2 * LANES, (a + b) - (c + d))
        store(mixed, i + 3 * LANES, (a - b) - (c - d))
    unit, sums = peak(mixed, length) / (QUERY_LEVELS << _LOW_BITS), filled(0)
    for i in range(0, length, LANES):
        levels = rounded(load(mixed, i) * (1 / unit))
        high = (levels + QUERY_LEVELS) >> _LOW_BITS
        store(query_bytes, i, high)
        store(query_bytes, length + i, levels - high * (1 << _LOW_BITS))
        sums = sums + levels
    return unit / max(np.sqrt(dot(mixed, mixed, length)), TINY), BYTE_ZERO * total(sums)


@kernel
def _product(values: Bytes, row: int, query_bytes: Ints) -> int:
    length = values.shape[1]
    high = low = filled(0)
    for i in range(0, length, LINE):
        line = load(values, row * length + i)
        high = dot_bytes(high, line, load(query_bytes, i))
        low = dot_bytes(low, line, load(query_bytes, length + i))
    product: int = (total(high) << _LOW_BITS) + total(low)
    return product


@kernel
def _compare_histograms(
    values: Bytes, row: int, scoring: int, query: Floats, weights: Floats
) -> float:
    start = row * values.shape[1]
    bins = COLOUR_BINS if scoring == Scoring.ST_SIM else values.shape[1] // 4
    sums = our_mass = their_mass = filled(0.0)
    for i in range(0, bins, LANES):
        ours, theirs = load(query, i), as_floats(load(values, start + 4 * i))
        if scoring == Scoring.MANHATTAN:
            sums = sums + magnitudes(ours - theirs)
        elif scoring == Scoring.EUCLIDEAN:
            sums = sums + load(weights, i) * (ours - theirs) * (ours - theirs)
        else:
            sums = sums + min(ours, theirs)
            our_mass, their_mass = our_mass + ours, their_mass + theirs
    score: float = total(sums)
    if scoring == Scoring.INTERSECTION:
        score /= max(total(our_mass) + total(their_mass) - score, TINY)  # the sum of maxima
    elif scoring == Scoring.ST_SIM:
        apart = load(query, bins) - as_floats(load(values, start + 4 * bins))
        score = COLOUR_WEIGHT * score + TEXTURE_WEIGHT * (1 - np.sqrt(total(apart * apart)))
    else:
        score = -(score if scoring == Scoring.MANHATTAN else np.sqrt(score))
    return score
