"""Where one shot gives way to the next, in frame numbers."""

from typing import NamedTuple


class Transition(NamedTuple):
    """Frames `start` to `stop` - 1 show both shots, and `stop` is the first of the new one.

    At a cut the two are equal.
    """

    start: int
    stop: int
