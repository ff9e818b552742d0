"""What is said or written in a video, and when."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from catalog.spans import merged
from catalog.vocabulary import Span

SUBTITLE_SUFFIXES = frozenset({".ass", ".srt", ".ssa", ".vtt"})
_LONGEST_SAID = 10.0  # seconds; a line that stays longer is a sign or a credit
_OUT_OF_STEP = 1.0  # seconds by which a subtitle may miss either end of its speech
# Whisper may put a word before the pause that it follows. See docs/benchmarks/speech.md.
_MISTIMED = 0.5, 4.0


class Kind(StrEnum):
    SUBTITLE = "subtitle"
    SPEECH = "speech"
    SLIDE = "slide"

    @property
    def number(self) -> int:
        """As arrays hold it."""
        return list(Kind).index(self)

    @property
    def margins(self) -> tuple[float, float]:
        """The seconds before and after a line in which its words may yet be said."""
        return _MISTIMED if self is Kind.SPEECH else (0.0, 0.0)


class Origin(StrEnum):
    """Where a track comes from. Captions prefer the earlier ones."""

    ADDED = "added"  # a subtitle file that an admin sent
    BESIDE = "beside"  # a subtitle file next to the video's
    INSIDE = "inside"  # a subtitle stream of the video's file
    SPEECH = "speech"
    SLIDES = "slides"

    @property
    def kind(self) -> Kind:
        return {Origin.SPEECH: Kind.SPEECH, Origin.SLIDES: Kind.SLIDE}.get(self, Kind.SUBTITLE)


class Line(NamedTuple):
    """A subtitle, a few seconds of speech, or text on a slide. It is shown or withheld whole."""

    start: float
    end: float
    text: str


class Edit(NamedTuple):
    """Of one line. Without `before` it adds a line, and without `after` it removes one."""

    before: Line | None
    after: Line | None


class Track(NamedTuple):
    origin: Origin
    name: str  # tells the tracks of one origin apart
    lines: Sequence[Line]  # in reading order
    language: str = ""  # as the file's name or the stream states it
    problem: str = ""  # why it could not be read

    @property
    def key(self) -> str:
        return f"{self.origin}/{self.name}" if self.name else self.origin.value


def time_covered(lines: Iterable[Line]) -> list[Span]:
    return merged(
        Span(start - _OUT_OF_STEP, min(end, start + _LONGEST_SAID) + _OUT_OF_STEP)
        for start, end, _ in lines
    )
