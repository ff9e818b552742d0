"""What every kind of search can do.

A shot's score depends on that shot and the request alone, never on statistics of the library.
So hidden shots cannot move it, and it holds still from page to page.
"""

from abc import ABC, abstractmethod
from typing import Literal, NamedTuple

from catalog.arrays import Ints
from catalog.vocabulary import Span
from retrieval.contents import Contents
from retrieval.ranking import Ranking
from retrieval.selection import Selection


class Reason(NamedTuple):
    kind: Literal["picture", "concept", "title", "words", "meaning", "example", "feedback", "clip"]
    text: str = ""
    moment: float | None = None
    track_kind: str = ""  # of words and meaning
    marks: tuple[tuple[int, int], ...] = ()  # the start and end of what matched in `text`
    said: Span | None = None  # when the words' lines are said, which may be across a cut


class Match(NamedTuple):
    """Why a shot is a hit."""

    reasons: tuple[Reason, ...] = ()
    group_size: int = 0
    followed_by: tuple[int, ...] = ()  # rows

    @property
    def said(self) -> Span | None:
        return next((reason.said for reason in self.reasons if reason.said), None)


class Query(ABC):
    """Lives for one request. Its hits all lie in its selection."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.contents = selection.contents

    @abstractmethod
    def best(self, count: int, *, exact: bool) -> Ranking:
        """In the order of `best_first`. Fewer than `count` only if there are no more."""

    @abstractmethod
    def explain(self, rows: Ints) -> list[Match]:
        """For some of its hits."""

    @abstractmethod
    def matching(self) -> Ints:
        """The rows of all the shots that match, in any order."""

    def everything(self) -> Ranking:
        return self.best(self.selection.size, exact=True)


def first_of_video(contents: Contents, rows: Ints) -> Ints:
    """For each row, the first row of its video."""
    firsts = contents.first_rows
    return firsts[firsts.searchsorted(rows, "right") - 1]
