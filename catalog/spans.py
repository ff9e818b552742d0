"""Sets of time, as lists of spans."""

from collections.abc import Iterable

import numpy as np

from catalog.arrays import Floats, Mask
from catalog.vocabulary import Span

TOLERANCE = 5e-6  # seconds: more than the rounding of a time, less than any frame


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


def overlapped(shots: Floats, spans: Iterable[Span]) -> Mask:
    """For shots (n, 2) as start and end, whether some of the shot lies in one of the spans."""
    found = np.zeros(len(shots), np.bool_)
    for start, end in spans:
        found |= (shots[:, 0] < end - TOLERANCE) & (start + TOLERANCE < shots[:, 1])
    return found


def covered(shots: Floats, spans: Iterable[Span]) -> Mask:
    """For shots (n, 2) as start and end, whether the spans together hold all of the shot."""
    reached = shots[:, 0]
    for start, end in sorted(spans):
        reached = np.where(start <= reached + TOLERANCE, np.maximum(reached, end), reached)
    return (reached >= shots[:, 1] - TOLERANCE) & (reached > shots[:, 0])
