"""Continuity counters that run on from one segment of a transport stream to the next.

Each stream (PID) numbers its packets from 0 to 15, and a player takes a jump for lost data.
A segment is made without the one before it, so each is padded to end on 15.
"""

from collections import Counter, defaultdict

_PACKET, _HEADER = 188, 4  # bytes
_CYCLE = 16
_TABLES = {0x0000, 0x0011, 0x1000}  # the PIDs of FFmpeg's PAT, SDT and PMT
_STARTS_UNIT = 0x40  # in the second byte
_HAS_PAYLOAD, _HAS_ADAPTATION = 0x10, 0x20  # in the fourth


def with_whole_counter_cycles(segment: bytes) -> bytes:
    """The same content, with a multiple of 16 packets in every stream."""
    packets = [segment[at : at + _PACKET] for at in range(0, len(segment), _PACKET)]
    places = defaultdict(list)
    for place, packet in enumerate(packets):
        if packet[3] & _HAS_PAYLOAD:
            places[_pid(packet)].append(place)
    padded = {}
    for pid, own in places.items():
        if extra := -len(own) % _CYCLE:
            fullest = min(own, key=lambda place: len(_adaptation(packets[place])))
            packet = packets[fullest]
            padded[fullest] = [packet] * (1 + extra) if pid in _TABLES else _split(packet, extra)

    result, counts = bytearray(), Counter[int]()
    for place, original in enumerate(packets):
        for packet in padded.get(place, [original]):
            counts[_pid(packet)] += bool(packet[3] & _HAS_PAYLOAD)
            counter = (counts[_pid(packet)] - 1) % _CYCLE
            result += packet[:3] + bytes([packet[3] & 0xF0 | counter]) + packet[_HEADER:]
    return bytes(result)


def _split(packet: bytes, extra: int) -> list[bytes]:
    """The last `extra` bytes of the payload move to packets of their own."""
    adaptation = _adaptation(packet)
    first = _stuffed(packet[:3], adaptation[1:], packet[_HEADER + len(adaptation) : -extra])
    goes_on = bytes([packet[0], packet[1] & ~_STARTS_UNIT, packet[2]])
    return [first, *(_stuffed(goes_on, b"", bytes([byte])) for byte in packet[-extra:])]


def _stuffed(opening: bytes, fields: bytes, payload: bytes) -> bytes:
    """A packet whose adaptation field takes up the room that the payload leaves."""
    room = _PACKET - _HEADER - 1 - len(payload)
    fields = (fields or b"\0").ljust(room, b"\xff")[:room]
    return opening + bytes([_HAS_ADAPTATION | _HAS_PAYLOAD, room]) + fields + payload


def _adaptation(packet: bytes) -> bytes:
    """The adaptation field, with the byte that gives its length."""
    return packet[_HEADER : _HEADER + 1 + packet[_HEADER]] if packet[3] & _HAS_ADAPTATION else b""


def _pid(packet: bytes) -> int:
    return int.from_bytes(packet[1:3]) & 0x1FFF
