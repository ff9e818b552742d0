"""As much of H.264's syntax as it takes to tell whether a packet may be copied (ITU-T H.264, 7.3).

Only progressive 8-bit 4:2:0 is understood, which is what browsers play.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import pairwise
from operator import and_
from typing import NamedTuple

from indexer.media.damage import NotUnderstood
from indexer.media.h264_syntax import HIGH, Bits, check_picture_set, read_sequence_set

START_CODE = b"\0\0\0\1"
LENGTH_BYTES = 4  # before each unit in MP4 and Matroska; a start code can take their place

_SLICE, _IDR_SLICE, _SEQUENCE_SET, _PICTURE_SET = 1, 5, 7, 8
_LEFT_OUT = {6, 9, 10, 11, 12}  # SEI with its captions and user data, delimiters, and filler
_INTRA = 2
_IDS: list[int] = [*range(7, 32), *range(7)]  # of sets; sources use the lowest, so they come last
_SLICE_HEADER_BYTES = 24  # enough to reach the order count


class Slices(NamedTuple):
    """Where in its packet a picture lies, without what travels beside it."""

    start: int
    size: int
    is_idr: bool  # neither it nor any later picture refers to an earlier one
    order: int  # rises in the order of showing, from one IDR picture to the next


class _Picture(NamedTuple):
    """What the slices of one picture share, and those of the next do not (7.4.1.2.4)."""

    is_idr: bool
    is_reference: bool
    frame_number: int
    idr_id: int
    low_order: int


class PictureParser:
    """Reads the packets of one stream in order. All must go by the parameter sets given here."""

    def __init__(self, sets: Sequence[bytes]) -> None:
        self._sets = {_set_id(unit): unit for unit in sets}
        sequences = [unit for unit in sets if _kind(unit) == _SEQUENCE_SET]
        if len(sequences) != 1 or not 1 < len(sets) == len(self._sets) < len(_IDS):
            raise NotUnderstood
        self._frame_number_bits, self._order_bits = read_sequence_set(sequences[0])
        for unit in sets:
            if _kind(unit) == _PICTURE_SET:
                check_picture_set(unit, _set_id(sequences[0])[1])
        self._replaced: set[tuple[int, int]] = set()
        self._reference_order = 0

    def parse(self, packet: bytes) -> Slices:
        try:
            ranges = list(self._slice_ranges(packet))
        except NotUnderstood:
            self._replaced.update(self._sets)  # a decoder may have found other sets in it
            raise
        if self._replaced or not ranges:
            raise NotUnderstood
        place, picture = self._read_slice(packet, *ranges[0])
        if place:
            raise NotUnderstood
        for (_, previous_end), (start, end) in pairwise(ranges):
            previous_place, (place, of) = place, self._read_slice(packet, start, end)
            if of != picture or place <= previous_place or start != previous_end + LENGTH_BYTES:
                raise NotUnderstood
        start = ranges[0][0] - LENGTH_BYTES
        return Slices(start, ranges[-1][1] - start, picture.is_idr, self._order_of(picture))

    def _slice_ranges(self, packet: bytes) -> Iterator[tuple[int, int]]:
        for start, end in _unit_ranges(packet):
            kind = packet[start] & 0x9F  # the top bit marks a broken unit
            if packet.find(START_CODE[1:], start, end) >= 0:  # it hides another
                raise NotUnderstood
            if kind in (_SLICE, _IDR_SLICE):
                yield start, end
            elif kind in (_SEQUENCE_SET, _PICTURE_SET):
                self._note_set(packet[start:end])
            elif kind not in _LEFT_OUT:
                raise NotUnderstood

    def _note_set(self, unit: bytes) -> None:
        set_id = _set_id(unit)
        if self._sets.get(set_id, b"").rstrip(b"\0") == unit.rstrip(b"\0"):
            self._replaced.discard(set_id)
        else:
            self._replaced.add(set_id)

    def _read_slice(self, packet: bytes, start: int, end: int) -> tuple[int, _Picture]:
        """Its first macroblock, and its picture."""
        unit = packet[start : min(start + _SLICE_HEADER_BYTES, end)]
        bits, is_idr = Bits(unit), _kind(unit) == _IDR_SLICE
        place, slice_type, set_id = bits.number(), bits.number(), bits.number()
        if (_PICTURE_SET, set_id) not in self._sets or (is_idr and slice_type % 5 != _INTRA):
            raise NotUnderstood
        numbers = bits.take(self._frame_number_bits), bits.number() if is_idr else 0
        return place, _Picture(is_idr, bool(unit[0] & 0x60), *numbers, bits.take(self._order_bits))

    def _order_of(self, picture: _Picture) -> int:
        if not self._order_bits:  # pictures are shown as they come
            self._reference_order += 1
            return self._reference_order
        if picture.is_idr:
            self._reference_order = 0
        # Only the low bits are stated; the rest follow from the last reference picture (8.2.1.1).
        half = 1 << self._order_bits - 1
        step = half - (self._reference_order - picture.low_order + half) % (2 * half)
        order = self._reference_order + step
        if picture.is_reference:
            self._reference_order = order
        return order


def stated_sets(configuration: bytes) -> list[bytes]:
    """The parameter sets in a container's decoder configuration (ISO/IEC 14496-15, 5.3.3)."""
    if len(configuration) < 7 or configuration[0] != 1 or configuration[4] & 3 != LENGTH_BYTES - 1:
        raise NotUnderstood
    sets, at = [], 5
    for count_mask in (0x1F, 0xFF):
        count, at = int.from_bytes(configuration[at : at + 1]) & count_mask, at + 1
        for _ in range(count):
            end = at + 2 + int.from_bytes(configuration[at : at + 2])
            sets.append(configuration[at + 2 : end])
            at = end
    if at > len(configuration) or not all(sets) or any(START_CODE[1:] in unit for unit in sets):
        raise NotUnderstood
    return sets


def configuration(sets: Sequence[bytes]) -> bytes:
    """The reverse of `stated_sets`. It names the most demanding of their profiles and levels."""
    sequences, pictures = (
        [u for u in sets if _kind(u) == k] for k in (_SEQUENCE_SET, _PICTURE_SET)
    )
    profile, level = (max(unit[at] for unit in sequences) for at in (1, 3))
    constraints = reduce(and_, (unit[2] for unit in sequences))  # those that all of them obey
    parts = [bytes([1, profile, constraints, level, 0xFC | LENGTH_BYTES - 1])]
    for count, units in ((0xE0 | len(sequences), sequences), (len(pictures), pictures)):
        parts += [bytes([count]), *(len(unit).to_bytes(2) + unit for unit in units)]
    return b"".join([*parts, b"\xfd\xf8\xf8\0" if profile == HIGH else b""])  # 8-bit 4:2:0


def sets_and_slices(encoded: bytes) -> tuple[list[bytes], list[bytes]]:
    """Of a packet that has start codes. All else in it is dropped."""
    units = [unit.rstrip(b"\0") for unit in encoded.split(START_CODE[1:])[1:]]
    return (
        [unit for unit in units if _kind(unit) in (_SEQUENCE_SET, _PICTURE_SET)],
        [unit for unit in units if _kind(unit) in (_SLICE, _IDR_SLICE)],
    )


def sequence_id(sets: bytes) -> int:
    """The id of the sequence set among sets with start codes; 0 if there is none."""
    ids = dict(map(_set_id, sets_and_slices(sets)[0]))
    return ids.get(_SEQUENCE_SET, 0)


def unused_id(sets: bytes) -> int:
    """An id that none of these sets, with start codes, has."""
    used = {set_id for _, set_id in map(_set_id, sets_and_slices(sets)[0])}
    return next(set_id for set_id in _IDS if set_id not in used)


def with_start_codes(units: Iterable[bytes]) -> bytes:
    return b"".join(START_CODE + unit for unit in units)


def with_lengths(units: Iterable[bytes]) -> bytes:
    return b"".join(len(unit).to_bytes(LENGTH_BYTES) + unit for unit in units)


def lengths_to_start_codes(units: memoryview) -> bytes:
    if int.from_bytes(units[:LENGTH_BYTES]) + LENGTH_BYTES == len(units):  # as most pictures are
        return START_CODE + units[LENGTH_BYTES:]
    return with_start_codes(bytes(units[start:end]) for start, end in _unit_ranges(units))


def _unit_ranges(packet: bytes | memoryview) -> Iterator[tuple[int, int]]:
    end = 0
    while end < len(packet):
        start = end + LENGTH_BYTES
        end = start + int.from_bytes(packet[end:start])
        if not start < end <= len(packet):
            raise NotUnderstood
        yield start, end


def _kind(unit: bytes) -> int:
    return unit[0] & 0x1F


def _set_id(unit: bytes) -> tuple[int, int]:
    bits = Bits(unit)
    if _kind(unit) == _SEQUENCE_SET:
        bits.take(24)
    elif _kind(unit) != _PICTURE_SET:
        raise NotUnderstood
    return _kind(unit), bits.number()
