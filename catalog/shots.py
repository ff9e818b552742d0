"""A shot of one video, and an administrator's label on a stretch of time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from catalog.vocabulary import Event, Span


@dataclass(frozen=True, slots=True)
class Shot:
    """One run of the camera, or one part of a long take.

    A gradual transition belongs to the end of the shot before it. Its frames, from `blend_start`
    to `end`, also show the next shot; at a cut, `blend_start` equals `end`. Likewise, its first
    `blend_in` seconds may still show the shot before.
    """

    first_frame: int
    start: float
    end: float
    blend_start: float
    continues_take: bool = False
    blend_in: float = 0.0

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


@dataclass(frozen=True, slots=True)
class Pin:
    """Says that an event, or the concept at a position, is present or absent in a span.

    To give a label or to end a doubt can open time. A pin that an upgrade has widened to whole
    shots does those only in its `narrower` span.
    """

    span: Span
    label: Event | int
    present: bool
    narrower: Span | None = None

    @property
    def opens(self) -> Span:
        return self.narrower or self.span


Pins: TypeAlias = Mapping[int, Sequence[Pin]]
"""By video id."""
