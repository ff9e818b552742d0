"""The part of a thread that lies around a shot."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple, TypeAlias

from catalog.arrays import Ints

Locate: TypeAlias = Callable[[int], tuple[Ints, int]]
"""From a permitted shot's row to the rows of its thread, and its index among them."""


class ThreadKind(StrEnum):
    SEMANTIC = "semantic"
    VISUAL = "visual"
    WORDS = "words"
    TIME = "time"


class ThreadWindow(NamedTuple):
    rows: Ints  # none if the shot is in no thread
    centre: int  # the shot's index in `rows`
    offset: int  # of `rows` in the thread
    length: int  # of the thread

    @property
    def before(self) -> Ints:
        return self.rows[: self.centre]

    @property
    def after(self) -> Ints:
        return self.rows[self.centre + 1 :]


def window(locate: Locate, row: int, reach: int) -> ThreadWindow:
    thread, index = locate(row)
    first = max(index - reach, 0)
    return ThreadWindow(thread[first : index + reach + 1], index - first, first, len(thread))


def along(locate: Locate, origin: int) -> Locate:
    """Keeps to the thread of the shot at `origin`, for the shots that it holds."""
    thread, _ = locate(origin)
    return lambda row: locate_in(lambda _: thread, row) if row in thread else locate(row)


def locate_in(thread_of: Callable[[int], Ints], row: int) -> tuple[Ints, int]:
    thread = thread_of(row)
    return thread, int((thread == row).argmax()) if len(thread) else 0
