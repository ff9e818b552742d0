"""Allowing for the faint ends of a gradual transition, which the detectors can overlook."""

from collections.abc import Sequence
from dataclasses import replace

from catalog.shots import Shot

# On the tuning montages, up to as much of a transition was overlooked as was found.
_NARROWEST_BEFORE, _WIDEST_BEFORE = 0.3, 1.2  # seconds
_WIDEST_AFTER = 1.0  # seconds; it covers the latest ends measured on the tuning montages
_LEAST_KEPT = 0.3  # seconds, so that a permitted shot still has frames to show


def with_guard_band(shot: Shot) -> Shot:
    """The shot with its blend begun earlier, though it keeps half of its own time. A cut stays."""
    if shot.blend_start == shot.end:
        return shot
    band = min(_NARROWEST_BEFORE + shot.end - shot.blend_start, _WIDEST_BEFORE)
    halfway = (shot.start + shot.blend_start) / 2
    return replace(shot, blend_start=max(shot.blend_start - band, halfway))


def with_guard_bands(shots: Sequence[Shot]) -> list[Shot]:
    """The faint end of a transition can outlast the boundary, the more so the slower it is."""
    guarded = list(map(with_guard_band, shots))
    blends = [0.0, *(shot.end - shot.blend_start for shot in guarded)]
    return [
        replace(shot, blend_in=max(0, min(blend, _WIDEST_AFTER, shot.span.duration - _LEAST_KEPT)))
        for shot, blend in zip(guarded, blends, strict=False)
    ]
