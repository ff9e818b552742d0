"""Which tracks of a transport stream belong together. FFmpeg knows, but PyAV does not tell."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator

from catalog.storage.locations import Location

_SEARCHED = 5 << 20  # bytes, as FFmpeg does
# What follows a sync byte. The packets of discs and tuners have 4 or 16 more bytes between them.
_PACKET = re.compile(rb"\x47(.{187})(?=(?:.{4}|.{16})?(?:\x47|\Z))", re.DOTALL)
_STARTS_UNIT, _HAS_ADAPTATION = 0x40, 0x20
_MEDIA = b"\0\0\1"  # begins a unit that is no table
_MAP = b"\2"  # the id of the table
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def tracks_of_other_programmes(path: Location, track_id: int) -> set[int]:
    """The ids that some programme map (ISO 13818-1, 2.4.4.8) lists, but none with this track."""
    with path.open("rb") as file:
        maps = set(_maps(file.read(_SEARCHED)))
    programmes = [set(_track_ids(one[:-4])) for one in maps if checksum(one[:-4]) == one[-4:]]
    own = [programme for programme in programmes if track_id in programme]
    return set().union(*programmes).difference(*own) if own else set()


def checksum(section: bytes) -> bytes:
    """It is zlib's, but takes the bits of a byte in the other order, and is not inverted."""
    inverted = zlib.crc32(section.translate(_MIRRORED)) ^ 0xFFFFFFFF
    return inverted.to_bytes(4, "little").translate(_MIRRORED)


def _maps(stream: bytes) -> Iterator[bytes]:
    """A map may take several packets, and share one with other maps."""
    pending = defaultdict[int, bytes](bytes)  # by PID
    for packet in _PACKET.findall(stream):
        pid = _number(packet, 0, 13)
        payload = packet[4 + packet[3] :] if packet[2] & _HAS_ADAPTATION else packet[3:]
        parts = [(pending[pid], payload)] if pending[pid] else []
        if packet[0] & _STARTS_UNIT and payload and not payload.startswith(_MEDIA):
            start = 1 + payload[0]  # before it lies the end of the last section
            parts = [(pending[pid], payload[1:start]), (b"", payload[start:])]
        for rest in map(b"".join, parts):
            while rest.startswith(_MAP) and len(rest) >= (size := 3 + _number(rest, 1, 10)):
                yield rest[:size]
                rest = rest[size:]
            pending[pid] = rest if rest.startswith(_MAP) else b""


def _track_ids(section: bytes) -> Iterator[int]:
    at = 12 + _number(section, 10, 12)
    while at + 5 <= len(section):
        yield _number(section, at + 1, 13)
        at += 5 + _number(section, at + 3, 12)


def _number(data: bytes, at: int, bits: int) -> int:
    return int.from_bytes(data[at : at + 2]) % (1 << bits)
