"""Which time of a video may be shown."""

from collections.abc import Iterable

import numpy as np

from catalog.arrays import Floats, Mask
from catalog.vocabulary import Span
from indexer.structure.guard_bands import past_guard_band

TOLERANCE = 5e-6  # seconds: more than the rounding of a time, less than any frame


def permitted_spans(start: Floats, end: Floats, blend_start: Floats, permitted: Mask) -> list[Span]:
    """The time of the permitted shots, given *all* the shots of one video in order.

    A gradual transition shows both its neighbours, so it needs both, and so does a guard band
    after it. Time in no shot is left out.
    """
    next_permitted = np.append(permitted[1:], True)[: len(permitted)]
    shown_until = np.where(next_permitted, end, np.minimum(blend_start, end))
    denied_blend = np.append(0, np.where(permitted, 0, end - blend_start))[:-1]
    shown_from = past_guard_band(start, shown_until, denied_blend)
    return merged(map(Span, shown_from[permitted].tolist(), shown_until[permitted].tolist()))


def merged(spans: Iterable[Span]) -> list[Span]:
    """The same time as spans in order that neither touch nor are empty."""
    result: list[Span] = []
    for span in sorted(span for span in spans if span.duration > TOLERANCE):
        if result and span.start <= result[-1].end + TOLERANCE:
            result[-1] = Span(result[-1].start, max(result[-1].end, span.end))
        else:
            result.append(span)
    return result


def clipped(spans: Iterable[Span], within: Span) -> list[Span]:
    """The parts of the spans that lie inside a range."""
    return merged(Span(max(s.start, within.start), min(s.end, within.end)) for s in spans)


def starts_inside(time: float, span: Span) -> bool:
    """Whether a frame with this time belongs to the span, however long it stays on show."""
    return span.start - TOLERANCE <= time < span.end - TOLERANCE
