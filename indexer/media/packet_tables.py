"""Where a file's packets lie, when they play, and which are understood well enough to copy.

One pass makes the tables, with no decoding. After it, copying needs no demuxer.
"""

from __future__ import annotations

from array import array
from contextlib import suppress
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from av.audio.stream import AudioStream
from av.packet import Packet
from av.video.stream import VideoStream
from numpy.lib.recfunctions import unstructured_to_structured
from numpy.typing import NDArray

from catalog.storage.locations import Location
from catalog.vocabulary import Progress
from indexer.media import aac, h264
from indexer.media.clock import Clock
from indexer.media.container import ignoring_damage, open_container, sound_streams, video_stream
from indexer.media.damage import NotUnderstood

# A row for each packet, in the order of decoding.
PICTURE_ROW = np.dtype(
    [
        ("time", "<f8"),
        ("shown", "<f8"),  # the same times, sorted
        ("offset", "<i8"),
        ("size", "<i4"),
        ("is_understood", "?"),
        ("is_entry", "?"),  # it and all later frames are shown after, and need no, earlier ones
        ("is_exit", "?"),  # it and all earlier frames are shown before the later ones
    ]
)
# A row for each packet that can be copied. `sample` counts from time 0.
# The sound lies between the bits `start` and `end`; around it may be fill and data.
SOUND_ROW = np.dtype(
    [("sample", "<i8"), ("offset", "<i8"), ("size", "<u2"), ("start", "<u2"), ("end", "<u2")]
)

_FORMATS = ("mov", "matroska", "flv")  # they state times of showing, and keep a packet in one piece
_HEADER_BYTES = 64  # at most, between where a container says that a packet is and its first byte
_JITTER = 0.002  # seconds by which a coarse clock may misplace a packet of sound
_PACKETS_PER_BREAK = 500  # sound whose timestamps jump more often than this is laid out anew
_RUN_IN = 3  # packets; more before time 0 are sound that an editor has trimmed off
_PACKETS_PER_REPORT = 4096


class PictureTable(NamedTuple):
    rows: NDArray[np.void]
    sets: bytes  # the parameter sets, with start codes


class SoundTable(NamedTuple):
    rows: NDArray[np.void]
    form: aac.AacFormat
    margin: int  # samples that a copied packet keeps clear of withheld time


NO_PICTURES = PictureTable(np.zeros(0, PICTURE_ROW), b"")


class PictureRows:
    """Collects H.264 packets."""

    def __init__(self, sets: list[bytes]) -> None:
        self._sets, self._parser = sets, h264.PictureParser(sets)
        self._times, self._numbers = array("d"), array("q")

    def add(self, packet: bytes, time: float, offset: int | None) -> None:
        """One without an `offset` in the file is never copied."""
        numbers = 0, 0, 0, 0
        with suppress(NotUnderstood):
            start, size, is_idr, order = self._parser.parse(packet)
            numbers = numbers if offset is None else (offset + start, size, is_idr, order)
        self._times.append(time)
        self._numbers.extend(numbers)

    def table(self) -> PictureTable:
        time = np.array(self._times)
        offset, size, is_idr, order = np.array(self._numbers).reshape(-1, 4).T
        rows = np.zeros(len(time), PICTURE_ROW)
        by_time, group = np.argsort(time, kind="stable"), np.cumsum(is_idr)
        shown = time[by_time]
        rows["time"], rows["shown"], rows["offset"], rows["size"] = time, shown, offset, size
        rows["is_exit"] = np.maximum.accumulate(time) == shown
        rows["is_entry"] = (is_idr == 1) & (time == shown) & np.roll(rows["is_exit"], 1)
        # Where the container's times and the bitstream's order differ, neither can be trusted.
        known = by_time[size[by_time] > 0]
        goes_back = (np.diff(order[known]) <= 0) & (np.diff(group[known]) == 0)
        doubtful = [group[known[1:][goes_back]]]
        clashes = np.flatnonzero((np.diff(shown) <= 0) | (np.diff(group[by_time]) < 0))
        doubtful += [group[by_time[clashes]], group[by_time[clashes + 1]]]
        rows["is_understood"] = (size > 0) & ~np.isin(group, np.concatenate(doubtful))
        return PictureTable(rows, h264.with_start_codes(self._sets))


class _SoundRows:
    """Collects AAC packets. One that is not understood leaves the whole track to be encoded."""

    def __init__(self, form: aac.AacFormat) -> None:
        from indexer.media.aac_syntax import sound_bits  # numba is slow to import

        self._form, self._sound_bits, self._numbers = form, sound_bits, array("q")
        self._is_understood = True
        self._due: int | None = None
        self._breaks = self._early = self._jitter = 0

    def add(self, packet: bytes, time: float, offset: int | None) -> None:
        sample = round(time * self._form.rate)
        if self._due is not None and abs(sample - self._due) <= _JITTER * self._form.rate:
            self._jitter, sample = max(self._jitter, abs(sample - self._due)), self._due
        elif self._due is not None:
            self._breaks += 1
            self._is_understood &= sample > self._due - aac.FRAME
        self._due = sample + aac.FRAME
        self._early += sample < 0
        try:
            start, end = self._sound_bits(self._form, packet[: aac.LARGEST_PACKET])
        except NotUnderstood:
            self._is_understood = False
            return
        if offset is not None and sample >= (2 * aac.FRAME if self._early > _RUN_IN else 0):
            self._numbers.extend((sample, offset, (end + 7) // 8, start, end))

    def table(self) -> SoundTable | None:
        columns = np.array(self._numbers).reshape(-1, len(SOUND_ROW.names or ()))
        rows = unstructured_to_structured(columns, SOUND_ROW)
        is_steady = self._breaks <= len(rows) // _PACKETS_PER_BREAK
        if not (self._is_understood and is_steady and len(rows)):
            return None
        return SoundTable(rows, self._form, 2 * aac.FRAME + self._jitter)


def read_tables(path: Location, progress: Progress) -> tuple[PictureTable, SoundTable | None]:
    """Of the pictures and the sound that `read_frames` and `sound_streams` would choose."""
    with open_container(path) as container, path.open("rb", buffering=0) as file:
        video, sounds = video_stream(container, path.name), sound_streams(container)
        pictures = _picture_rows(video)
        sound = _sound_rows(sounds[0]) if len(sounds) == 1 else None
        tracks = {video.index: pictures, **{stream.index: sound for stream in sounds}}
        if not (pictures or sound) or not container.format.name.startswith(_FORMATS):
            return NO_PICTURES, None
        clock, reached = Clock(container), dict.fromkeys(tracks, 0)
        with ignoring_damage():
            for count, packet in enumerate(clock.packets()):
                if count % _PACKETS_PER_REPORT == 0:
                    progress((packet.pos or 0) / (container.size or 1))
                index, data = packet.stream_index, bytes(packet)
                if data and (track := tracks.get(index)):
                    offset = _offset(file, packet, data, reached[index])
                    if packet.pts is None or (offset is None and track is sound):
                        return NO_PICTURES, None
                    reached[index] = (offset or 0) + len(data)
                    is_intact = not (packet.is_discard or packet.is_corrupt)
                    time = clock.seconds(packet.pts, packet.stream)
                    track.add(data, time, offset if is_intact else None)
                    if packet.has_sidedata("new_extradata"):
                        tracks[index] = None  # the container changes the coding on the way
            if not clock.spliced:
                return (
                    pictures.table() if pictures and tracks[video.index] else NO_PICTURES,
                    sound.table() if sound and tracks[sounds[0].index] else None,
                )
    return NO_PICTURES, None


def _picture_rows(stream: VideoStream) -> PictureRows | None:
    with suppress(NotUnderstood):
        if stream.codec_context.name == "h264":
            return PictureRows(h264.stated_sets(stream.codec_context.extradata or b""))
    return None


def _sound_rows(stream: AudioStream) -> _SoundRows | None:
    form = aac.AacFormat.of(stream)
    return form and _SoundRows(form)


def _offset(file: BinaryIO, packet: Packet[Any], data: bytes, previous_end: int) -> int | None:
    """Where the file holds these very bytes. Laced packets share a position, and follow on."""
    for start in () if packet.pos is None else (packet.pos, previous_end):
        file.seek(start)
        there = file.read(_HEADER_BYTES + len(data))
        if (skip := there.find(data[:_HEADER_BYTES])) >= 0 and there.startswith(data, skip):
            return start + skip
    return None
