"""The frames that a user is shown when some shots are denied."""

from collections.abc import Sequence

import numpy as np

from catalog.arrays import Floats, Mask
from catalog.shots import Shot
from retrieval.media.spans import TOLERANCE, permitted_spans


def open_frames(shots: Sequence[Shot], permitted: Mask, frame_times: Floats) -> Mask:
    start, end, blend_start = np.array([(s.start, s.end, s.blend_start) for s in shots]).T
    edges = np.ravel(permitted_spans(start, end, blend_start, permitted))
    inside: Mask = np.searchsorted(edges, frame_times + TOLERANCE) % 2 == 1
    return inside
