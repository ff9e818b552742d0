"""Decoding one video stream as far as it goes, past any damage."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.packet import Packet
from av.video.frame import VideoFrame

from indexer.media.clock import Clock, tick
from indexer.media.container import MAX_PIXELS, check_storage, video_stream
from indexer.media.damage import is_cut_short
from indexer.media.thinning import Thinner, can_thin

_MATROSKA_OVERHEAD = 512  # more bytes than this between two packets are not headers
_LOSS_SHOWS_WITHIN = 32  # frames; reordering and threads put an error ahead of its gap
_GAP = 1.5  # frame lengths


class Decoder:
    """One pass over the video of an open file, from its beginning unless told otherwise."""

    def __init__(self, path: Path, container: InputContainer, *, rough: bool, threads: int) -> None:
        self._path, self._container = path, container
        self.stream = video_stream(container, path.name)
        self.clock = Clock(container)
        self.from_beginning = True
        self.lost_data = False  # since the last frame
        self._skip_until: int | None = None
        self._reached = 0.0
        self._thinner: Thinner | None = None
        self._skipped: list[float] = []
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
            with suppress(av.FFmpegError):
                self.stream.decode(next(self._container.demux(self.stream)))
        self._container.seek(self.clock.stamp(seconds, self.stream), stream=self.stream)
        self.from_beginning = False

    def skip_to(self, keyframe: int) -> None:
        """Read, without decoding, up to the keyframe with this timestamp."""
        self._skip_until, self.from_beginning = keyframe, False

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
            try:
                frames = self.stream.decode(packet)
            except av.FFmpegError:
                self.lost_data = True
                continue
            for frame in frames:
                wary = _LOSS_SHOWS_WITHIN if self.lost_data else max(0, wary - 1)
                late = wary > 0 and due is not None and frame.pts is not None and frame.pts > due
                after_loss, self.lost_data = self.lost_data or late, False
                due = None if frame.pts is None else frame.pts + _GAP * frame.duration
                yield frame, after_loss

    def is_cut_short(self) -> bool:
        """Known once the last frame has been read."""
        return is_cut_short(self._path, self._container, self.stream, self._reached)

    def _packets(self) -> Iterator[Packet[Any] | None]:
        """The stream's packets, and then None to drain the decoder."""
        watch = _SkippedBytes() if self._container.format.name.startswith("matroska") else None
        started = False
        try:
            for packet in self.clock.packets():
                if not packet.size:
                    continue
                if packet.pts is not None:
                    self._reached = max(self._reached, packet.pts * tick(packet.stream))
                if watch is not None and watch.before(packet):
                    self.lost_data = True
                if packet.stream_index == self.stream.index:
                    started = started or self._starts_at(packet)
                    if started and not self._skips(packet):
                        self.lost_data |= packet.is_corrupt
                        yield packet
        except av.FFmpegError as error:
            check_storage(error)
            self.lost_data = True
        yield None

    def _skips(self, packet: Packet[Any]) -> bool:
        if self._thinner is None or packet.pts is None or not self._thinner.drops(packet):
            return False
        self._skipped.append(self.clock.seconds(packet.pts, self.stream))
        return True

    def _starts_at(self, packet: Packet[Any]) -> bool:
        if self.from_beginning:
            return True
        return packet.is_keyframe and self._skip_until in (None, packet.pts)


class _SkippedBytes:
    """FFmpeg steps over a damaged stretch of Matroska without an error. The positions tell."""

    def __init__(self) -> None:
        self._end: int | None = None
        self._time = 0.0

    def before(self, packet: Packet[Any]) -> bool:
        if packet.pos is None or packet.pts is None:
            return False
        time, length = packet.pts * tick(packet.stream), packet.duration or 0
        skipped = self._end is not None and packet.pos - self._end > _MATROSKA_OVERHEAD
        late = time > self._time + _GAP * length * tick(packet.stream)
        # Laced packets share one position, and follow each other in their block.
        self._end = max(packet.pos, self._end or 0) + packet.size
        self._time = max(time, self._time)
        return skipped and late and packet.is_keyframe
