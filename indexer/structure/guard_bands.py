"""Allowing for the faint start of a gradual transition, which the detectors can overlook."""

from dataclasses import replace

from catalog.shots import Shot

# On the tuning montages, up to as much of a transition was overlooked as was found.
_NARROWEST, _WIDEST = 0.3, 1.2  # seconds


def with_guard_band(shot: Shot) -> Shot:
    """The shot with its blend begun earlier, though it keeps half of its own time. A cut stays.

    The blend cannot likewise end later without misplacing the boundary, so `permitted_spans`
    guards that side.
    """
    if shot.blend_start == shot.end:
        return shot
    band = min(_NARROWEST + shot.end - shot.blend_start, _WIDEST)
    halfway = (shot.start + shot.blend_start) / 2
    return replace(shot, blend_start=max(shot.blend_start - band, halfway))
