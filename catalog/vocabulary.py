"""The small closed sets and values that every package shares."""

from collections.abc import Callable
from enum import IntEnum, StrEnum
from typing import NamedTuple, TypeAlias

from catalog.errors import one_of

Progress: TypeAlias = Callable[[float], None]
"""Told the fraction of a job that is done, from 0 to 1."""


def ignore_progress(fraction: float) -> None:
    """The `Progress` of a job that nobody watches."""


class Event(StrEnum):
    """What happens in a scene. Arrays hold an event as its index in `EVENTS`."""

    PRESENTATION = "presentation"
    DIALOG = "dialog"
    CLINICAL_OPERATION = "clinical_operation"
    OTHER = "other"


EVENTS = tuple(Event)


def parse_event(text: str) -> Event:
    return one_of("event", EVENTS, text)


class Space(StrEnum):
    """A way in which two shots can be alike."""

    SEMANTIC = "semantic"  # SigLIP embeddings, by cosine
    CONCEPT = "concept"  # concept scores, by symmetric histogram intersection
    VISUAL = "visual"  # colour and texture, by ClassMiner's Eq. 1


class Level(IntEnum):
    """How much of a shot a user gets. Each level includes those before it."""

    NONE = 0
    FIND = 1
    PREVIEW = 2
    PLAY = 3
    EXPORT = 4

    @property
    def label(self) -> str:
        """As rules, replies and errors spell it."""
        return self.name.lower()


class Span(NamedTuple):
    """The half-open range [start, end), in seconds as a player shows them."""

    start: float
    end: float

    @property
    def duration(self) -> float:
        return self.end - self.start
