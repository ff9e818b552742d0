"""How much of what is said some lines account for."""

from collections.abc import Iterable

from catalog.vocabulary import Span
from catalog.words import Line
from retrieval.media.spans import merged

_LONGEST_SAID = 10.0  # seconds; a line that stays longer is a sign or a credit
_OUT_OF_STEP = 1.0  # seconds by which a subtitle may miss either end of its speech


def time_covered(lines: Iterable[Line]) -> list[Span]:
    return merged(
        Span(start - _OUT_OF_STEP, min(end, start + _LONGEST_SAID) + _OUT_OF_STEP)
        for start, end, _ in lines
    )
