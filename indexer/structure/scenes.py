"""Where scenes start: the most coherent division of the whole video, by dynamic programming."""

from collections.abc import Iterator

import numpy as np

from catalog.arrays import Floats, Ints, Mask
from indexer.structure.groups import correlations
from indexer.structure.similarity import blocks, cosine

# Chosen on the tuning halves of BBC, OVSD and RAI (docs/benchmarks/scenes.md).
PENALTIES = np.linspace(1.05, 1.8, 31)  # of a scene, in units of one shot's scatter
RECURRENCE_PENALTY = 0.6  # added for starting a scene between two shots that look the same
DURATION_POWER = 1 / 3  # a shot 8 times as long counts double
SCENES_PER_SHOT = 0.15
FEW_SCENES = 8  # no video is too short for this many
STEEP_PENALTY = 1.5
CLEAR_SHARE = 0.9  # if this share of scenes survives a steep penalty, their number has no limit
FEW_SHOTS = 20  # a video of this length says as much about its own variety as the model does

LONGEST_SCENE = 1024  # shots; the bound keeps time and memory linear
_PROHIBITIVE = 1e6


def scene_starts(vectors: Floats, durations: Floats, unrelated: float, *, joined: Mask) -> Mask:
    """The finest division, over a range of penalties, that does not make too many scenes.

    Failing to part two scenes is worse than dividing one (ClassMiner 6.1). `vectors` holds
    (shots, d) unit rows. No scene starts at a shot that is `joined` to the one before.
    """
    contrasts = _contrasts(vectors, unrelated)
    weights = np.maximum(durations, 1e-3) ** DURATION_POWER
    extra = np.where(joined, _PROHIBITIVE, RECURRENCE_PENALTY * _recurrence(contrasts))
    divisions = coherent_starts(contrasts, weights / weights.mean(), PENALTIES[:, None] + extra)
    starts: Mask = divisions[_chosen_penalty(divisions.sum(axis=1), len(vectors))]
    return starts


def _chosen_penalty(scene_counts: Ints, shots: int) -> int:
    if scene_counts[PENALTIES.searchsorted(STEEP_PENALTY)] >= CLEAR_SHARE * scene_counts[0]:
        return 0
    few_enough = np.flatnonzero(scene_counts <= max(SCENES_PER_SHOT * shots, FEW_SCENES))
    return int(few_enough[0]) if len(few_enough) else -1


def _contrasts(vectors: Floats, unrelated: float) -> Floats:
    """How each shot differs from the video's mean, scaled to length one at most.

    What all shots share, such as a studio or a colour grade, drops out. Small differences stay
    small, or a video of one subject would be divided on its noise.
    """
    differences = vectors - vectors.mean(axis=0)
    least = unrelated * (1 + 2 * FEW_SHOTS / (FEW_SHOTS + len(vectors))) / 3
    lengths = np.linalg.norm(differences, axis=1, keepdims=True)
    contrasts: Floats = differences / np.maximum(lengths, least**0.5)
    return contrasts


def _recurrence(contrasts: Floats) -> Floats:
    """1 where a view recurs across a shot's start, and about 0 where nothing is alike."""
    halves = (contrasts**2).sum(axis=1) / 2
    dots = cosine(contrasts)

    def nearness(first: Ints, second: Ints) -> Floats:
        near: Floats = 1 + dots(first, second) - halves[first, None] - halves[second]
        return near

    return correlations(nearness, len(contrasts)).match_across()


def coherent_starts(vectors: Floats, weights: Floats, penalties: Floats) -> Mask:
    """Where stretches start, so that their scatter plus the penalties of their starts is least.

    Scatter is the weighted sum of squared distances from the stretch's mean. `vectors` is
    (shots, d) and `weights` (shots,). Each row of `penalties` (k, shots) gets its own exact
    optimum, in the same row of the result.
    """
    variants, count = penalties.shape
    start_costs = penalties.astype(np.float64)  # gains the least cost of all before each shot
    best_starts = np.zeros((variants, count), np.intp)
    for last, scatters in enumerate(_scatters(vectors, weights)):
        first = last + 1 - len(scatters)
        costs = start_costs[:, first : last + 1] + scatters
        best_starts[:, last] = first + costs.argmin(axis=1)
        start_costs[:, last + 1 : last + 2] += costs.min(axis=1, keepdims=True)
    return np.array([_trace_back(row) for row in best_starts])


def _scatters(vectors: Floats, weights: Floats) -> Iterator[Floats]:
    """For each shot, the scatter of every stretch that ends with it, the longest first."""
    mass, squares, products = np.zeros((3, len(vectors)))  # running sums, by a stretch's start
    for block in blocks(np.arange(len(vectors))):
        offset = max(0, block[0] + 1 - LONGEST_SCENE)
        dots = vectors[block] @ vectors[offset : block[-1] + 1].T
        for last, row in zip(block, dots, strict=True):
            starts = slice(max(0, last + 1 - LONGEST_SCENE), last + 1)
            weighted = row[starts.start - offset : starts.stop - offset] * weights[starts]
            mass[starts] += weights[last]
            squares[starts] += weighted[-1]
            products[starts] += weights[last] * (2 * weighted[::-1].cumsum()[::-1] - weighted[-1])
            yield squares[starts] - products[starts] / mass[starts]


def _trace_back(best_starts: Ints) -> Mask:
    starts = np.zeros(len(best_starts), np.bool_)
    end = len(best_starts)
    while end:
        end = best_starts[end - 1]
        starts[end] = True
    return starts
