"""Noticing that part of a file is missing, and saying where."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from av.container import InputContainer
from av.packet import Packet
from av.video.stream import VideoStream

from catalog.storage.locations import Location
from indexer.media.clock import tick

GAP = 1.5  # frame lengths; a frame that comes later than this follows missing ones
LOSS_SHOWS_WITHIN = 32  # frames; reordering and threads put an error ahead of its gap
_MATROSKA_OVERHEAD = 512  # more bytes than this between two packets are not headers
_SHORTFALL = 1.0  # seconds by which a whole file may fall short of its stated duration
_ABSURD = 1000  # a stated duration this many times the real one is a muxer's mistake
_TRANSPORT_PACKET_SIZES = (188, 192, 204)
_MATROSKA_SEGMENT = bytes.fromhex("18538067")


class NotUnderstood(Exception):
    """A bitstream is broken, or uses something that is not parsed here."""


@dataclass(slots=True)
class Damage:
    """What went wrong in one pass over a file. Times are in seconds."""

    first_fault: float | None = None
    last_fault: float = 0.0
    cut_short_at: float | None = None

    def note_fault(self, time: float) -> None:
        if self.first_fault is None:
            self.first_fault = time
        self.last_fault = time

    def describe(self) -> str | None:
        """In words, or None for a whole file."""
        findings = []
        if self.first_fault is not None and not self._only_the_torn_end(self.first_fault):
            first, last = _clock_time(self.first_fault), _clock_time(self.last_fault)
            findings.append(
                f"damaged at {first}" if first == last else f"damaged between {first} and {last}"
            )
        if self.cut_short_at is not None:
            findings.append(f"cut short at {_clock_time(self.cut_short_at)}")
        return ", and ".join(findings) or None

    def _only_the_torn_end(self, fault: float) -> bool:
        return self.cut_short_at is not None and fault > self.cut_short_at - _SHORTFALL


class SkippedBytes:
    """FFmpeg steps over a damaged stretch of Matroska without an error. The positions tell."""

    def __init__(self) -> None:
        self._end: int | None = None
        self._time = 0.0

    def before(self, packet: Packet[Any]) -> bool:
        if packet.pos is None or packet.pts is None:
            return False
        time, length = packet.pts * tick(packet.stream), packet.duration or 0
        skipped = self._end is not None and packet.pos - self._end > _MATROSKA_OVERHEAD
        late = time > self._time + GAP * length * tick(packet.stream)
        # Laced packets share one position, and follow each other in their block.
        self._end = max(packet.pos, self._end or 0) + packet.size
        self._time = max(time, self._time)
        return skipped and late and packet.is_keyframe


def is_cut_short(
    path: Location, container: InputContainer, stream: VideoStream, reached: float
) -> bool:
    """Whether the file promises more than it holds. Its packets `reached` this many seconds.

    A stated duration may be wrong, so stated sizes decide in the formats that have them.
    """
    size = container.size or 0
    match container.format.name.split(",")[0]:
        case "mov":
            entries = stream.index_entries
            return len(entries) > 0 and entries[-1].pos + entries[-1].size > size
        case "matroska":
            return _matroska_size(_opening(path)) > size
        case "avi":
            stated = int.from_bytes(_opening(path)[4:8], "little")
            length = (stream.duration or 0) * tick(stream)  # frames are timed by their count
            return size < stated < 0xFFFFFFFF or reached + _SHORTFALL < length < reached * _ABSURD
        case "mpegts":
            return all(size % packet for packet in _TRANSPORT_PACKET_SIZES)
        case "asf" | "flv" | "mxf" | "rm":
            return reached + _SHORTFALL < (container.duration or 0) / 1e6 < reached * _ABSURD
        case _:
            return False


def _opening(path: Location) -> bytes:
    with path.open("rb") as file:
        return file.read(256)


def _matroska_size(opening: bytes) -> int:
    """Where the segment says that it ends; 0 for a live recording, which does not say."""
    header, found, rest = opening.partition(_MATROSKA_SEGMENT)
    if not rest:
        return 0
    width = 9 - rest[0].bit_length()  # an EBML integer's leading zeros give its length
    unknown = (1 << 7 * width) - 1
    length = int.from_bytes(rest[:width], "big") & unknown
    return 0 if length == unknown else len(header) + len(found) + width + length


def _clock_time(seconds: float) -> str:
    minutes, tenths = divmod(int(seconds * 10), 600)
    return f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}"
