"""H.264 and AAC as a segment of an MPEG transport stream (ITU-T H.222.0).

A copied segment costs little but this, so it is written here in bulk, not a packet at a time.
Each stream (PID) numbers its packets from 0 to 15, and a player takes a jump for lost data.
A segment is made without the one before it, so each is padded to end on 15.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from indexer.media import aac
from indexer.media.programmes import checksum
from retrieval.media.copying import CodedFrame

_PACKET, _ROOM = 188, 184  # bytes, with and without the header
_CYCLE = 16
_PROGRAMMES, _STREAMS, _VIDEO, _SOUND = 0, 0x1000, 0x100, 0x101  # PIDs
_STARTS_UNIT = 0x40  # in the second byte
_HAS_PAYLOAD, _HAS_ADAPTATION = 0x10, 0x20  # in the fourth
_IS_ENTRY, _HAS_CLOCK = 0x40, 0x10  # in an adaptation field
_TICKS = 90_000  # a second
_ORIGIN = 1.0  # seconds on the stream's clock at play time 0; the web page counts on it
# Ticks from decoding to showing: two frames of film. FFmpeg takes over 0.1 s for a jump in time.
_DELAY = 7560
_CLOCK_LEAD = 9000
_DELIMITER = b"\0\0\0\1\x09\xf0"
_SOUND_PACKETS_PER_UNIT = 8
# By its length, an adaptation field that only takes up room.
_STUFFING = [b"", b"\0", *(bytes([n - 1, 0]).ljust(n, b"\xff") for n in range(2, _ROOM))]


class Sound(NamedTuple):
    form: aac.AacFormat
    first_slot: int
    packets: list[bytes]


class _Unit(NamedTuple):
    """A PES packet, cut to the room in transport packets."""

    time: int  # when it is needed
    pid: int
    body: bytes  # the first packet's part begins with an adaptation field
    stuffed: int  # how many of its last packets do so too


def transport_stream(frames: Sequence[CodedFrame], sound: Sound | None) -> bytes:
    units = sorted([*_video_units(frames), *(_sound_units(sound) if sound else [])])
    tables = _tables(has_sound=sound is not None)
    bodies = np.frombuffer(b"".join([unit.body for unit in units]), np.uint8).reshape(-1, _ROOM)
    counts = np.array([len(unit.body) // _ROOM for unit in units], np.int64)
    pids = np.repeat([unit.pid for unit in units], counts)
    ends = np.cumsum(counts)
    flags = np.full(len(pids), _HAS_PAYLOAD)
    flags[ends - counts] |= _HAS_ADAPTATION
    stuffed = np.array([unit.stuffed for unit in units], np.int64)
    for back in range(stuffed.max(initial=0)):
        flags[ends[stuffed > back] - 1 - back] |= _HAS_ADAPTATION
    for pid in (_VIDEO, _SOUND):
        own = np.flatnonzero(pids == pid)
        flags[own] |= np.arange(len(own)) % _CYCLE
    headers = 0x47 << 24 | pids << 8 | flags
    headers[ends - counts] |= _STARTS_UNIT << 16
    packets = np.empty((len(tables) + len(pids), _PACKET), np.uint8)
    packets[: len(tables)] = tables
    packets[len(tables) :].view(">u4")[:, 0] = headers
    packets[len(tables) :, -_ROOM:] = bodies
    return packets.tobytes()


def _video_units(frames: Sequence[CodedFrame]) -> list[_Unit]:
    shown = _ticks(np.array([frame.time for frame in frames]))
    decoded = _decoding_times(shown)
    clocks = ((decoded - _CLOCK_LEAD) % (1 << 33) << 15 | 0x7E00).tolist()
    fields = [
        ((_HAS_CLOCK | _IS_ENTRY * frame.is_entry) << 48 | clock).to_bytes(7)
        for frame, clock in zip(frames, clocks, strict=True)
    ]
    payloads = [
        b"".join((b"\0\0\1\xe0\0\0\x84\xc0\x0a", pts, dts, _DELIMITER, frame.data))
        for frame, pts, dts in zip(frames, _stamps(shown, 3), _stamps(decoded, 1), strict=True)
    ]
    return _units(_VIDEO, decoded.tolist(), fields, payloads)


def _decoding_times(shown: np.ndarray) -> np.ndarray:
    """A fixed delay lets any run of frames follow any other. Those that need more are crowded."""
    place = np.arange(len(shown))
    latest = np.minimum.accumulate((shown - place)[::-1])[::-1] + place
    times: np.ndarray = np.minimum(np.sort(shown) - _DELAY, latest)
    return times


def _sound_units(sound: Sound) -> list[_Unit]:
    packets, step = sound.form.with_headers(sound.packets), _SOUND_PACKETS_PER_UNIT
    bodies = [b"".join(packets[at : at + step]) for at in range(0, len(packets), step)]
    heard = _ticks((sound.first_slot + step * np.arange(len(bodies))) * aac.FRAME / sound.form.rate)
    payloads = [
        b"\0\0\1\xc0" + (len(body) + 8).to_bytes(2) + b"\x84\x80\x05" + pts + body
        for body, pts in zip(bodies, _stamps(heard, 2), strict=True)
    ]
    needed = heard - _DELAY + 1  # just after the frame that plays with it
    return _units(_SOUND, needed.tolist(), [b"\0"] * len(payloads), payloads)


def _units(pid: int, times: list[int], fields: list[bytes], payloads: list[bytes]) -> list[_Unit]:
    """The first unit gives its last bytes a packet each, until the count is whole cycles."""
    parts = list(zip(times, fields, payloads, strict=True))
    units = [_Unit(time, pid, *_cut(field, payload)) for time, field, payload in parts]
    lacking = -sum(len(unit.body) for unit in units) // _ROOM % _CYCLE
    if lacking:
        time, field, payload = parts[0]
        for spared in (lacking, lacking + 1):  # what is left may take a packet less
            body, stuffed = _cut(field, payload[:-spared])
            body += b"".join(_STUFFING[-1] + bytes([byte]) for byte in payload[-spared:])
            if len(body) == len(units[0].body) + lacking * _ROOM:
                units[0] = _Unit(time, pid, body, stuffed + spared)
                break
    return units


def _cut(field: bytes, payload: bytes) -> tuple[bytes, int]:
    over = len(field) + 1 + len(payload) - _ROOM
    if over <= 0:
        return bytes([len(field) - over]) + field + b"\xff" * -over + payload, 0
    last = len(payload) - over % _ROOM
    view, stuffing = memoryview(payload), _STUFFING[-over % _ROOM]
    return b"".join((bytes([len(field)]), field, view[:last], stuffing, view[last:])), bool(
        stuffing
    )


def _ticks(times: np.ndarray) -> np.ndarray:
    ticks: np.ndarray = np.rint((times + _ORIGIN) * _TICKS).astype(np.int64)
    return ticks


def _stamps(ticks: np.ndarray, kind: int) -> list[bytes]:
    """33 bits in three parts, each followed by a marker."""
    parts = (ticks >> 30 & 7) << 33 | (ticks >> 15 & 0x7FFF) << 17 | (ticks & 0x7FFF) << 1
    return [stamp.to_bytes(5) for stamp in (parts | kind << 36 | 0x1_0001_0001).tolist()]


@cache
def _tables(*, has_sound: bool) -> np.ndarray:
    """The programme and its streams, each said once for every value of the counter."""
    streams = _pid(_VIDEO) + b"\xf0\0" + b"\x1b" + _pid(_VIDEO) + b"\xf0\0"
    streams += b"\x0f" + _pid(_SOUND) + b"\xf0\0" if has_sound else b""
    sections = {_PROGRAMMES: _section(0, b"\0\1" + _pid(_STREAMS)), _STREAMS: _section(2, streams)}
    packets = (
        b"\x47" + (_STARTS_UNIT << 8 | pid).to_bytes(2) + bytes([_HAS_PAYLOAD | count, 0]) + section
        for count in range(_CYCLE)
        for pid, section in sections.items()
    )
    return np.array([list(packet.ljust(_PACKET, b"\xff")) for packet in packets], np.uint8)


def _pid(pid: int) -> bytes:
    return (0xE000 | pid).to_bytes(2)


def _section(table: int, body: bytes) -> bytes:
    section = bytes([table, 0xB0, len(body) + 9]) + b"\0\1\xc1\0\0" + body
    return section + checksum(section)
