"""Allowing for the faint ends of a gradual transition, which the detectors can overlook."""

from dataclasses import replace

import numpy as np

from catalog.arrays import Floats
from catalog.shots import Shot

# On the tuning montages, up to as much of a transition was overlooked as was found.
_NARROWEST_BEFORE, _WIDEST_BEFORE = 0.3, 1.2  # seconds
_WIDEST_AFTER = 1.0  # seconds; it covers the latest ends measured on the tuning montages
_LEAST_KEPT = 0.3  # seconds, so that a permitted shot still has frames to show


def with_guard_band(shot: Shot) -> Shot:
    """The shot with its blend begun earlier, though it keeps half of its own time. A cut stays.

    The blend cannot likewise end later without misplacing the boundary, so that side is
    guarded for each request, by `past_guard_band`.
    """
    if shot.blend_start == shot.end:
        return shot
    band = min(_NARROWEST_BEFORE + shot.end - shot.blend_start, _WIDEST_BEFORE)
    halfway = (shot.start + shot.blend_start) / 2
    return replace(shot, blend_start=max(shot.blend_start - band, halfway))


def past_guard_band(start: Floats, shown_until: Floats, denied_blend: Floats) -> Floats:
    """When shots open that follow a blend of so many seconds out of a denied shot.

    The faint end of a transition can outlast the boundary, the more so the slower it is.
    """
    guarded = start + np.minimum(denied_blend, _WIDEST_AFTER)
    opens: Floats = np.maximum(start, np.minimum(guarded, shown_until - _LEAST_KEPT))
    return opens
