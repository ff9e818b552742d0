"""Sets of time, as lists of spans."""

from collections.abc import Iterable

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
