from random import Random

from indexer.media.programmes import checksum, tracks_of_other_programmes
from tests.support.mutations import fuzzed, mutated

VIDEO, OWN, FOREIGN = 0x100, 0x101, 0x202


def programme_map(tracks, random):
    def described():
        descriptors = random.randbytes(random.choice([0, 6, 250]))
        return (0xF000 | len(descriptors)).to_bytes(2) + descriptors

    body = b"\0\1\xc1\0\0\xe1\0" + described()
    body += b"".join(b"\x0f" + (0xE000 | track).to_bytes(2) + described() for track in tracks)
    section = b"\2" + (0xB000 | len(body) + 4).to_bytes(2) + body
    return section + checksum(section)


def packets(sections, random):
    """End to end on one PID, with adaptation fields of any length."""
    rest = b""  # of the section that has begun
    while rest or sections:
        stuffing = random.choice([0, random.randrange(2, 180)])
        field = bytes([stuffing - 1, 0]).ljust(stuffing, b"\xff") if stuffing else b""
        room, begins = 184 - stuffing, bool(sections) and len(rest) < 183 - stuffing
        rest = bytes([len(rest)]) + rest if begins else rest
        while begins and sections and len(rest) < room:
            rest += sections.pop()
        header = bytes([0x47, 0x50 if begins else 0x10, 0, 0x30 if field else 0x10])
        yield (header + field + rest[:room]).ljust(188, b"\xff")
        rest = rest[room:]


def test_the_checksum_is_that_of_mpeg_2():
    assert checksum(b"123456789").hex() == "0376e6e7"


@fuzzed
def test_maps_are_found_however_they_are_packed_and_damaged_ones_mislead_nobody(tmp_path, seed):
    random, path = Random(seed), tmp_path / "a.ts"
    for _ in range(200):
        maps = [programme_map(tracks, random) for tracks in ([VIDEO, OWN], [0x200, FOREIGN])]
        gap = bytes(random.choice([0, 4, 16]))
        stream = gap.join(packets(random.sample(maps, 2), random))
        path.write_bytes(stream)
        assert tracks_of_other_programmes(path, VIDEO) == {0x200, FOREIGN}
        path.write_bytes(mutated(stream, random))
        assert tracks_of_other_programmes(path, VIDEO) in (set(), {0x200, FOREIGN})
