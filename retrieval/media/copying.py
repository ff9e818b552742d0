"""Packets that a cut list has chosen, read straight from where they lie."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from catalog.errors import Unavailable
from catalog.storage.interface import storage_of
from catalog.storage.locations import Location
from catalog.vocabulary import Span
from indexer.media import aac, h264
from indexer.media.packet_tables import SoundTable
from retrieval.media.cuts import SILENCE, Cut, sound_cuts
from retrieval.media.recording import Recording
from retrieval.media.reel import Reel


class CodedFrame(NamedTuple):
    time: float  # when it is shown
    is_entry: bool  # then H.264 has its parameter sets before it
    data: bytes  # H.264 has start codes


def play_times(recording: Recording, cut: Cut, column: str) -> NDArray[np.float64]:
    """The `time` or `shown` of a copied cut. Its first frame is on show from its start."""
    times = recording.pictures.rows[column][cut.copied.start : cut.copied.stop]
    played: NDArray[np.float64] = times + cut.piece.play_time(0)
    played[0] = cut.play.start
    return played


def copied_frames(
    recording: Recording, rows: range, times: NDArray[np.float64]
) -> list[CodedFrame]:
    table = recording.pictures
    chosen = table.rows[rows.start : rows.stop]
    if isinstance(recording.proxy, memoryview):
        packets = _slices(recording.proxy, chosen, 0)
    else:
        packets = _read(recording.proxy or recording.source, chosen)
    data = list(map(h264.lengths_to_start_codes, packets))
    for entry in np.flatnonzero(chosen["is_entry"]).tolist():
        data[entry] = table.sets + data[entry]
    return list(map(CodedFrame, times.tolist(), chosen["is_entry"].tolist(), data))


def copied_sound(source: Location, table: SoundTable, reel: Reel, window: Span) -> list[bytes]:
    """A packet for each slot of the window."""
    rows = sound_cuts(table, reel, window)
    chosen = table.rows[rows[rows != SILENCE]]
    bits = chosen["start"].tolist(), chosen["end"].tolist()
    packets = map(table.form.bare_packet, _read(source, chosen), *bits)
    silence = aac.silent_packet(table.form)
    return [silence if row == SILENCE else next(packets) for row in rows.tolist()]


def _read(source: Location, rows: NDArray[np.void]) -> list[memoryview]:
    starts, ends = rows["offset"], rows["offset"] + rows["size"]
    gaps = starts[1:] - ends[:-1]
    breaks = np.flatnonzero((gaps < 0) | (gaps > storage_of(source).LONGEST_GAP)) + 1
    packets = []
    with source.open("rb", buffering=0) as file:
        for first, last in pairwise([0, *breaks.tolist(), len(rows)] if len(rows) else []):
            start, end = int(starts[first]), int(ends[last - 1])
            file.seek(start)
            stretch = file.read(end - start)
            if len(stretch) < end - start:
                raise Unavailable(f"{source} has become shorter")
            packets += _slices(memoryview(stretch), rows[first:last], start)
    return packets


def _slices(stretch: memoryview, rows: NDArray[np.void], origin: int) -> list[memoryview]:
    starts = rows["offset"] - origin
    ends = starts + rows["size"]
    return [stretch[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
