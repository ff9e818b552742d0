"""Encoding a window of footage into a new container, which inherits nothing from its sources."""

import heapq
import math
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeAlias

import av
from av.audio.stream import AudioStream
from av.container import OutputContainer
from av.packet import Packet
from av.video.stream import VideoStream

from catalog.spans import starts_inside
from catalog.vocabulary import Progress, Span, ignore_progress
from catalog.words import Track
from indexer.media.clock import Clock
from indexer.media.container import open_container, sound_streams, video_stream
from indexer.media.frames import read_frames
from retrieval.media.canvas import Canvas
from retrieval.media.captions import caption_packets
from retrieval.media.frames import Showing, reel_frames
from retrieval.media.reel import Reel
from retrieval.media.sound import LAYOUTS, RATE, reel_sound, sound_frame

_Packet: TypeAlias = "Packet[Any]"

_TICKS = 120_000  # a second; the usual frame lengths, NTSC's too, are whole numbers of them
_FASTEST_RATE = 240  # a higher stated frame rate is a clock's
_AAC_FRAME = 1024  # samples
_SOUND_OVERLAP = 6 * _AAC_FRAME
_BITS_PER_CHANNEL = 96_000


@dataclass(frozen=True, slots=True)
class Encoding:
    container: str
    video_codec: str
    video_options: Mapping[str, str]
    sound_codec: str
    container_options: Mapping[str, str] = field(default_factory=dict)
    long_side: int | None = None
    longest_frame: float = math.inf  # seconds; a frame on show for longer is repeated
    caption_codec: str = "webvtt"


class SourceReel(NamedTuple):
    source: Path
    reel: Reel


class Form(NamedTuple):
    rate: Fraction  # frames a second, nominally
    channels: int  # of sound, after any mixing down
    timecode: float = 0.0  # seconds that the source's timecode shows at time 0


def encode(
    footage: Sequence[SourceReel],
    window: Span,
    encoding: Encoding,
    target: str | BinaryIO,
    progress: Progress = ignore_progress,
    captions: Track | None = None,
) -> None:
    """Write the frames and sound that begin in a window, stamped with their play time.

    Windows that adjoin share no packet and miss none, so they play as one. The captions are in
    play time already. Of several sources, the widest gives the size and the frame rate.
    """
    sources = dict.fromkeys(source for source, _ in footage)
    canvases = {source: _canvas(source, encoding.long_side) for source in sources}
    forms = {source: form_of(source) for source in sources}
    widest = max(sources, key=lambda source: canvases[source].width)
    canvas, channels = canvases[widest], max(form.channels for form in forms.values())
    options = dict(encoding.container_options)
    with (
        av.open(target, "w", encoding.container, container_options=options) as output,
        closing(_showings(footage, window)) as showings,
    ):
        video = _add_video(output, encoding, canvas, forms[widest].rate)
        tracks = [_video_packets(video, canvas, showings, window, encoding.longest_frame)]
        if channels:
            sound = _add_sound(output, encoding, channels)
            tracks.append(_sound_packets(sound, footage, window))
        if captions:
            tracks.append(iter(caption_packets(output, encoding.caption_codec, captions)))
        for packet in heapq.merge(*tracks, key=_decoding_time):
            time = _decoding_time(packet)
            # A transport stream cannot mark an encoder's run-in; it would delay the pictures.
            if time >= 0 or encoding.container != "mpegts":
                output.mux(packet)
            progress(min(max((time - window.start) / window.duration, 0.0), 1.0))


def form_of(source: Path) -> Form:
    with open_container(source) as container:
        video = video_stream(container, source.name)
        stated = video.guessed_rate
        rate = stated if stated and stated <= _FASTEST_RATE else Fraction(30)
        channels = min(sum(stream.channels for stream in sound_streams(container)), max(LAYOUTS))
        return Form(rate, channels, Clock(container).timecode_at_zero(video, float(rate)))


def _canvas(source: Path, long_side: int | None) -> Canvas:
    with closing(read_frames(source, threads=1)) as frames:
        return Canvas(next(frames), long_side)


def _showings(footage: Sequence[SourceReel], window: Span) -> Generator[Showing, None, None]:
    for source, reel in footage:
        yield from reel_frames(source, reel, window)


def _add_video(
    output: OutputContainer, encoding: Encoding, canvas: Canvas, rate: Fraction
) -> VideoStream:
    stream = output.add_stream(encoding.video_codec, rate, dict(encoding.video_options))
    assert isinstance(stream, VideoStream)
    stream.codec_context.time_base = stream.time_base = Fraction(1, _TICKS)
    stream.codec_context.thread_type = "AUTO"
    canvas.describe_to(stream.codec_context)
    return stream


def _add_sound(output: OutputContainer, encoding: Encoding, channels: int) -> AudioStream:
    stream = output.add_stream(encoding.sound_codec, RATE, layout=LAYOUTS[channels])
    assert isinstance(stream, AudioStream)
    stream.codec_context.bit_rate = _BITS_PER_CHANNEL * channels
    stream.codec_context.time_base = Fraction(1, RATE)
    return stream


def _video_packets(
    stream: VideoStream, canvas: Canvas, showings: Iterable[Showing], window: Span, longest: float
) -> Iterator[_Packet]:
    lengths: dict[int | None, int] = {}  # by timestamp: not every encoder passes a duration on

    def timed(packets: list[_Packet]) -> list[_Packet]:
        for packet in packets:
            packet.duration = lengths.pop(packet.pts)
        return packets

    due = 0
    for showing in showings:
        frame = canvas.draw(showing.frame)
        repeats = max(1, math.ceil(showing.play.duration / longest - 0.01))
        length = showing.play.duration / repeats
        for repeat in range(repeats):
            start = showing.play.start + repeat * length
            if starts_inside(start, window):
                frame.pts, frame.time_base = max(round(start * _TICKS), due), Fraction(1, _TICKS)
                lengths[frame.pts], due = max(1, round(length * _TICKS)), frame.pts + 1
                yield from timed(stream.encode(frame))
    yield from timed(stream.encode(None))


def _sound_packets(
    stream: AudioStream, footage: Sequence[SourceReel], window: Span
) -> Iterator[_Packet]:
    """Each AAC packet overlaps its neighbours. So a window is encoded with some of the reel on
    either side, on the same grid as every other window, and keeps only its own packets.
    """
    first, last, total = (round(time * RATE) for time in (*window, footage[-1].reel.end))
    position = max(0, first - first % _AAC_FRAME - _SOUND_OVERLAP)
    own = Span(first or -math.inf, last if last < total else math.inf)

    def owned(packets: list[_Packet]) -> list[_Packet]:
        return [packet for packet in packets if own.start <= (packet.pts or 0) < own.end]

    until = min(total, last + _SOUND_OVERLAP)
    channels = stream.codec_context.channels
    sounds = [reel_sound(*part, position, until, channels) for part in footage]
    for samples in chain.from_iterable(sounds):
        frame = sound_frame(samples, RATE)
        frame.pts, frame.time_base = position, Fraction(1, RATE)
        position += frame.samples
        yield from owned(stream.encode(frame))
    yield from owned(stream.encode(None))


def _decoding_time(packet: _Packet) -> float:
    return float((packet.dts or 0) * (packet.time_base or 0))
