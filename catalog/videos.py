"""A video of the library."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TypeAlias
from unicodedata import normalize

from catalog.errors import InvalidInput, Unavailable
from catalog.masks import MaskKind
from catalog.vocabulary import Span

MAX_DETAIL = 1000  # characters
_SHORTFALL = 0.5  # seconds by which two readings of a whole file may differ

Changes: TypeAlias = Mapping[str, str | datetime | None]
"""New values for some fields of `Metadata`, by name. Empty text clears, as None does a time."""


@dataclass(frozen=True, slots=True)
class VideoFacts:
    """What decoding the file showed."""

    duration: float
    width: int
    height: int
    has_sound: bool
    damage: str | None  # where and how decoding failed, if it did

    def check_read_again(self, name: str, duration: float, damage: str | None) -> None:
        """The same bytes must give no less than before. If they do, the reading is at fault."""
        if (damage and not self.damage) or duration < self.duration - _SHORTFALL:
            fault = damage or f"it ends at {duration:g} of {self.duration:g} s"
            raise Unavailable(f'"{name}" could not be read through: {fault}')


@dataclass(frozen=True, slots=True)
class Metadata:
    """What people have said of a video. Empty text means that they have not."""

    title: str = ""
    collection: str = ""
    channel: str = ""
    air_time: datetime | None = None


@dataclass(frozen=True, slots=True)
class Video:
    id: int
    content_hash: str
    name: str
    facts: VideoFacts
    metadata: Metadata
    held: bool  # waits for review
    run_id: int  # of the mining run that is served
    stamp: int  # changes whenever that run's shots or labels do
    shot_count: int
    model: str  # that made the run's vectors; the same for every video that is served
    held_by_manager: bool = False  # if it is held: its managers see it, and may release it
    examined: frozenset[MaskKind] = frozenset()  # its tracks of these kinds have been mined
    masks_stamp: int = 0  # changes whenever its boxes or its masked keyframes do
    masked_as: str = ""  # a digest of the masks for which those keyframes were made
    drawn_faces: tuple[Span, ...] = ()  # the times of the boxes that people drew for `faces`

    @property
    def state(self) -> str:
        return "held" if self.held else "partial" if self.facts.damage else "ready"


def one_line(name: str, text: str) -> str:
    """With single spaces and in one Unicode form, so that what looks the same is the same."""
    if len(text) > MAX_DETAIL:
        raise InvalidInput(f"a {name} has {MAX_DETAIL:,} characters at most, not {len(text):,}")
    if "\0" in text:
        raise InvalidInput(f"the {name} holds a NUL character")
    return " ".join(normalize("NFC", text).split())


def tidied(changes: Changes) -> Changes:
    return {
        name: one_line(name, value) if isinstance(value, str) else value
        for name, value in changes.items()
    }
