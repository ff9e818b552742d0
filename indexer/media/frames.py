"""The frames of a video, each with the time at which a player shows it."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

from av.video.frame import VideoFrame

from catalog.errors import InvalidInput
from catalog.storage.locations import Location
from indexer.media.clock import LEAST_OVERHANG, LONGEST_GAP, Clock, tick
from indexer.media.colour import with_known_matrix
from indexer.media.container import open_container, sound_streams
from indexer.media.crop import Crop, stated_crop, stretch
from indexer.media.damage import Damage
from indexer.media.decoder import Decoder, decoders_towards
from indexer.media.pictures import Display, Frame

_INSTANT = 1e-4  # seconds given to a frame whose timestamp does not advance
_LONGEST_LAST_FRAME = 3600.0


@dataclass(frozen=True, slots=True)
class VideoInfo:
    """What is known before decoding. The size is that of the first frame, as shown."""

    width: int
    height: int
    has_sound: bool
    start: float  # of the first frame, or of the sound if that comes well before it
    stated_duration: float | None  # may be absurd: good for a progress bar only


def probe(path: Location) -> VideoInfo:
    """Raises InvalidInput, with the cause, unless the file holds video that can be decoded."""
    with closing(read_frames(path, threads=1)) as frames:
        first = next(frames)
    with open_container(path) as container:
        stated = container.duration / 1e6 if container.duration else None
        heard = min(map(Clock(container).start_of, sound_streams(container)), default=first.time)
        start = heard if _overhangs(first.time - heard) else first.time
        return VideoInfo(*first.display.size(), bool(container.streams.audio), start, stated)


def read_frames(
    path: Location,
    start: float = 0.0,
    *,
    damage: Damage | None = None,
    rough: bool = False,
    skipped: list[float] | None = None,
    threads: int = 0,
) -> Generator[Frame, None, None]:
    """Frames in rising time, beginning with the one on show at `start`, or else the next.

    A frame has the same `time` and `end` wherever reading starts. Each ends where the next
    begins, except before a stretch that cannot be decoded. The last stays on show for as long as
    the sound goes on. Faults are noted in `damage`.
    `rough` skips the deblocking filter, which is quicker. `threads` 0 uses every core.
    Given a list `skipped`, single frames may be left out to save time; it receives their times.
    """
    damage = damage or Damage()
    with closing(decoders_towards(path, start, rough=rough, threads=threads)) as decoders:
        for decoder in decoders:
            if skipped is not None:
                decoder.thin(skipped)
            elif start > 0:
                decoder.hurry_to(start)
            frames = _frames(decoder, damage)
            first = next(frames, None)
            if decoder.from_beginning or (first is not None and first.time <= start):
                if first is None:
                    raise InvalidInput(f"{path.name}: none of its frames can be decoded")
                if first.end > start:
                    yield first
                yield from (frame for frame in frames if frame.end > start)
                return


def _frames(decoder: Decoder, damage: Damage) -> Iterator[Frame]:
    stream = decoder.stream
    usual = 1 / float(stream.guessed_rate or 25)
    shown = _ShownFrames(decoder)
    previous: Frame | None = None
    for decoded, stated, after_loss in _without_strays(_stamped(decoder)):
        time = _next_time(previous, stated)
        if after_loss or decoded.is_corrupt:
            damage.note_fault(previous.end if after_loss and previous else time)
        if previous is not None:
            usual = time - previous.time if stated is not None and not after_loss else usual
            previous.end = min(time, previous.end) if after_loss else time
            yield previous
        length = decoded.duration * tick(stream)
        length = length if _INSTANT < length < _LONGEST_LAST_FRAME else usual
        previous = Frame(time, round(time + length, 6), *shown.of(decoded))
    if previous is not None:
        if decoder.lost_data:
            damage.note_fault(previous.end)
        if decoder.is_cut_short():
            damage.cut_short_at = previous.end
        if not decoder.lost_data and _overhangs(decoder.sound_end - previous.end):
            previous.end = decoder.sound_end
        yield previous


def _overhangs(seconds: float) -> bool:
    return LEAST_OVERHANG < seconds < LONGEST_GAP


class _ShownFrames:
    """Crops frames and settles their colours, following any change of size or format."""

    def __init__(self, decoder: Decoder) -> None:
        self._decoder = decoder
        self._form: tuple[int, int, str] | None = None
        self._crop: Crop | None = None
        self._display: Display | None = None

    def of(self, frame: VideoFrame) -> tuple[VideoFrame, Display]:
        decoder, size = self._decoder, (frame.width, frame.height)
        # The container's word holds for the opening size, and the bitstream's after a change.
        is_opening_size = size == decoder.opening_size
        frame = with_known_matrix(frame)
        if self._form != (form := (*size, frame.format.name)):
            shown = stated_crop(decoder.path, decoder.stream, *size) if is_opening_size else None
            self._form, self._display = form, None
            self._crop = Crop(frame, shown) if shown else None
        if self._crop:
            frame = self._crop.apply(frame)
        if self._display is None:
            source = decoder.stream if is_opening_size else decoder.stream.codec_context
            aspect = float(source.sample_aspect_ratio or 1)
            self._display = Display(frame, aspect * stretch(decoder.stream, size, frame))
        return frame, self._display


class _Stamped(NamedTuple):
    decoded: VideoFrame
    time: float | None
    after_loss: bool


def _stamped(decoder: Decoder) -> Iterator[_Stamped]:
    for decoded, after_loss in decoder.frames():
        yield _Stamped(decoded, decoder.time_of(decoded), after_loss)


def _without_strays(frames: Iterable[_Stamped]) -> Iterator[_Stamped]:
    """A lone timestamp that is later than its successor moves between its neighbours."""
    before: float | None = None
    held: _Stamped | None = None
    for frame in frames:
        if held is not None:
            if before is not None and frame.time and held.time and before < frame.time < held.time:
                held = held._replace(time=round((before + frame.time) / 2, 6))
            yield held
            before = held.time
        held = frame
    if held is not None:
        yield held


def _next_time(previous: Frame | None, stated: float | None) -> float:
    if previous is None:
        return max(0.0, stated or 0.0)
    if stated is None:
        return previous.end
    return max(stated, round(previous.time + _INSTANT, 6))
