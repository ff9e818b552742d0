"""The frames of a video, each with the time at which a player shows it."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from catalog.errors import InvalidInput
from indexer.media.clock import tick
from indexer.media.container import open_container
from indexer.media.damage import Damage
from indexer.media.decoder import Decoder
from indexer.media.pictures import Display, Frame
from indexer.media.seeking import decoders_towards

_INSTANT = 1e-4  # seconds given to a frame whose timestamp does not advance
_LONGEST_LAST_FRAME = 3600.0


@dataclass(frozen=True, slots=True)
class VideoInfo:
    """What is known before decoding. The size is that of the first frame, as shown."""

    width: int
    height: int
    has_sound: bool
    stated_duration: float | None  # may be absurd: good for a progress bar only


def probe(path: Path) -> VideoInfo:
    """Raises InvalidInput, with the cause, unless the file holds video that can be decoded."""
    with closing(read_frames(path, threads=1)) as frames:
        width, height = next(frames).display.size()
    with open_container(path) as container:
        stated = container.duration / 1e6 if container.duration else None
        return VideoInfo(width, height, bool(container.streams.audio), stated)


def read_frames(
    path: Path,
    start: float = 0.0,
    *,
    damage: Damage | None = None,
    rough: bool = False,
    skipped: list[float] | None = None,
    threads: int = 0,
) -> Generator[Frame, None, None]:
    """Frames in rising time, beginning with the one on show at `start`, or else the next.

    A frame has the same `time` and `end` wherever reading starts. Each ends where the next
    begins, except before a stretch that cannot be decoded. Faults are noted in `damage`.
    `rough` skips the deblocking filter, which is quicker. `threads` 0 uses every core.
    Given a list `skipped`, single frames may be left out to save time; it receives their times.
    """
    damage = damage or Damage()
    with closing(decoders_towards(path, start, rough=rough, threads=threads)) as decoders:
        for decoder in decoders:
            if skipped is not None:
                decoder.thin(skipped)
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
    display: Display | None = None
    previous: Frame | None = None
    for decoded, stated, after_loss in _without_strays(_stamped(decoder)):
        time = _next_time(previous, stated)
        if display is None or display.coded_size != (decoded.width, decoded.height):
            display = Display(decoded, _pixel_shape(stream, decoded, decoder.opening_size))
        if after_loss or decoded.is_corrupt:
            damage.note_fault(previous.end if after_loss and previous else time)
        if previous is not None:
            usual = time - previous.time if stated is not None and not after_loss else usual
            previous.end = min(time, previous.end) if after_loss else time
            yield previous
        length = decoded.duration * tick(stream)
        length = length if _INSTANT < length < _LONGEST_LAST_FRAME else usual
        previous = Frame(time, round(time + length, 6), decoded, display)
    if previous is not None:
        if decoder.lost_data:
            damage.note_fault(previous.end)
        if decoder.is_cut_short():
            damage.cut_short_at = previous.end
        yield previous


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


def _pixel_shape(stream: VideoStream, frame: VideoFrame, opening_size: tuple[int, int]) -> float:
    """The container's word holds for the opening size, and the bitstream's after a change."""
    source = stream if (frame.width, frame.height) == opening_size else stream.codec_context
    return float(source.sample_aspect_ratio or 1)
