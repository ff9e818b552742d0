"""The named parts of a video."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from catalog.vocabulary import Span


class Chapter(NamedTuple):
    """As one user is shown it."""

    start: float
    end: float
    title: str
    proposed: bool = True  # the title comes from the words that this user may read


class ChapterMark(NamedTuple):
    """Where a chapter starts, as it is stored. It lasts until the next."""

    start: float
    title: str = ""  # empty unless somebody wrote one
    about: Span = Span(0, 0)  # the time of which the title may tell
    author: str = ""  # of the title


def spans_of(marks: Sequence[ChapterMark], duration: float) -> list[Span]:
    return [Span(*ends) for ends in pairwise([*(mark.start for mark in marks), duration])]
