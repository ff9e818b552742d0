"""The time that a player shows, for the packets of one file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from av.container import InputContainer
from av.packet import Packet
from av.stream import Stream
from av.video.stream import VideoStream

from indexer.media.container import moving_pictures

LEAST_OVERHANG = 0.25  # seconds of sound before or after the pictures; less is a codec's padding
LONGEST_GAP = 6 * 3600.0  # seconds; more is a broken timestamp
_JUMP_BACK = 0.25  # seconds; less is jitter
_JUMP_AHEAD = 600.0  # less is a pause, or lost data
_BROADCAST_FORMATS = {"mpeg", "mpegts", "wtv"}
_TABULATED_FORMATS = {"avi", "mov,mp4,m4a,3gp,3g2,mj2"}
_TIMECODE = re.compile(r"(\d\d):(\d\d):(\d\d)([:;.])(\d{1,3})")


class Clock:
    """Counts seconds from the start of the file, straight across the splices of joined recordings.

    Until a splice is met, a time depends on its timestamp alone, so a reader may seek.
    """

    def __init__(self, container: InputContainer) -> None:
        self._container = container
        self._video = moving_pictures(container)
        start = (container.start_time or 0) / 1e6
        if start < 0 and self._video is not None:  # an encoder's run-in of sound is not played
            start = min(0.0, (self._video.start_time or 0) * tick(self._video))
        self._origin = start
        self._may_jump_ahead = container.format.name in _BROADCAST_FORMATS
        self._has_decoding_times = not container.format.name.startswith("matroska")
        self.may_splice = container.format.name not in _TABULATED_FORMATS
        self._splices = Counter[int]()
        self._shift: dict[int, float] = {}
        self._last: dict[int, tuple[float, float]] = {}  # each stream's latest time, and step

    @property
    def spliced(self) -> bool:
        return self._video is not None and self._splices[self._video.index] > 0

    def seconds(self, stamp: int, stream: Stream) -> float:
        return round(stamp * tick(stream) - self._origin, 6)

    def start_of(self, stream: Stream) -> float:
        """When the stream begins, by the file's header."""
        return max(
            0.0, 0.0 if stream.start_time is None else self.seconds(stream.start_time, stream)
        )

    def timecode_at_zero(self, video: VideoStream, rate: float) -> float:
        """Seconds to add to a time for an editing program, which counts by the file's timecode."""
        container = self._container
        for tags in (
            video.metadata,
            container.metadata,
            *(s.metadata for s in container.streams.data),
        ):
            if stated := _TIMECODE.fullmatch(tags.get("timecode", "")):
                hours, minutes, seconds, frames = map(int, stated.group(1, 2, 3, 5))
                minutes += 60 * hours
                frames += (60 * minutes + seconds) * round(rate)
                if stated[4] != ":":  # drop-frame: nine minutes in ten skip their first numbers
                    frames -= round(rate / 15) * (minutes - minutes // 10)
                return max(0, frames - round(self.start_of(video) * rate)) / rate
        return 0.0

    def stamp(self, seconds: float, stream: Stream) -> int:
        return round((seconds + self._origin) / tick(stream))

    def packets(self) -> Iterator[Packet[Any]]:
        """The packets of every stream, their timestamps made continuous."""
        for packet in self._container.demux():
            if self.may_splice and packet.stream.type in ("video", "audio"):
                self._join(packet)
            yield packet

    def _join(self, packet: Packet[Any]) -> None:
        index, unit = packet.stream.index, tick(packet.stream)
        stamp = packet.dts if self._has_decoding_times else packet.pts
        if stamp is not None:
            now = stamp * unit
            last, step = self._last.get(index, (now, 0.0))
            reordered = now < last and not (self._has_decoding_times or packet.is_keyframe)
            jumped = now < last - _JUMP_BACK or (self._may_jump_ahead and now > last + _JUMP_AHEAD)
            if jumped and not reordered:
                self._splices[index] += 1
                self._shift[index] = self._shift.get(index, 0.0) + last + step - now
            if not reordered:
                self._last[index] = now, (packet.duration or 0) * unit
        if self._video is not None and self._splices[index] == self._splices[self._video.index]:
            self._shift[index] = self._shift.get(self._video.index, 0.0)  # keeps lips in step
        if shift := round(self._shift.get(index, 0.0) / unit):
            packet.pts = None if packet.pts is None else packet.pts + shift
            packet.dts = None if packet.dts is None else packet.dts + shift


def tick(stream: Stream) -> float:
    """Seconds per unit of the stream's timestamps."""
    return float(stream.time_base or 1)
