"""The part of each frame that a container says to show. FFmpeg reads it, but PyAV does not tell."""

import re
import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import SEEK_END
from typing import BinaryIO, NamedTuple, TypeAlias

from av.filter import Graph
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from catalog.storage.locations import Location

_SAMPLE_ENTRY = 78  # bytes of a video sample entry before its own boxes
_SEGMENT, _TRACKS, _TRACK, _VIDEO = 0x18538067, 0x1654AE6B, 0xAE, 0xE0  # Matroska's ids
_WIDTH, _HEIGHT, _BOTTOM, _TOP, _LEFT, _RIGHT = 0xB0, 0xBA, 0x54AA, 0x54BB, 0x54CC, 0x54DD
# The key of MXF's CDCI, RGBA and MPEG picture descriptors, and the length that follows it.
_DESCRIPTOR = re.compile(
    rb"\x06\x0e\x2b\x34\x02\x53\x01.\x0d\x01\x01\x01\x01\x01[\x28\x29\x51]\x00(.)", re.DOTALL
)
_DISPLAY_TAGS, _FRAME_LAYOUT = (0x3209, 0x3208, 0x320A, 0x320B), 0x320C  # in a Rectangle's order
_IN_FIELDS = (1, 4)  # layouts whose heights are of one field
_MXF_HEADER = 1 << 18  # bytes searched


class Rectangle(NamedTuple):
    width: int
    height: int
    left: int
    top: int


class Crop:
    """Cuts a rectangle out of frames of one size and format, without copying."""

    def __init__(self, first: VideoFrame, shown: Rectangle) -> None:
        self._graph = Graph()
        self._graph.link_nodes(
            self._graph.add(
                "buffer",
                video_size=f"{first.width}x{first.height}",
                pix_fmt=first.format.name,
                time_base="1",
            ),
            self._graph.add("crop", "{}:{}:{}:{}:exact=1".format(*shown)),
            self._graph.add("buffersink"),
        ).configure()

    def apply(self, frame: VideoFrame) -> VideoFrame:
        self._graph.vpush(frame)
        return self._graph.vpull()


def stated_crop(path: Location, stream: VideoStream, width: int, height: int) -> Rectangle | None:
    """What to show of frames of this size, before any rotation. None for all of them."""
    shown, kind = None, stream.container.format.name.split(",")[0]
    with path.open("rb") as file, suppress(struct.error, ZeroDivisionError):  # a broken header
        whole = range(file.seek(0, SEEK_END))
        file.seek(0)
        if kind == "mov":
            shown = _clean_aperture(file, whole, stream.id, width, height)
        elif kind == "matroska":
            shown = _pixel_crop(file, whole, stream.container.streams.video.index(stream))
        elif kind == "mxf":
            shown = _display_rectangle(file)
    if shown is None or shown == (width, height, 0, 0) or min(shown.left, shown.top) < 0:
        return None
    fits = 0 < shown.width <= width - shown.left and 0 < shown.height <= height - shown.top
    return shown if fits else None


def stretch(stream: VideoStream, whole: tuple[int, int], shown: VideoFrame) -> float:
    """Of the pixels' shape. MXF states that of what is shown, and FFmpeg applies it to all."""
    is_mxf = stream.container.format.name == "mxf"
    return whole[0] / shown.width * shown.height / whole[1] if is_mxf else 1.0


def _clean_aperture(
    file: BinaryIO, whole: range, track_id: int, width: int, height: int
) -> Rectangle | None:
    """MP4 and QuickTime give a size, and the offset of its centre, as fractions."""
    index = next(_find(_boxes, file, whole, b"moov"), range(0))  # countless fragments may follow
    for track in _find(_boxes, file, index, b"trak"):
        header = _read(file, next(_find(_boxes, file, track, b"tkhd"), range(0)))
        version, short_id, long_id = struct.unpack_from(">B11xI4xI", header)
        if (long_id if version else short_id) != track_id:
            continue
        for entries in _find(_boxes, file, track, b"mdia", b"minf", b"stbl", b"stsd"):
            for _, entry in _boxes(file, entries[8:]):
                for aperture in _find(_boxes, file, entry[_SAMPLE_ENTRY:], b"clap"):
                    terms = struct.unpack(">8i", _read(file, aperture))
                    across, down, right, lower = (terms[i] / terms[i + 1] for i in (0, 2, 4, 6))
                    left, top = (width - across) / 2 + right, (height - down) / 2 + lower
                    return Rectangle(*map(round, (across, down, left, top)))
    return None


def _pixel_crop(file: BinaryIO, whole: range, position: int) -> Rectangle | None:
    """Matroska gives the margins. `position` counts the video tracks."""
    tracks = next(_find(_elements, file, whole, _SEGMENT, _TRACKS), range(0))
    for video in list(_find(_elements, file, tracks, _TRACK, _VIDEO))[position : position + 1]:
        stated = {name: int.from_bytes(_read(file, body)) for name, body in _elements(file, video)}
        width, height, left, right, top, bottom = (
            stated.get(name, 0) for name in (_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM)
        )
        if left or right or top or bottom:
            return Rectangle(width - left - right, height - top - bottom, left, top)
    return None


def _display_rectangle(file: BinaryIO) -> Rectangle | None:
    """MXF gives it as items of the first picture descriptor (SMPTE 377-1, G.1)."""
    header = file.read(_MXF_HEADER)
    if not (found := _DESCRIPTOR.search(header)):
        return None
    at, size = found.end(), found[1][0]
    if size > 0x80:  # then it counts the bytes of the length
        at, size = at + size - 0x80, int.from_bytes(header[at : at + size - 0x80])
    items, end = {}, at + size
    while at < end:
        tag, length = struct.unpack_from(">HH", header, at)
        items[tag] = int.from_bytes(header[at + 4 : at + 4 + length])
        at += 4 + length
    width, height, left, top = (items.get(tag, 0) for tag in _DISPLAY_TAGS)
    fields = 2 if items.get(_FRAME_LAYOUT) in _IN_FIELDS else 1
    return Rectangle(width, height * fields, left, top * fields)


# MP4 and Matroska are trees. A node has a name, and its body is a range of the file's bytes.
_Nodes: TypeAlias = Iterator[tuple[bytes | int, range]]


def _find(
    children: Callable[[BinaryIO, range], _Nodes], file: BinaryIO, body: range, *path: bytes | int
) -> Iterator[range]:
    for name, inner in children(file, body):
        if name == path[0]:
            yield from _find(children, file, inner, *path[1:]) if path[1:] else [inner]


def _boxes(file: BinaryIO, body: range) -> _Nodes:
    while len(header := _read(file, body)) >= 8:
        (size, name), skip = struct.unpack_from(">I4s", header), 8
        if size == 1:
            size, skip = int.from_bytes(header[8:16]), 16
        size = max(size or len(body), skip)
        yield name, body[skip:size]
        body = body[size:]


def _elements(file: BinaryIO, body: range) -> _Nodes:
    while len(header := _read(file, body)) >= 2:
        name_bytes = 9 - header[0].bit_length()  # the leading zeros give a number's length
        size_bytes = 9 - int.from_bytes(header[name_bytes : name_bytes + 1]).bit_length()
        skip, unknown = name_bytes + size_bytes, (1 << 7 * size_bytes) - 1
        size = int.from_bytes(header[name_bytes:skip]) & unknown
        end = len(body) if size == unknown else skip + size
        yield int.from_bytes(header[:name_bytes]), body[skip:end]
        body = body[end:]


def _read(file: BinaryIO, body: range) -> bytes:
    """The first bytes, which are enough for any header or number."""
    file.seek(body.start)
    return file.read(min(len(body), 32))
