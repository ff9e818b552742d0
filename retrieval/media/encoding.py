"""Encoding frames and sound afresh. Nothing of the source comes through but pixels and samples."""

import math
from collections.abc import Callable, Generator, Mapping
from fractions import Fraction
from typing import NamedTuple

import av
from av.video.codeccontext import VideoCodecContext
from av.video.frame import PictureType
from av.video.reformatter import VideoReformatter

from catalog.spans import starts_inside
from catalog.storage.locations import Location
from catalog.vocabulary import Span
from indexer.media import aac, h264
from indexer.media.pictures import Frame
from retrieval.media.canvas import Canvas
from retrieval.media.copying import CodedFrame
from retrieval.media.cuts import sound_slots
from retrieval.media.frames import piece_frames
from retrieval.media.reel import Piece, Reel
from retrieval.media.sound import RATE, reel_sound, sound_frame

BITS_PER_CHANNEL = 96_000
_TICKS = 1_000_000  # a second; frames' times are whole microseconds
_SOUND_OVERLAP = 6 * aac.FRAME


class Coding(NamedTuple):
    encoder: str
    options: Mapping[str, str]
    longest_frame: float = math.inf  # seconds; a frame on show for longer is repeated


def x264(preset: str, quality: int, *more: str, longest_frame: float = math.inf) -> Coding:
    """Frames come out in the order of showing."""
    parameters = ":".join(["bframes=0", *more])
    options = {"preset": preset, "crf": str(quality), "x264-params": parameters}
    return Coding("libx264", options, longest_frame)


def edge_coding(quantiser: int, set_id: int, longest_frame: float = math.inf) -> Coding:
    """For frames between copied ones: quick, at the price of more bits for a few seconds.

    It is of the High profile, as most sources are. Threads that share a frame allocate less.
    A constant quantiser spares the analysis of each frame, which takes as long as coding it.
    """
    parameters = f"sps-id={set_id}", "8x8dct=1", "sliced-threads=1", "sync-lookahead=0"
    return x264("ultrafast", quantiser, f"qp={quantiser}", *parameters, longest_frame=longest_frame)


class FrameEncoder:
    def __init__(self, canvas: Canvas, rate: Fraction, coding: Coding) -> None:
        codec = av.CodecContext.create(coding.encoder, "w")
        assert isinstance(codec, VideoCodecContext)
        codec.time_base, codec.framerate = Fraction(1, _TICKS), rate
        codec.options, codec.thread_type = dict(coding.options), "AUTO"
        canvas.describe_to(codec)
        self._codec, self._canvas, self._reformatter = codec, canvas, VideoReformatter()
        self.coding, self._due = coding, 0

    def encode(
        self, frame: Frame | None, times: list[float], is_entry: bool = False
    ) -> list[CodedFrame]:
        """Show a frame, or black, at each of these times. What comes out may be earlier ones."""
        packets = []
        drawn = self._canvas.draw(frame, self._reformatter)
        for time in times:
            drawn.pts = max(round(time * _TICKS), self._due)
            drawn.time_base, self._due = Fraction(1, _TICKS), drawn.pts + 1
            drawn.pict_type = PictureType.I if is_entry else PictureType.NONE
            packets += self._codec.encode(drawn)
        return [self._coded(packet) for packet in packets]

    def finish(self) -> list[CodedFrame]:
        return [self._coded(packet) for packet in self._codec.encode(None)] if self._due else []

    def _coded(self, packet: "av.Packet[av.VideoStream]") -> CodedFrame:
        data = bytes(packet)
        if self._codec.name == "libx264":  # captions ride on a frame, and x264 writes them again
            sets, slices = h264.sets_and_slices(data)
            data = h264.with_start_codes(sets + slices)
        return CodedFrame((packet.pts or 0) / _TICKS, packet.is_keyframe, data)


def encoded_frames(
    source: Location,
    piece: Piece,
    window: Span,
    encoder: FrameEncoder,
    check: Callable[[], None],
) -> Generator[CodedFrame, None, None]:
    """The frames that begin in a window of play time. Windows that adjoin share and miss none.

    `check` is called for each frame, and may raise to stop the work.
    """
    for showing in piece_frames(source, piece, window):
        check()
        repeats = max(1, math.ceil(showing.play.duration / encoder.coding.longest_frame - 0.01))
        length = showing.play.duration / repeats
        first, last = (
            ((time - showing.play.start) / length for time in window) if length else (0, 0)
        )
        near = range(max(0, math.floor(first)), min(repeats, math.ceil(last) + 1))
        starts = (showing.play.start + repeat * length for repeat in near)
        if times := [start for start in starts if starts_inside(start, window)]:
            yield from encoder.encode(showing.frame, times)
    yield from encoder.finish()


def encoded_sound(source: Location, reel: Reel, window: Span, channels: int) -> list[bytes]:
    """A packet of AAC for each slot of the window.

    Each overlaps its neighbours, so some of the reel on either side is encoded too, and dropped.
    """
    slots, encoder = sound_slots(window, RATE), aac.AacFormat(RATE, channels).encoder()
    encoder.bit_rate, encoder.options = BITS_PER_CHANNEL * channels, {"aac_coder": "fast"}
    position = max(0, slots.start * aac.FRAME - _SOUND_OVERLAP)
    until = min(round(reel.end * RATE), slots.stop * aac.FRAME + _SOUND_OVERLAP)
    packets = []
    for samples in reel_sound(source, reel, position, until, channels):
        frame = sound_frame(samples, RATE)
        frame.pts, frame.time_base = position, Fraction(1, RATE)
        position += frame.samples
        packets += encoder.encode(frame)
    packets += encoder.encode(None)
    return [bytes(packet) for packet in packets if (packet.pts or 0) // aac.FRAME in slots]
