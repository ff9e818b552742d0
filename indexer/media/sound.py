"""The sound of a file as one channel, on the same clock as its frames."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.audio.frame import AudioFrame
from av.audio.resampler import AudioResampler
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Disposition

from catalog.arrays import Floats
from indexer.media.clock import Clock
from indexer.media.container import open_container

_DRIFT = 0.04  # seconds by which sound may leave its timestamps before it is put back
_LONGEST_SILENCE = 6 * 3600.0  # a longer gap is a broken timestamp
_RUN_IN = 2.0  # seconds decoded before a wanted start, for the decoder to settle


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
            early = (
                start > 0 and packet.pts is not None and clock.seconds(packet.pts, stream) < start
            )
            if packet.stream is stream and not early:
                try:
                    yield from stream.decode(packet)
                except av.FFmpegError:
                    continue  # the next timestamp shows the gap
    except av.FFmpegError:
        return  # reading the frames reports a broken container


def _mono(
    frames: Iterable[AudioFrame], clock: Clock, stream: AudioStream, rate: int
) -> Iterator[tuple[float | None, Floats]]:
    """Resampled pieces, with their times where known. The source's form may change on the way."""
    resampler, form = AudioResampler(), None
    for frame in chain(frames, [None]):
        new_form = frame and (frame.format.name, frame.layout.name, frame.sample_rate)
        if new_form != form:
            yield from ((None, _samples(rest)) for rest in resampler.resample(None))
            resampler, form = AudioResampler("fltp", rate=rate), new_form
        if frame is not None:
            time = None if frame.pts is None else clock.seconds(frame.pts, stream)
            for piece in resampler.resample(frame):
                yield time, _samples(piece)
                time = None


def _samples(frame: AudioFrame) -> Floats:
    mean: Floats = frame.to_ndarray().mean(axis=0, dtype=np.float32)
    return np.nan_to_num(mean).clip(-1, 1)


def _in_step(
    pieces: Iterable[tuple[float | None, Floats]], start: float, rate: int
) -> Iterator[Floats]:
    """Pieces laid end to end from `start`, with gaps filled and overlaps dropped."""
    written = 0
    for time, samples in pieces:
        gap = 0 if time is None else round((time - start) * rate) - written
        if gap > _LONGEST_SILENCE * rate or (written and abs(gap) < _DRIFT * rate):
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
