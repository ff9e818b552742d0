"""Seeded damage, and notes hidden in packets."""

import os

import pytest

from tests.support.coded_videos import SECRET

fuzzed = pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZ_ROUNDS", "1"))))


def mutated(data, random, reach=None):
    """With a few bits flipped, or bytes set, dropped or added, among its first `reach`."""
    data = bytearray(data)
    for _ in range(random.choice([1, 1, 2, 6])):
        at = random.randrange(min(len(data), reach or len(data)) or 1)
        flipped = bytes(byte ^ 1 << random.randrange(8) for byte in data[at : at + 1])
        others = b"", b"\0", b"\xff", b"\0\0\1", random.randbytes(3)
        data[at : at + 1] = flipped if random.random() < 0.7 else random.choice(others)
    return bytes(data)


def with_aac_notes(packet, random):
    """Fill and data elements, short and long, before and after the sound of a plain packet."""

    def noted(bits):
        for _ in range(random.randrange(3)):
            body = SECRET.ljust(random.choice([12, 14, 15, 16, 254, 255, 268]))
            if random.random() < 0.5:
                body = b"\x20" + body  # the type of a data element within fill
                count = f"{len(body):04b}" if len(body) < 15 else f"1111{len(body) - 14:08b}"
                bits += f"110{count}"
            else:
                count = f"{len(body):08b}" if len(body) < 255 else f"{255:b}{len(body) - 255:08b}"
                is_aligned = random.randrange(2)
                bits += f"1000000{is_aligned}{count}"
                bits += "0" * (-len(bits) % 8 * is_aligned)
            bits += _bits(body)
        return bits

    bits = noted(noted("") + _bits(packet).rstrip("0")[:-3]) + "111"
    return int(bits + "0" * (-len(bits) % 8), 2).to_bytes((len(bits) + 7) // 8)


def _bits(data):
    return f"{int.from_bytes(data):0{8 * len(data)}b}"
