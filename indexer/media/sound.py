"""The sound of a file as one channel, on the same clock as its frames."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import zip_longest

import numpy as np
from av.audio.fifo import AudioFifo
from av.audio.frame import AudioFrame
from av.audio.resampler import AudioResampler
from av.audio.stream import AudioStream

from catalog.arrays import Floats
from catalog.storage.locations import Location
from indexer.media.clock import LONGEST_GAP, Clock
from indexer.media.container import ignoring_damage, open_container, sound_streams

_DRIFT = 0.04  # seconds by which sound may leave its timestamps before it is put back
_RUN_IN = 2.0  # seconds decoded before a wanted start, for the decoder to settle
_UNUSED = 0.1  # of the loudest channel's level; a quieter one takes a smaller share of the mix
_INVERTED = -0.5  # correlation with the loudest channel

_Piece = tuple[float | None, Floats]  # the time of its first sample, where known


def read_sound(
    path: Location, rate: int, *, start: float = 0.0, block_seconds: float = 10.0
) -> Generator[Floats, None, None]:
    """Mono float32 blocks of `block_seconds`, the last one shorter.

    Sample `i` of the whole is heard at `start + i / rate`. Gaps and undecodable stretches are
    silence. The tracks that hold the programme are mixed. A file without sound yields nothing.
    The sound may end before or after the pictures.
    """
    with open_container(path) as container:
        indexes = [stream.index for stream in sound_streams(container)]
    with ExitStack() as stack:
        tracks = [stack.enter_context(closing(_track(path, i, rate, start))) for i in indexes]
        mixed = tracks[0] if len(tracks) == 1 else map(_mixed_down, _side_by_side(tracks, rate))
        yield from in_blocks(mixed, max(1, round(block_seconds * rate)))


def in_blocks(pieces: Iterable[Floats], length: int) -> Iterator[Floats]:
    """The same samples, which run along the last axis, in blocks of one length and a remainder."""
    held: list[Floats] = []
    count = 0
    for piece in pieces:
        held.append(piece)
        count += piece.shape[-1]
        while count >= length:
            joined = np.concatenate(held, axis=-1)
            yield joined[..., :length]
            held, count = [joined[..., length:]], count - length
    if count:
        yield np.concatenate(held, axis=-1)


def channels_of(frame: AudioFrame) -> Floats:
    """(channels, n) of a frame in the format "flt"."""
    return frame.to_ndarray().astype(np.float32, copy=False).reshape(frame.samples, -1).T


def _side_by_side(tracks: Iterable[Iterable[Floats]], length: int) -> Iterator[Floats]:
    """(tracks, n) blocks. A track that has ended is silent."""
    ended: Floats = np.empty(0, np.float32)
    for blocks in zip_longest(*(in_blocks(track, length) for track in tracks), fillvalue=ended):
        rows = np.zeros((len(blocks), max(map(len, blocks))), np.float32)
        for row, block in zip(rows, blocks, strict=True):
            row[: len(block)] = block
        yield rows


def _mixed_down(channels: Floats) -> Floats:
    """The mean of (channels, n), in which none cancels another and unused ones do not count."""
    channels = np.nan_to_num(channels).clip(-1, 1)
    products = channels @ channels.T
    levels = np.sqrt(products.diagonal())
    loudest = levels.argmax()
    if not levels[loudest]:
        return np.zeros(channels.shape[1], np.float32)
    shares = np.minimum(levels / (_UNUSED * levels[loudest]), 1)
    signs = np.where(products[loudest] < _INVERTED * levels * levels[loudest], -1, 1)
    mixed: Floats = (signs * shares / shares.sum()).astype(np.float32) @ channels
    return mixed


def _track(path: Location, index: int, rate: int, start: float) -> Generator[Floats, None, None]:
    """Each track has a reader of its own, so none waits in memory for another."""
    with open_container(path) as container:
        stream, clock = container.streams[index], Clock(container)
        assert isinstance(stream, AudioStream)
        if start > _RUN_IN and not clock.may_splice:
            with ignoring_damage():  # reading from the beginning is only slower
                container.seek(clock.stamp(start - _RUN_IN, stream), stream=stream)
        pieces = _mono(_decoded(clock, stream, start - _RUN_IN), clock, stream, rate)
        yield from _in_step(pieces, start, rate)


def _decoded(clock: Clock, stream: AudioStream, start: float) -> Iterator[AudioFrame]:
    with ignoring_damage():  # reading the frames reports a broken container
        for packet in clock.packets():
            if packet.stream is not stream:
                continue
            if start > 0 and packet.pts is not None and clock.seconds(packet.pts, stream) < start:
                continue
            with ignoring_damage():  # the next timestamp shows the gap
                yield from stream.decode(packet)


def _mono(
    frames: Iterable[AudioFrame], clock: Clock, stream: AudioStream, rate: int
) -> Iterator[_Piece]:
    """The source's form may change on the way, and its timestamps may jump."""
    run: _Resampling | None = None
    for frame in frames:
        time = None if frame.pts is None else clock.seconds(frame.pts, stream)
        if run is None or not run.goes_on_with(frame, time):
            yield from run.finish() if run else ()
            run = _Resampling(frame, time, rate)
        yield from run.add(frame)
    yield from run.finish() if run else ()


class _Resampling:
    """Frames of one form that follow without a gap. They are resampled a second at a time."""

    def __init__(self, first: AudioFrame, start: float | None, rate: int) -> None:
        self._form, self._start, self._rate = _form(first), start, rate
        self._waiting, self._resampler = AudioFifo(), AudioResampler("flt", rate=rate)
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
            yield time, _mixed_down(channels_of(frame))


def _form(frame: AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate


def _in_step(pieces: Iterable[_Piece], start: float, rate: int) -> Iterator[Floats]:
    """Pieces laid end to end from `start`, with gaps filled and overlaps dropped."""
    written = 0
    for time, samples in pieces:
        gap = 0 if time is None else round((time - start) * rate) - written
        if gap > LONGEST_GAP * rate or (written and abs(gap) == 1):  # one sample is rounding
            gap = 0
        for offset in range(0, gap, rate):
            yield np.zeros(min(rate, gap - offset), np.float32)
        kept = samples[max(0, -gap) :]
        written += max(0, gap) + len(kept)
        yield kept
