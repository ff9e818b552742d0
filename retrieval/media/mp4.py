"""An ordinary MP4, written from front to back so that it can be sent meanwhile (ISO/IEC 14496-12).

FFmpeg must either go back to state the size of the data, or write fragments, in which many players
cannot seek. Here the data lies in several boxes, each of known size, and the index comes last.
"""

import struct
from array import array
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from av.audio.stream import AudioStream
from av.packet import Packet
from av.stream import Stream

from catalog.words import Line
from indexer.media import aac, h264
from retrieval.media.tracks import TICKS

_OPENING = b"\0\0\0\x1cftypisom\0\0\2\0isomiso2mp41"
_LARGEST_BOX = 8 << 20  # bytes of data; boxes double up to it, so the first leave at once
_UPRIGHT = struct.pack(">9i", 1 << 16, 0, 0, 0, 1 << 16, 0, 0, 0, 1 << 30)
_FIRST_REFERENCE = bytes(7) + b"\1"  # how each description of samples begins
_NO_CAPTION = b"\0\0"


class Mp4Writer:
    """Takes H.264 with start codes, AAC and timed text. Each track begins at time 0 or before."""

    def __init__(
        self,
        write: Callable[[bytes], object],
        size: tuple[int, int],
        end: float,
        chapters: Sequence[Line] = (),
    ) -> None:
        self._write, self._size, self._end, self._chapters = write, size, end, chapters
        self._tracks: dict[Stream, _Track] = {}
        self._pending: list[bytes] = []
        self._box_start = len(_OPENING)
        self._position = self._box_start + 8
        write(_OPENING)

    def mux(self, packets: Iterable["Packet[Any]"]) -> None:
        """Packets of one stream that come together make a chunk."""
        previous = None
        for packet in packets:
            if (track := self._tracks.get(packet.stream)) is None:
                track = self._tracks[packet.stream] = _Track(packet.stream, packet.time_base)
            if track is not previous:
                track.chunks.extend((self._position, len(track.sizes)))
            for data in track.add(packet):
                self._pending.append(data)
                self._position += len(data)
            previous = track
        if self._position - self._box_start >= min(self._box_start, _LARGEST_BOX):
            self._flush()

    def close(self) -> None:
        self._flush()
        length = round(self._end * TICKS)
        tracks = sorted(self._tracks.values(), key=lambda track: track.stream.index)
        rates = struct.pack(">16xIQih10x", TICKS, length, 1 << 16, 1 << 8)
        header = _full(b"mvhd", rates, _UPRIGHT, struct.pack(">24xI", len(tracks) + 1), version=1)
        boxes = (track.box(n, self._size, length) for n, track in enumerate(tracks, 1))
        self._write(_box(b"moov", header, *boxes, _chapter_list(self._chapters)))

    def _flush(self) -> None:
        if self._pending:
            self._write(_box(b"mdat", *self._pending))
            self._pending, self._box_start = [], self._position
            self._position += 8


class _Track:
    def __init__(self, stream: Stream, unit: Fraction) -> None:
        self.stream, self._kind, self._rate = stream, stream.type, round(1 / unit)
        self.chunks = array("q")  # the offset and the first sample of each
        self.sizes, self._decoded, self._delays, self._entries = (array("q") for _ in range(4))
        self._reached = 0
        self._sets: list[bytes] = []

    def add(self, packet: "Packet[Any]") -> list[bytes]:
        """The samples to write."""
        data, decoded, samples = bytes(packet), packet.dts or 0, []
        if self._kind == "video":
            sets, slices = h264.sets_and_slices(data)
            data, self._sets = h264.with_lengths(sets + slices), self._sets or sets
            if packet.is_keyframe:
                self._entries.append(len(self.sizes) + 1)
        elif self._kind == "subtitle" and decoded > self._reached:
            samples.append(self._note(_NO_CAPTION, self._reached, 0))
        self._reached = decoded + (packet.duration or 0)
        return [*samples, self._note(data, decoded, (packet.pts or 0) - decoded)]

    def _note(self, data: bytes, decoded: int, delay: int) -> bytes:
        self.sizes.append(len(data))
        self._decoded.append(decoded)
        self._delays.append(delay)
        return data

    def box(self, number: int, size: tuple[int, int], film_length: int) -> bytes:
        first, is_sound = self._decoded[0], self._kind == "audio"
        length = film_length
        if self._kind == "subtitle":
            length = min(self._reached * TICKS // self._rate, film_length)
        width, height = (0, 0) if is_sound else size
        place = struct.pack(">16xI4xQ12xh2x", number, length, is_sound << 8)
        shape = struct.pack(">II", width << 16, height << 16)
        edit = _full(b"elst", struct.pack(">IQqi", 1, length, -first, 1 << 16), version=1)
        letters = self.stream.metadata.get("language", "und").encode()
        language = sum(letter - 0x60 << 10 - 5 * at for at, letter in enumerate(letters))
        timing = struct.pack(">16xIQH2x", self._rate, self._reached - first, language)
        handler, heading, description = self._description(size)
        references = _full(b"dref", b"\0\0\0\1", _full(b"url ", flags=1))
        tables = _box(b"stbl", _full(b"stsd", b"\0\0\0\1", description), *self._tables())
        media = (
            _full(b"mdhd", timing, version=1),
            _full(b"hdlr", bytes(4), handler, bytes(13)),
            _box(b"minf", heading, _box(b"dinf", references), tables),
        )
        header = _full(b"tkhd", place, _UPRIGHT, shape, version=1, flags=3)
        return _box(b"trak", header, _box(b"edts", edit), _box(b"mdia", *media))

    def _tables(self) -> Iterable[bytes]:
        offsets, firsts = np.array(self.chunks).reshape(-1, 2).T
        counts, ones = np.diff(firsts, append=len(self.sizes)), np.ones_like(firsts)
        yield _table(b"stts", _runs(np.diff(self._decoded, append=self._reached)))
        if self._kind == "video":
            yield _table(b"ctts", _runs(np.array(self._delays)))
            yield _table(b"stss", np.array(self._entries))
        yield _table(b"stsc", np.column_stack([ones.cumsum(), counts, ones]))
        sizes = np.array([0, len(self.sizes), *self.sizes], ">u4")
        yield _full(b"stsz", sizes.tobytes())
        yield _table(b"co64", offsets, ">u8")

    def _description(self, size: tuple[int, int]) -> tuple[bytes, bytes, bytes]:
        """The kind of handler, its header, and how the samples are coded."""
        if self._kind == "video":
            picture = struct.pack(">16xHHII4xH32xHh", *size, 72 << 16, 72 << 16, 1, 24, -1)
            coding = _box(b"avcC", h264.configuration(list(dict.fromkeys(self._sets))))
            entry = _box(b"avc1", _FIRST_REFERENCE, picture, coding)
            return b"vide", _full(b"vmhd", bytes(8), flags=1), entry
        if isinstance(self.stream, AudioStream):
            form = aac.AacFormat(self._rate, self.stream.channels)
            sound = struct.pack(">8xHH4xI", form.channels, 16, form.rate << 16)
            # Descriptors of the stream, of its decoder (AAC) and of its packets (ISO/IEC 14496-1).
            decoder = b"\x04\x11\x40\x15" + bytes(11) + b"\x05\x02" + form.configuration()
            coding = _full(b"esds", b"\x03\x19\0\0\0", decoder, b"\x06\x01\x02")
            return b"soun", _full(b"smhd", bytes(4)), _box(b"mp4a", _FIRST_REFERENCE, sound, coding)
        # Centred at the bottom, in white (3GPP TS 26.245).
        style = struct.pack(">4xbb12x4xHBB4B", 1, -1, 1, 0, 18, 255, 255, 255, 255)
        fonts = _box(b"ftab", b"\0\1\0\1\x0aSans-Serif")
        return b"sbtl", _full(b"nmhd"), _box(b"tx3g", _FIRST_REFERENCE, style, fonts)


def _chapter_list(chapters: Sequence[Line]) -> bytes:
    """Nero's box, as FFmpeg writes it: one byte counts the chapters, and one a title's bytes."""
    entries = []
    for start, _, title in chapters[:255]:
        cut = title.encode()[:255].decode(errors="ignore").encode()
        entries.append(struct.pack(">QB", round(start * 1e7), len(cut)) + cut)
    listed = _full(b"chpl", struct.pack(">4xB", len(entries)), *entries, version=1)
    return _box(b"udta", listed) if entries else b""


def _runs(values: np.ndarray) -> np.ndarray:
    """Rows of a count and a value."""
    starts = np.flatnonzero(np.diff(values, prepend=values[0] - 1))
    return np.column_stack([np.diff(starts, append=len(values)), values[starts]])


def _table(name: bytes, rows: np.ndarray, number: str = ">u4") -> bytes:
    return _full(name, len(rows).to_bytes(4), rows.astype(number).tobytes())


def _full(name: bytes, *parts: bytes, version: int = 0, flags: int = 0) -> bytes:
    return _box(name, (version << 24 | flags).to_bytes(4), *parts)


def _box(name: bytes, *parts: bytes) -> bytes:
    return b"".join([(8 + sum(map(len, parts))).to_bytes(4), name, *parts])
