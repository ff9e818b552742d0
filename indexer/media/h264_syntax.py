"""The bits of an H.264 unit, and the fields of its parameter sets (ITU-T H.264, 7.3.2 and E.1).

Sets are copied whole, so each is read to its last bit, and one that holds anything more is refused.
"""

from indexer.media.damage import NotUnderstood

HIGH = 100
_PROFILES = (66, 77, HIGH)  # the others are Baseline and Main
_MACROBLOCK = 16  # pixels
_STATED_SHAPE = 255  # in place of the number of a usual shape of pixels


class Bits:
    """The body of a unit."""

    def __init__(self, unit: bytes) -> None:
        body = unit[1:].replace(b"\0\0\3", b"\0\0")
        self._rest, self._left = int.from_bytes(body), 8 * len(body)

    def take(self, count: int) -> int:
        self._left -= count
        if self._left < 0:
            raise NotUnderstood
        taken, self._rest = divmod(self._rest, 1 << self._left)
        return taken

    def number(self, most: int = 1 << 32) -> int:
        """In the Exp-Golomb code."""
        number = self.take(2 * (self._left - self._rest.bit_length()) + 1) - 1
        if number > most:
            raise NotUnderstood
        return number

    def skip_numbers(self, count: int) -> None:
        for _ in range(count):
            self.number()

    def is_at_end(self) -> bool:
        """A one and zeros end every unit."""
        return 2 * self._rest == 1 << self._left


def read_sequence_set(unit: bytes) -> tuple[int, int]:
    """The bits of a slice's frame number, and of its order count if it has one."""
    bits = Bits(unit)
    profile, _constraints_and_level, _set_id = bits.take(8), bits.take(16), bits.number(31)
    if profile == HIGH:
        if (bits.number(), bits.number(), bits.number(), bits.take(1)) != (1, 0, 0, 0):
            raise NotUnderstood  # not lossy 4:2:0 of 8 bits
        _skip_scaling_lists(bits, 2)
    frame_number_bits, order_type = bits.number(12) + 4, bits.number()
    if profile not in _PROFILES or order_type not in (0, 2):
        raise NotUnderstood
    order_bits = bits.number(12) + 4 if order_type == 0 else 0
    _references, _gaps, _width, _height = bits.number(), bits.take(1), bits.number(), bits.number()
    is_progressive, _direct = bits.take(1), bits.take(1)
    left, right, top, bottom = [2 * bits.number() for _ in range(4)] if bits.take(1) else [0] * 4
    hides_picture = left or top or max(right, bottom) >= _MACROBLOCK
    if bits.take(1):
        _skip_usability(bits)
    if hides_picture or not (is_progressive and bits.is_at_end()):
        raise NotUnderstood
    return frame_number_bits, order_bits


def check_picture_set(unit: bytes, sequence_id: int) -> None:
    bits = Bits(unit)
    _set_id, of_sequence, _flags = bits.number(255), bits.number(), bits.take(2)
    _slice_groups, _references = bits.number(0), (bits.number(31), bits.number(31))
    bits.take(3)  # weighting
    bits.skip_numbers(3)  # quantisers
    bits.take(3)
    if not bits.is_at_end():
        _skip_scaling_lists(bits, 2 * bits.take(1))
        bits.number()
    if of_sequence != sequence_id or not bits.is_at_end():
        raise NotUnderstood


def _skip_scaling_lists(bits: Bits, large: int) -> None:
    for length in [16] * 6 + [64] * large if bits.take(1) else []:
        scale = 8
        for _ in range(length if bits.take(1) else 0):
            code = bits.number(256)
            if not (scale := (scale + ((code + 1) // 2 if code % 2 else -code // 2)) % 256):
                break


def _skip_usability(bits: Bits) -> None:
    """`vui_parameters`. A flag says whether each part is there."""
    if bits.take(1) and bits.take(8) == _STATED_SHAPE:
        bits.take(32)
    bits.take(bits.take(1))  # overscan
    if bits.take(1):  # the signal's format, range and colours
        bits.take(4)
        bits.take(24 * bits.take(1))
    bits.skip_numbers(2 * bits.take(1))  # the place of chroma
    bits.take(65 * bits.take(1))  # timing
    has_buffering = [_skip_buffering(bits) for _ in range(2)]
    bits.take(any(has_buffering) + 1)
    if bits.take(1):  # restrictions
        bits.take(1)
        bits.skip_numbers(6)


def _skip_buffering(bits: Bits) -> bool:
    """`hrd_parameters`, and whether there are any."""
    if not bits.take(1):
        return False
    count, _scales = bits.number(31) + 1, bits.take(8)
    for _ in range(count):
        bits.skip_numbers(2)
        bits.take(1)
    bits.take(20)
    return True
