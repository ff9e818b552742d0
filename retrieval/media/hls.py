"""A reel as HTTP Live Streaming: playlists, and segments that are each made when asked for."""

import marshal
import math
import threading
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from mmap import mmap
from typing import NamedTuple, TypeAlias

import numpy as np

from catalog.errors import NotFound
from catalog.spans import TOLERANCE, clipped
from catalog.vocabulary import Span
from indexer.media import h264
from indexer.media.aac import AacFormat
from indexer.media.packet_tables import NO_PICTURES
from retrieval.media import copying
from retrieval.media.copying import CodedFrame
from retrieval.media.cuts import Cut, cut_list, sound_slots
from retrieval.media.encoding import (
    BITS_PER_CHANNEL,
    Coding,
    FrameEncoder,
    edge_coding,
    encoded_frames,
    encoded_sound,
    x264,
)
from retrieval.media.recording import Recording
from retrieval.media.reel import EVERYTHING, Reel
from retrieval.media.sound import RATE
from retrieval.media.transport_stream import Sound, transport_stream

PLAYLIST_TYPE = "application/vnd.apple.mpegurl"
SEGMENT_TYPE = "video/mp2t"
SOURCE_QUALITY = 0
LONGEST_GROUP = 20.0  # seconds from one entry point to the next; a segment holds whole groups

_REDUCED_BITS = {720: 2_500_000, 360: 700_000}  # a second at most, by the number of lines
_BITS_PER_PIXEL = 3.0  # a second; what encoding at the source's size is taken to need
_LONG_SECONDS = 6.0
_SHORT_SECONDS = 2.0  # for a segment that is encoded while its viewer waits, or that is large
_QUICK_SECONDS = 0.5  # just after a gap, where a viewer also waits for the group to be decoded
_LARGE = 2_000_000  # bytes a second
_SHORTEST = 0.4  # a shorter remainder joins the segment before it
_LONGEST = LONGEST_GROUP + _LONG_SECONDS + _SHORT_SECONDS
# A player takes a long wait between frames for a hole, and stalls.
_LONGEST_COPIED_FRAME, _LONGEST_ENCODED_FRAME = 0.25, 0.1

# Python runs one thread at a time, and a search would wait behind each that wrote a segment.
_writing = threading.Lock()

Check: TypeAlias = Callable[[], None]  # raises once nobody wants the work
# Gives the bytes that a recipe names. If they must be made, it calls the function with a `Check`.
Store: TypeAlias = Callable[[str, Callable[[Check], bytes]], bytes | mmap]


class Segment(NamedTuple):
    data: bytes
    copied_seconds: float


class Rendition:
    """A reel at one quality: the source's own, or a number of lines."""

    def __init__(self, recording: Recording, reel: Reel, quality: int = SOURCE_QUALITY) -> None:
        if quality not in qualities(recording):
            raise NotFound(f"this video has no rendition of {quality} lines")
        self._reel, self._quality, self._coding = reel, quality, _full_size_coding(recording)
        if quality:
            canvas = recording.canvas.reduced(quality)
            recording = recording._replace(canvas=canvas, pictures=NO_PICTURES)
            self._coding = _reduced_coding(_REDUCED_BITS[quality])
        self._recording = recording

    def windows(self) -> list[Span]:
        """The play time of each segment. Each begins where it can with a copied entry point."""
        bounds = [0.0]
        for time, wanted in self._possible_bounds():
            least = _SHORT_SECONDS if wanted == _LONG_SECONDS and not bounds[-1] else wanted
            if bounds[-1] + least - _SHORTEST <= time < self._reel.end - _SHORTEST:
                bounds.append(round(time, 6))
        return [Span(start, end) for start, end in pairwise([*bounds, self._reel.end])]

    def playlist(self, address: Callable[[Span], str]) -> str:
        """The text of the playlist. `address` gives the URL of a segment from its window."""
        windows = self.windows()
        lines = [
            "#EXTM3U",
            "#EXT-X-VERSION:3",
            "#EXT-X-PLAYLIST-TYPE:VOD",
            f"#EXT-X-TARGETDURATION:{math.ceil(max(window.duration for window in windows))}",
            "#EXT-X-INDEPENDENT-SEGMENTS",
        ]
        for window in windows:
            lines += [f"#EXTINF:{window.duration:.6f},", address(window)]
        return "\n".join([*lines, "#EXT-X-ENDLIST", ""])

    def segment(self, window: Span, store: Store) -> Segment:
        """Any window can be made, and needs no other. So a playlist outlasts a proxy."""
        if not 0 <= window.start < window.end <= min(self._reel.end, window.start + _LONGEST):
            raise NotFound("no such segment")
        cuts = self._cuts(window)
        frames = [frame for cut in cuts for frame in self._frames(cut, store)]
        if not frames:
            raise NotFound("no such segment")
        copied = sum(cut.play.duration for cut in cuts if cut.copied)
        sound = self._sound(window, store)
        with _writing:
            return Segment(transport_stream(frames, sound), copied)

    def bits_per_second(self) -> int:
        """Of the fullest segment, by what is permitted alone."""
        recording = self._recording
        sound = BITS_PER_CHANNEL * recording.form.channels
        if self._quality:
            return _REDUCED_BITS[self._quality] + sound
        copied = [cut for cut in self._cuts(EVERYTHING) if cut.copied]
        if not copied:
            return round(recording.canvas.width * recording.canvas.height * _BITS_PER_PIXEL) + sound
        times = np.concatenate([copying.play_times(recording, cut, "shown") for cut in copied])
        sizes = [recording.pictures.rows["size"][c.copied.start : c.copied.stop] for c in copied]
        bounds = np.array([0, *(window.end for window in self.windows())])
        held, _ = np.histogram(times, bounds, weights=np.concatenate(sizes).astype(float))
        return round(8 * float((held / np.diff(bounds)).max())) + sound

    def _cuts(self, window: Span) -> list[Cut]:
        return cut_list(self._recording.pictures, self._reel, window, _LONGEST_COPIED_FRAME)

    def _possible_bounds(self) -> Iterator[tuple[float, float]]:
        """Times, each with the length that a segment must have to end there."""
        for cut in self._cuts(EVERYTHING):
            if cut.copied:
                rows = self._recording.pictures.rows[cut.copied.start : cut.copied.stop]
                is_cheap = rows["size"].sum() < _LARGE * cut.play.duration
                starts = copying.play_times(self._recording, cut, "shown")[rows["is_entry"]]
                for group in map(Span._make, pairwise([*starts.tolist(), cut.play.end])):
                    if group.duration <= LONGEST_GROUP:
                        yield group.start, _LONG_SECONDS if is_cheap else _SHORT_SECONDS
                    else:
                        yield from ((t, _SHORT_SECONDS) for t in _steps(group, _SHORT_SECONDS))
            elif cut.play.duration < _SHORTEST:  # the next piece has its own edge to pay for
                yield cut.play.start, LONGEST_GROUP
            else:
                whole = cut.piece.play
                leads_to_entry = cut.play.start == whole.start and cut.play.end < whole.end
                step = _QUICK_SECONDS if leads_to_entry else _SHORT_SECONDS
                for count, time in enumerate(_steps(cut.play, step)):
                    yield time, step if 0 < count * step <= _SHORT_SECONDS else _SHORT_SECONDS

    def _frames(self, cut: Cut, store: Store) -> list[CodedFrame]:
        recording = self._recording
        if cut.copied:
            return copying.copied_frames(
                recording, cut.copied, copying.play_times(recording, cut, "time")
            )
        # It is encoded in the source's time, to serve whatever plays before it.
        piece, shift = cut.piece._replace(play=cut.piece.source), cut.piece.play_time(0)
        window = Span(*(round(time - shift, 6) for time in cut.play))

        def encode(check: Check) -> bytes:
            encoder = FrameEncoder(recording.canvas, recording.form.rate, self._coding)
            frames = encoded_frames(recording.source, piece, window, encoder, check)
            return marshal.dumps([tuple(frame) for frame in frames])

        stored = store(
            f"frames {window} of {piece} on {recording.canvas} as {self._coding}", encode
        )
        return [CodedFrame(time + shift, *rest) for time, *rest in marshal.loads(stored)]

    def _sound(self, window: Span, store: Store) -> Sound | None:
        source, table, reel = self._recording.source, self._recording.sound, self._reel
        if table:
            form, packets = table.form, copying.copied_sound(source, table, reel, window)
        elif channels := self._recording.form.channels:
            encode = partial(encoded_sound, source, reel, window, channels)
            recipe = f"sound {window} of {reel.fingerprint()}"
            form = AacFormat(RATE, channels)
            packets = marshal.loads(store(recipe, lambda _: marshal.dumps(encode())))
        else:
            return None
        return Sound(form, sound_slots(window, form.rate).start, packets)


def qualities(recording: Recording) -> list[int]:
    return [SOURCE_QUALITY, *(lines for lines in _REDUCED_BITS if lines < recording.canvas.lines)]


def master_playlist(recording: Recording, reel: Reel, address: Callable[[int], str]) -> str:
    """The source's quality comes first, so players begin with it."""
    bits = {
        quality: Rendition(recording, reel, quality).bits_per_second()
        for quality in qualities(recording)
    }
    lines = ["#EXTM3U", "#EXT-X-VERSION:3", "#EXT-X-INDEPENDENT-SEGMENTS"]
    for quality, needed in bits.items():
        canvas = recording.canvas.reduced(quality) if quality else recording.canvas
        # Players rank renditions by this, so a smaller one must not claim more than the source.
        needed = min(needed, round(bits[SOURCE_QUALITY] * canvas.lines / recording.canvas.lines))
        size = f"{canvas.width}x{canvas.height}"
        lines += [f"#EXT-X-STREAM-INF:BANDWIDTH={needed},RESOLUTION={size}", address(quality)]
    return "\n".join([*lines, ""])


def segment_sources(reel: Reel, window: Span) -> list[Span]:
    """The time of the source that a segment plays."""
    return [
        Span(*(round(piece.source_time(time), 6) for time in played))
        for piece in reel.during(window)
        for played in clipped([piece.play], window)
    ]


def _steps(span: Span, step: float) -> list[float]:
    last = max(span.end - _SHORTEST, span.start + TOLERANCE)
    times: list[float] = np.arange(span.start, last, step).tolist()
    return times


def _full_size_coding(recording: Recording) -> Coding:
    """Its parameter sets take the id of the copied ones, since hls.js makes a header of a
    segment's first sequence set and its last picture set.
    """
    return edge_coding(24, h264.sequence_id(recording.pictures.sets), _LONGEST_ENCODED_FRAME)


def _reduced_coding(bits: int) -> Coding:
    limits = f"vbv-maxrate={bits // 1000}", f"vbv-bufsize={bits // 500}"
    return x264("superfast", 23, *limits, longest_frame=_LONGEST_ENCODED_FRAME)
