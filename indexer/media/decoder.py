"""Decoding one video stream from any time and past any damage. Seeking moves no frame's time."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import av
from av.container import InputContainer
from av.packet import Packet
from av.video.frame import VideoFrame

from catalog.storage.interface import storage_of
from catalog.storage.locations import Location
from indexer.media.clock import Clock, tick
from indexer.media.container import (
    MAX_PIXELS,
    check_memory,
    check_resources,
    ignoring_damage,
    open_container,
    sound_streams,
    video_stream,
)
from indexer.media.damage import GAP, LOSS_SHOWS_WITHIN, SkippedBytes, is_cut_short
from indexer.media.thinning import Thinner, can_thin

_STEPS_BACK = (0.0, 1.0, 4.0, 16.0, 64.0, 256.0)  # seconds before a wanted time


class Decoder:
    """One pass over the video of an open file, from its beginning unless told otherwise."""

    def __init__(
        self, path: Location, container: InputContainer, *, rough: bool, threads: int
    ) -> None:
        self.path, self._container = path, container
        self.stream = video_stream(container, path.name)
        self.clock = Clock(container)
        self.from_beginning = True
        self.lost_data = False  # since the last frame
        self.sound_end = 0.0  # of the packets that have gone by
        self._sound = {stream.index for stream in sound_streams(container)}
        self._skip_until: int | None = None
        self._reached = 0.0
        self._thinner: Thinner | None = None
        self._skipped: list[float] = []
        self._wanted_from: int | None = None
        self._latest_unwanted: int | None = None
        # AVI stores only the order of decoding, and FFmpeg's guess at the other is often wrong.
        self._by_decoding_time = container.format.name == "avi"
        codec = self.stream.codec_context
        self.opening_size = codec.width, codec.height
        codec.thread_type, codec.thread_count = "AUTO", threads
        codec.options = {"max_pixels": str(MAX_PIXELS)}
        if rough:
            codec.options |= {"skip_loop_filter": "all", "flags2": "+fast"}

    def seek(self, seconds: float) -> None:
        """Jump to a keyframe near this time. Containers do not promise on which side of it."""
        if self.stream.codec_context.name == "h264":
            # Only the first packet names the encoder, whose known faults the decoder makes good.
            with ignoring_damage():
                self.stream.decode(next(self._container.demux(self.stream)))
        self._container.seek(self.clock.stamp(seconds, self.stream), stream=self.stream)
        self.from_beginning = False

    def skip_to(self, keyframe: int) -> None:
        """Read, without decoding, up to the keyframe with this timestamp."""
        self._skip_until, self.from_beginning = keyframe, False

    def hurry_to(self, seconds: float) -> None:
        """Before the frame on show then, decode only those that others refer to."""
        if self.stream.codec_context.name == "h264" and not self._by_decoding_time:
            self._wanted_from = self.clock.stamp(seconds, self.stream)

    def thin(self, skipped: list[float]) -> None:
        """Where the coding allows, leave out single frames, and add their times to `skipped`."""
        if can_thin(self.stream) and not self._by_decoding_time:
            self._thinner, self._skipped = Thinner(), skipped

    def time_of(self, frame: VideoFrame) -> float | None:
        stamp = frame.dts if self._by_decoding_time or frame.pts is None else frame.pts
        return None if stamp is None else self.clock.seconds(stamp, self.stream)

    def frames(self) -> Iterator[tuple[VideoFrame, bool]]:
        """Each frame, and whether data was lost just before it."""
        wary = 0
        due = None
        for packet in self._packets():
            if self._wanted_from is not None:
                is_over = packet is not None and self._is_over(packet, self._wanted_from)
                self.stream.codec_context.skip_frame = "NONREF" if is_over else "DEFAULT"
            try:
                frames = self.stream.decode(packet)
            except av.FFmpegError as error:
                check_resources(error)
                self._check_memory()
                self.lost_data = True
                continue
            if packet is None:  # a decoder's threads may drop frames without an error
                self._check_memory()
            for frame in frames:
                late = due is not None and frame.pts is not None and frame.pts > due
                if frame.is_corrupt or (late and not self._follows_skipped(frame)):
                    self._check_memory()
                wary = LOSS_SHOWS_WITHIN if self.lost_data else max(0, wary - 1)
                after_loss, self.lost_data = self.lost_data or (late and wary > 0), False
                due = None if frame.pts is None else frame.pts + GAP * frame.duration
                yield frame, after_loss

    def is_cut_short(self) -> bool:
        """Known once the last frame has been read."""
        return is_cut_short(self.path, self._container, self.stream, self._reached)

    def _is_over(self, packet: Packet[Any], by: int) -> bool:
        """Whether another frame, which has gone by already, takes its place before that time."""
        if packet.pts is None or packet.pts >= by:
            return False
        if self._latest_unwanted is None or packet.pts >= self._latest_unwanted:
            self._latest_unwanted = packet.pts
        return packet.pts < self._latest_unwanted

    def _check_memory(self) -> None:
        codec = self.stream.codec_context
        check_memory(codec.width * codec.height or MAX_PIXELS)

    def _packets(self) -> Iterator[Packet[Any] | None]:
        """The stream's packets, and then None to drain the decoder."""
        watch = SkippedBytes() if self._container.format.name.startswith("matroska") else None
        started = False
        try:
            for packet in self.clock.packets():
                if not packet.size:
                    continue
                if packet.pts is not None:
                    self._reached = max(self._reached, packet.pts * tick(packet.stream))
                    if packet.stream_index in self._sound:
                        end = packet.pts + (packet.duration or 0)
                        self.sound_end = self.clock.seconds(end, packet.stream)
                if watch is not None and watch.before(packet):
                    self.lost_data = True
                if packet.stream_index == self.stream.index:
                    started = started or self._starts_at(packet)
                    if started and not self._skips(packet):
                        self.lost_data |= packet.is_corrupt
                        yield packet
        except av.FFmpegError as error:
            check_resources(error)
            self.lost_data = True
        yield None

    def _skips(self, packet: Packet[Any]) -> bool:
        if self._thinner is None or packet.pts is None or not self._thinner.drops(packet):
            return False
        self._skipped.append(self.clock.seconds(packet.pts, self.stream))
        return True

    def _follows_skipped(self, frame: VideoFrame) -> bool:
        if not self._skipped or frame.pts is None:
            return False
        return self.clock.seconds(frame.pts - frame.duration, self.stream) in self._skipped[-32:]

    def _starts_at(self, packet: Packet[Any]) -> bool:
        if self.from_beginning:
            return True
        return packet.is_keyframe and self._skip_until in (None, packet.pts)


def decoders_towards(
    path: Location, start: float, *, rough: bool, threads: int
) -> Generator[Decoder, None, None]:
    """Decoders placed ever earlier before `start`, to try in turn; the last at the beginning."""
    for back in _STEPS_BACK:
        if start <= back:
            break
        with open_container(path) as container:
            decoder = Decoder(path, container, rough=rough, threads=threads)
            if _move_to(decoder, path, start - back):
                yield decoder
    with open_container(path) as container:
        yield Decoder(path, container, rough=rough, threads=threads)


def _move_to(decoder: Decoder, path: Location, time: float) -> bool:
    with ignoring_damage():
        if decoder.clock.may_splice:
            index = _keyframe_index(path, storage_of(path).state_read(path))
            earlier = [keyframe for keyframe in index.keyframes if keyframe[0] <= time]
            if len(earlier) < 2:
                return False
            time, stamp = earlier[-1]
            if index.spliced:  # timestamps repeat, so only counting from the start is sure
                decoder.skip_to(stamp)
                return True
        decoder.seek(time)
        return True
    return False


class _KeyframeIndex(NamedTuple):
    spliced: bool
    keyframes: list[tuple[float, int]]  # time and timestamp, of those that have one


@lru_cache(maxsize=64)
def _keyframe_index(path: Location, _state: str) -> _KeyframeIndex:
    """Reads the packets without decoding them, once for each version of a file."""
    with open_container(path) as container:
        stream, clock = video_stream(container, path.name), Clock(container)
        keyframes = [
            (clock.seconds(packet.pts, stream), packet.pts)
            for packet in clock.packets()
            if packet.stream is stream and packet.is_keyframe and packet.pts is not None
        ]
        return _KeyframeIndex(clock.spliced, keyframes)
