"""The frames that a user is shown when some shots are denied."""

from collections.abc import Sequence

import numpy as np

from catalog.arrays import Floats, Mask
from catalog.shot_table import unlabelled
from catalog.shots import Shot
from catalog.spans import TOLERANCE
from retrieval.permitted_time import permitted_time


def open_frames(shots: Sequence[Shot], permitted: Mask, frame_times: Floats) -> Mask:
    start, end, blend_start = np.array([(s.start, s.end, s.blend_start) for s in shots]).T
    edges = np.ravel(permitted_time(unlabelled(start, end, blend_start), permitted).spans())
    inside: Mask = np.searchsorted(edges, frame_times + TOLERANCE) % 2 == 1
    return inside
