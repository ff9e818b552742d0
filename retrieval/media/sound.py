"""The sound of a reel. What is denied is silenced before any filter can spread it."""

import re
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import chain, groupby, islice, takewhile
from typing import Any, NamedTuple

import numpy as np
from av.audio.frame import AudioFrame
from av.audio.resampler import AudioResampler
from av.audio.stream import AudioStream
from av.packet import Packet

from catalog.arrays import Floats
from catalog.storage.locations import Location
from catalog.vocabulary import Span
from indexer.media.aac import LAYOUTS
from indexer.media.clock import Clock, tick
from indexer.media.container import ignoring_damage, open_container, sound_streams
from indexer.media.decoder import decoders_towards
from indexer.media.sound import channels_of, in_blocks
from retrieval.media.reel import Reel

RATE = 48_000
_RUN_IN = 0.5  # seconds decoded on either side, for decoder and resampler to settle
_INTERLEAVE = 4.0  # seconds by which sound is commonly stored apart from its pictures
_LEAST_SMEAR = 0.025  # seconds; codecs with short frames also have filters that ring
_PRIMING = 0.1  # seconds before time 0 that an encoder's own run-in may take
_FADE = 0.004  # seconds; an abrupt silence would click
_DRIFT = 0.02  # seconds by which sound may leave its timestamps before it is put back


class _Decoded(NamedTuple):
    time: float
    frame: AudioFrame
    smear: float  # seconds over which the source's coding may have spread a sound
    is_trimmed: bool  # an edit list hides sound before time 0


def reel_sound(
    source: Location, reel: Reel, first: int, last: int, channels: int
) -> Generator[Floats, None, None]:
    """Samples `first` to `last` of play time, in (channels, n) blocks. Gaps are silence."""
    with open_container(source) as container:
        tracks = {stream.index: stream.channels for stream in sound_streams(container)}
    for piece in reel.during(Span(first / RATE, last / RATE)):
        begin = max(first, round(piece.play.start * RATE))
        count = min(last, round(piece.play.end * RATE)) - begin
        start = piece.source_time(begin / RATE)
        audible = piece.covers.audible(piece.permitted)
        with ExitStack() as stack:
            heard = []
            for index, width in tracks.items():
                width = channels if len(tracks) == 1 else min(width, channels)
                decoded = _decode(source, index, Span(start, start + count / RATE))
                blocks = _resampled(stack.enter_context(closing(decoded)), audible, width)
                heard.append(in_blocks(_laid_out(blocks, start, count, width), RATE))
            for together in zip(*heard or [_silence(count, channels)], strict=True):
                yield _dealt(np.vstack(together), channels)


def _dealt(samples: Floats, channels: int) -> Floats:
    """Channels that have no stated place go to the left and the right in turn."""
    sides = [samples[side::channels].sum(axis=0) for side in range(channels)]
    return np.stack(sides).clip(-1, 1)


def sound_frame(samples: Floats, rate: int) -> AudioFrame:
    planes = np.ascontiguousarray(samples, np.float32)
    frame = AudioFrame.from_ndarray(planes, "fltp", LAYOUTS[len(samples)])
    frame.sample_rate = rate
    return frame


def _decode(source: Location, index: int, span: Span) -> Generator[_Decoded, None, None]:
    """Sound from before the span to after it.

    Seeking goes by the pictures. If the sound is stored far from them, read from the beginning.
    """
    for earliest in (span.start - _INTERLEAVE, 0.0):
        with closing(decoders_towards(source, earliest, rough=True, threads=1)) as places:
            place = next(places)
            stream = place.stream.container.streams[index]
            assert isinstance(stream, AudioStream)
            decoded = _decode_from(place.clock, stream, span.start - _RUN_IN)
            first = list(islice(decoded, 1))
            if place.from_beginning or (first and first[0].time <= span.start - _RUN_IN):
                yield from takewhile(lambda d: d.time < span.end + _RUN_IN, chain(first, decoded))
                return


def _decode_from(clock: Clock, stream: AudioStream, start: float) -> Iterator[_Decoded]:
    due, is_trimmed = None, False
    for packet in _packets(clock, stream, start):
        is_trimmed |= packet.pts is not None and clock.seconds(packet.pts, stream) < -_PRIMING
        with ignoring_damage():  # the next timestamp shows the gap
            for frame in stream.decode(packet):
                time = due if frame.pts is None else clock.seconds(frame.pts, stream)
                if time is not None:
                    due = time + frame.samples / frame.sample_rate
                    yield _Decoded(time, frame, _smear(stream, frame), is_trimmed)


def _packets(clock: Clock, stream: AudioStream, start: float) -> Iterator["Packet[Any]"]:
    """From three packets before the start: one may reach past it, and needs others to decode."""
    waiting: deque[Packet[Any]] = deque(maxlen=4)
    with ignoring_damage():  # a broken container ends the sound, as it does the pictures
        for packet in clock.packets():
            if packet.stream is stream:
                waiting.append(packet)
                if packet.pts is None or clock.seconds(packet.pts, stream) >= start:
                    yield from waiting
                    waiting.clear()


def _smear(stream: AudioStream, frame: AudioFrame) -> float:
    """How far from its true time a sound may be heard.

    A lossy codec spreads it over a window of two frames, and a coarse clock misplaces it by a tick.
    """
    codec = stream.codec_context.codec
    spread = max(2 * frame.samples / frame.sample_rate, _LEAST_SMEAR) if codec.lossy else 0.0
    return spread + (tick(stream) if tick(stream) * frame.sample_rate > 1.5 else 0.0)


def _resampled(
    decoded: Iterable[_Decoded], audible: Sequence[Span], channels: int
) -> Iterator[tuple[float | None, Floats]]:
    """Blocks at `RATE`, with their times where known. The source's form may change on the way."""
    for (_, layout, rate), run in groupby(decoded, _form):
        # FFmpeg would guess a surround layout for "6 channels", and drop the fourth as its bass.
        is_placed = not re.fullmatch(r"([3-9]|\d\d+) channels", layout)
        mixer = AudioResampler("flt", LAYOUTS[channels] if is_placed else None)  # has no memory
        resampler = AudioResampler("fltp", LAYOUTS[channels], RATE)
        held = 0.0  # seconds that the resampler has taken and not yet given back
        for time, frame, smear, is_trimmed in run:
            near = [
                # Nothing precedes time 0, unless it was trimmed off.
                Span(start if start > 0 or is_trimmed else -np.inf, end)
                for start, end in audible
                if time < end and start <= max(time + frame.samples / rate, 0)
            ]
            for mixed in mixer.resample(frame):
                samples = _dealt(np.nan_to_num(channels_of(mixed)), channels)
                kept = _silenced(samples, time, rate, near, smear)
                for block in resampler.resample(sound_frame(kept, rate)):
                    yield time - held, _samples(block)
                    held -= block.samples / RATE
                held += mixed.samples / rate
        yield from ((None, _samples(block)) for block in resampler.resample(None))


def _samples(frame: AudioFrame) -> Floats:
    return frame.to_ndarray().astype(np.float32, copy=False)


def _form(decoded: _Decoded) -> tuple[str, str, int]:
    return decoded.frame.format.name, decoded.frame.layout.name, decoded.frame.sample_rate


def _silenced(
    samples: Floats, time: float, rate: int, audible: Iterable[Span], smear: float
) -> Floats:
    """Keep what lies more than `smear` inside one of the spans."""
    middles = time + (np.arange(samples.shape[1]) + 0.5) / rate
    depth = np.zeros(len(middles))
    for start, end in audible:
        depth = np.maximum(depth, np.minimum(middles - start - smear, end - smear - middles))
    gain = (depth / _FADE).clip(0, 1) if smear else depth > 0
    kept: Floats = samples * gain
    return kept


def _laid_out(
    blocks: Iterable[tuple[float | None, Floats]], start: float, count: int, channels: int
) -> Iterator[Floats]:
    """Exactly `count` samples from `start`, with gaps filled and overlaps dropped."""
    written, position = 0, None
    for time, samples in blocks:
        stated = position if time is None else round((time - start) * RATE)
        if stated is None:
            continue
        if position is None or position <= 0 or abs(stated - position) > _DRIFT * RATE:
            position = stated
        yield from _silence(min(position, count) - written, channels)
        written = max(written, min(position, count))
        if written == count:
            return
        kept = samples[:, written - position : count - position]
        if kept.size:
            yield kept
        written, position = written + kept.shape[1], position + samples.shape[1]
    yield from _silence(count - written, channels)


def _silence(count: int, channels: int) -> Iterator[Floats]:
    for offset in range(0, count, RATE):
        yield np.zeros((channels, min(RATE, count - offset)), np.float32)
