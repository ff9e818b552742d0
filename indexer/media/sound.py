"""The sound of a file as one channel, on the same clock as its frames."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
from av.audio.fifo import AudioFifo
from av.audio.frame import AudioFrame
from av.audio.resampler import AudioResampler
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Disposition

from catalog.arrays import Floats
from indexer.media.clock import Clock
from indexer.media.container import check_storage, open_container

_DRIFT = 0.04  # seconds by which sound may leave its timestamps before it is put back
_LONGEST_SILENCE = 6 * 3600.0  # a longer gap is a broken timestamp
_RUN_IN = 2.0  # seconds decoded before a wanted start, for the decoder to settle

_Piece = tuple[float | None, Floats]  # the time of its first sample, where known


def read_sound(
    path: Path, rate: int, *, start: float = 0.0, block_seconds: float = 10.0
) -> Generator[Floats, None, None]:
    """Mono float32 blocks of `block_seconds`, the last one shorter.

    Sample `i` of the whole is heard at `start + i / rate`. Gaps and undecodable stretches are
    silence. Of several tracks, the one that a player would choose is read. A file without sound
    yields nothing. The sound may end before or after the pictures.
    """
    with open_container(path) as container:
        stream = sound_stream(container)
        if stream is None:
            return
        clock = Clock(container)
        if start > _RUN_IN and not clock.may_splice:
            with suppress(av.FFmpegError):  # reading from the beginning is only slower
                container.seek(clock.stamp(start - _RUN_IN, stream), stream=stream)
        pieces = _mono(_decoded(clock, stream, start - _RUN_IN), clock, stream, rate)
        yield from _blocks(_in_step(pieces, start, rate), max(1, round(block_seconds * rate)))


def sound_stream(container: InputContainer) -> AudioStream | None:
    """The default track among those that can be decoded, or else the first."""
    streams = [stream for stream in container.streams.audio if stream.codec_context is not None]
    return max(streams, key=lambda s: bool(s.disposition & Disposition.default), default=None)


def _decoded(clock: Clock, stream: AudioStream, start: float) -> Iterator[AudioFrame]:
    try:
        for packet in clock.packets():
            if packet.stream is not stream:
                continue
            if start > 0 and packet.pts is not None and clock.seconds(packet.pts, stream) < start:
                continue
            with suppress(av.FFmpegError):  # the next timestamp shows the gap
                yield from stream.decode(packet)
    except av.FFmpegError as error:  # reading the frames reports a broken container
        check_storage(error)


def _mono(
    frames: Iterable[AudioFrame], clock: Clock, stream: AudioStream, rate: int
) -> Iterator[_Piece]:
    """The source's form may change on the way, and its timestamps may jump."""
    run: _Run | None = None
    for frame in frames:
        time = None if frame.pts is None else clock.seconds(frame.pts, stream)
        if run is None or not run.goes_on_with(frame, time):
            yield from run.finish() if run else ()
            run = _Run(frame, time, rate)
        yield from run.add(frame)
    yield from run.finish() if run else ()


class _Run:
    """Frames of one form that follow without a gap. They are resampled a second at a time."""

    def __init__(self, first: AudioFrame, start: float | None, rate: int) -> None:
        self._form, self._start, self._rate = _form(first), start, rate
        self._waiting, self._resampler = AudioFifo(), AudioResampler("fltp", rate=rate)
        self._resampled = 0

    def goes_on_with(self, frame: AudioFrame, time: float | None) -> bool:
        length = self._waiting.samples_written / frame.sample_rate
        on_time = time is None or (
            self._start is not None and abs(time - self._start - length) < _DRIFT
        )
        return on_time and _form(frame) == self._form

    def add(self, frame: AudioFrame) -> Iterator[_Piece]:
        frame.pts = None  # the queue would refuse a rounded timestamp
        self._waiting.write(frame)
        if self._waiting.samples >= frame.sample_rate:
            yield from self._resample(self._waiting.read())

    def finish(self) -> Iterator[_Piece]:
        if self._waiting.samples:
            yield from self._resample(self._waiting.read())
        yield from self._resample(None)

    def _resample(self, batch: AudioFrame | None) -> Iterator[_Piece]:
        for frame in self._resampler.resample(batch):
            time = None if self._start is None else self._start + self._resampled / self._rate
            self._resampled += frame.samples
            yield time, np.nan_to_num(frame.to_ndarray().mean(axis=0, dtype=np.float32)).clip(-1, 1)


def _form(frame: AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate


def _in_step(pieces: Iterable[_Piece], start: float, rate: int) -> Iterator[Floats]:
    """Pieces laid end to end from `start`, with gaps filled and overlaps dropped."""
    written = 0
    for time, samples in pieces:
        gap = 0 if time is None else round((time - start) * rate) - written
        if gap > _LONGEST_SILENCE * rate or (written and abs(gap) == 1):  # one sample is rounding
            gap = 0
        for offset in range(0, gap, rate):
            yield np.zeros(min(rate, gap - offset), np.float32)
        kept = samples[max(0, -gap) :]
        written += max(0, gap) + len(kept)
        yield kept


def _blocks(pieces: Iterable[Floats], length: int) -> Iterator[Floats]:
    held: list[Floats] = []
    count = 0
    for piece in pieces:
        held.append(piece)
        count += len(piece)
        while count >= length:
            joined = np.concatenate(held)
            yield joined[:length]
            held, count = [joined[length:]], count - length
    if count:
        yield np.concatenate(held)
