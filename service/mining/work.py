"""What a stage of mining may ask of whoever runs it."""

from collections.abc import Callable
from typing import Any, TypeVar

_T = TypeVar("_T")


class Work:
    """Runs everything in this process, unwatched. A job's `Work` isolates, reports and cancels."""

    def progress(self, fraction: float) -> None:
        """Report how much is done, from 0 to 1. Raises if the work should stop."""

    def run(self, function: Callable[..., _T], *arguments: Any) -> _T:
        """Return `function(*arguments, progress)`, for anything that reads a user's file.

        It may be called in another process, so all of it must pickle and none may use the database.
        """
        return function(*arguments, self.progress)
