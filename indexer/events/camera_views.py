"""Shots that come back to a camera position: the paper's temporally related shots."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import groupby
from operator import add

from catalog.arrays import Floats
from indexer.events.speakers import Voice, delta_bic

_SAME_VIEW = 0.85  # cosine
_LOOK_BACK = 8  # shots or parts
_CHANCE = 0.8  # the penalty that cancels what short samples of one voice differ by chance


def number_views(appearance: Floats) -> list[int]:
    """Each of the unit rows takes the number of the most alike recent one, if alike enough."""
    views: list[int] = []
    for row, vector in enumerate(appearance):
        first = max(row - _LOOK_BACK, 0)
        likeness = appearance[first:row] @ vector
        is_return = likeness.max(initial=0) >= _SAME_VIEW
        views.append(views[first + likeness.argmax()] if is_return else row)
    return views


def returns(views: Sequence[int]) -> Iterator[tuple[list[int], list[int], list[int]]]:
    """The positions in each A, B, A: a view, the one just before it comes back, and its return."""
    runs = [list(run) for _, run in groupby(range(len(views)), key=views.__getitem__)]
    for index, run in enumerate(runs):
        recent = runs[max(index - 3, 0) : index]
        if earlier := [other for other in recent if views[other[0]] == views[run[0]]]:
            yield earlier[-1], recent[-1], run


def voice_contrasts(views: Sequence[int], voices: Sequence[Voice | None]) -> list[float | None]:
    """Where a view comes back: how much nearer its two voices are than to the voice between.

    Two voices can be too alike for the test of one pair, and still follow the picture.
    """
    spoken = {row: voice for row, voice in enumerate(voices) if voice}
    rows = list(spoken)
    contrasts: list[float | None] = [None] * len(views)
    for runs in returns([views[row] for row in rows]):
        first, between, last = (reduce(add, (spoken[rows[i]] for i in run)) for run in runs)
        across = delta_bic(between, [first, last], penalty=_CHANCE).mean()
        contrast = delta_bic(first, [last], penalty=_CHANCE)[0] - across
        contrasts[rows[runs[-1][0]]] = round(float(contrast), 2)
    return contrasts
