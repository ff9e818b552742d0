"""Where scenes start, judged over the whole video and not between neighbouring groups alone."""

import numpy as np

from catalog.arrays import Floats, Ints, Mask
from indexer.structure.groups import correlations
from indexer.structure.partition import coherent_starts
from indexer.structure.similarity import cosine

PRICES = np.linspace(1.05, 1.8, 31)  # of a scene, in units of one shot's scatter
BRIDGE_PRICE = 0.6  # added for starting a scene between two shots that look the same
DURATION_POWER = 1 / 3  # a shot 8 times as long counts double
SCENES_PER_SHOT = 0.15
FEW_SCENES = 8  # no video is too short for this many
STEEP_PRICE = 1.5
EVIDENT = 0.9  # if this share of scenes is worth a steep price, their number needs no limit
FEW_SHOTS = 20  # a video of this length says as much about its own variety as the model does
_PROHIBITIVE = 1e6


def scene_starts(vectors: Floats, durations: Floats, unrelated: float, *, joined: Mask) -> Mask:
    """The finest division, over a range of prices, that does not make too many scenes.

    Failing to part two scenes is worse than dividing one (ClassMiner 6.1). `vectors` holds
    (shots, d) unit rows. No scene starts at a shot that is `joined` to the one before.
    """
    contrasts = _contrasts(vectors, unrelated)
    weights = np.maximum(durations, 1e-3) ** DURATION_POWER
    surcharge = np.where(joined, _PROHIBITIVE, BRIDGE_PRICE * _bridges(contrasts))
    divisions = coherent_starts(contrasts, weights / weights.mean(), PRICES[:, None] + surcharge)
    starts: Mask = divisions[_chosen_price(divisions.sum(axis=1), len(vectors))]
    return starts


def _chosen_price(scene_counts: Ints, shots: int) -> int:
    if scene_counts[PRICES.searchsorted(STEEP_PRICE)] >= EVIDENT * scene_counts[0]:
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


def _bridges(contrasts: Floats) -> Floats:
    """1 where a view recurs across a shot's start, and about 0 where nothing is alike."""
    halves = (contrasts**2).sum(axis=1) / 2
    dots = cosine(contrasts)

    def nearness(first: Ints, second: Ints) -> Floats:
        near: Floats = 1 + dots(first, second) - halves[first, None] - halves[second]
        return near

    return correlations(nearness, len(contrasts)).bridge()
