"""The frames that a user is shown when some shots are denied."""

from collections.abc import Sequence

import numpy as np

from acl.view import PieceLevels
from catalog.arrays import Floats, Mask
from catalog.shot_table import unlabelled
from catalog.shots import Shot
from catalog.spans import TOLERANCE
from catalog.vocabulary import Level
from retrieval.permitted_time import permitted_time


def open_frames(shots: Sequence[Shot], permitted: Mask, frame_times: Floats) -> Mask:
    times = np.array([(s.start, s.end, s.blend_start, s.start + s.blend_in) for s in shots]).T
    edges = np.ravel(
        permitted_time(
            unlabelled(*times), permitted.astype(np.uint8), PieceLevels(), Level.FIND
        ).spans()
    )
    inside: Mask = np.searchsorted(edges, frame_times + TOLERANCE) % 2 == 1
    return inside
