"""A video of the library."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class VideoFacts:
    """What decoding the file showed."""

    duration: float
    width: int
    height: int
    has_sound: bool
    damage: str | None  # where and how decoding failed, if it did


@dataclass(frozen=True, slots=True)
class Video:
    id: int
    content_hash: str
    name: str
    facts: VideoFacts
    held: bool  # waits for review
    run_id: int  # of the mining run that is served
    stamp: int  # changes whenever that run's shots or labels do
    shot_count: int

    @property
    def state(self) -> str:
        return "held" if self.held else "partial" if self.facts.damage else "ready"
