"""Which tracks of a transport stream belong together. FFmpeg knows, but PyAV does not tell."""

import re
from collections.abc import Iterator

from catalog.storage.locations import Location

_SEARCHED = 5 << 20  # bytes, as FFmpeg does
# A sync byte, and a header that starts a table and has no adaptation field; then the id of a
# programme map. The packets of discs and tuners have more bytes between them, so it is searched.
_MAP = re.compile(rb"\x47[\x40-\x5f].[\x10-\x1f]\x00\x02([\xb0-\xb3].{181})", re.DOTALL)


def tracks_of_other_programmes(path: Location, track_id: int) -> set[int]:
    """The ids that some programme map (ISO 13818-1, 2.4.4.8) lists, but none with this track."""
    with path.open("rb") as file:
        programmes = {frozenset(_track_ids(table)) for table in _MAP.findall(file.read(_SEARCHED))}
    own = [programme for programme in programmes if track_id in programme]
    return set().union(*programmes).difference(*own) if own else set()


def _track_ids(table: bytes) -> Iterator[int]:
    """From its length field on. Tracks that a long table lists in a later packet are left out."""

    def number(at: int, bits: int) -> int:
        return int.from_bytes(table[at : at + 2]) % (1 << bits)

    at, end = 11 + number(9, 12), min(number(0, 12) - 2, len(table))  # up to the checksum
    while at + 5 <= end:
        yield number(at + 1, 13)
        at += 5 + number(at + 3, 12)
