"""A proxy: all the frames of a source that cannot be copied, encoded once so that they can be.

The file holds H.264 packets and then their `Recording`. Each frame keeps its time and depends
only on those that it refers to, so the cut list treats it as it would the source. The sound stays
with the source.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from catalog.spans import TOLERANCE
from catalog.storage.locations import Location
from catalog.vocabulary import Progress, Span
from indexer.media import h264
from indexer.media.frames import read_frames
from indexer.media.packet_tables import PictureRows
from retrieval.media.copying import CodedFrame, play_times
from retrieval.media.cuts import cut_list
from retrieval.media.encoding import Coding, FrameEncoder
from retrieval.media.hls import LONGEST_GROUP
from retrieval.media.recording import Recording
from retrieval.media.reel import Reel

_GROUP_SECONDS = 4.0
_SLOW_RATE = 10  # frames a second; slower ones would wait too long to be reordered
_LEAST_COPIED = 0.5  # of its time; a source with less gets a proxy
# Any frame may come to be withheld, so none may sway the quantiser or the type of another.
_BLIND = {"qp": "20", "x264-params": "b-adapt=0:scenecut=0"}


def needs_proxy(
    recording: Recording, duration: float, longest_group: float = LONGEST_GROUP
) -> bool:
    """Whether most of the video cannot be copied, or only in longer groups than these."""
    copied = 0.0
    for cut in cut_list(recording.pictures, Reel([Span(0, duration)])):
        if cut.copied:
            is_entry = recording.pictures.rows["is_entry"][cut.copied.start : cut.copied.stop]
            groups = np.diff(play_times(recording, cut, "shown")[is_entry], append=cut.play.end)
            copied += groups[groups <= longest_group].sum()
    return copied < _LEAST_COPIED * duration


def write_proxy(
    packed: bytes,
    source: Location,
    shots: Sequence[Span],
    target: Path,
    room: int,
    progress: Progress,
) -> bool:
    """Of a packed `Recording`, with an entry point at every shot. False if it outgrows `room`."""
    recording, rows = Recording.unpacked(source, packed), None
    with target.open("wb") as file:
        for time, _, data in _frames(recording, shots, progress):
            sets, slices = h264.sets_and_slices(data)
            rows = rows or PictureRows(sets)
            packet = h264.with_lengths(slices)
            rows.add(packet, time, file.tell())
            file.write(packet)
            if file.tell() > room:
                return False
        assert rows is not None  # or reading would have failed
        file.write(recording._replace(pictures=rows.table()).packed())
        return file.tell() <= room


def _frames(
    recording: Recording, shots: Sequence[Span], progress: Progress
) -> Iterator[CodedFrame]:
    reordered = 3 if recording.form.rate >= _SLOW_RATE else 0
    options = {"preset": "veryfast", "forced-idr": "1", "bf": str(reordered), **_BLIND}
    encoder = FrameEncoder(recording.canvas, recording.form.rate, Coding("libx264", options))
    starts, entry = [shot.start - TOLERANCE for shot in shots], -_GROUP_SECONDS
    for frame in read_frames(recording.source):
        begins_shot = bisect_right(starts, frame.time) > bisect_right(starts, entry)
        if is_entry := begins_shot or frame.time >= entry + _GROUP_SECONDS:
            entry = frame.time
        yield from encoder.encode(frame, [frame.time], is_entry)
        progress(min(frame.time / shots[-1].end, 1.0))
    yield from encoder.finish()
