"""A reel as HTTP Live Streaming: a playlist, and segments that are each made when asked for."""

import math
from collections.abc import Callable
from io import BytesIO
from itertools import pairwise
from pathlib import Path

from catalog.errors import NotFound
from catalog.spans import clipped
from catalog.vocabulary import Span
from retrieval.media.continuity import with_whole_counter_cycles
from retrieval.media.encoding import Encoding, SourceReel, encode
from retrieval.media.reel import Reel

PLAYLIST_TYPE = "application/vnd.apple.mpegurl"
SEGMENT_TYPE = "video/mp2t"

_SEGMENT = 4  # seconds
_OPENING = 2  # the first segment is short, so that playing starts soon
_SHORTEST = 0.4  # a shorter remainder joins the segment before it

ENCODING = Encoding(
    container="mpegts",
    video_codec="libx264",
    video_options={"preset": "superfast", "crf": "23", "bf": "0"},
    sound_codec="aac",
    container_options={"output_ts_offset": "1"},
    long_side=1280,
    longest_frame=0.1,  # a player takes a longer wait between frames for a hole, and stalls
)


def segment_windows(reel: Reel) -> list[Span]:
    """The play time of each segment."""
    cuts = [_OPENING, *range(_SEGMENT, math.ceil(reel.duration), _SEGMENT)]
    bounds = [0.0, *(cut for cut in cuts if cut < reel.duration - _SHORTEST), reel.duration]
    return [Span(start, end) for start, end in pairwise(bounds)]


def playlist(reel: Reel, address: Callable[[int], str]) -> str:
    """The text of the playlist. `address` gives the URL of a segment from its number."""
    lines = [
        "#EXTM3U",
        "#EXT-X-VERSION:3",
        "#EXT-X-PLAYLIST-TYPE:VOD",
        f"#EXT-X-TARGETDURATION:{_SEGMENT}",
        "#EXT-X-INDEPENDENT-SEGMENTS",
    ]
    for number, window in enumerate(segment_windows(reel)):
        lines += [f"#EXTINF:{window.duration:.6f},", address(number)]
    return "\n".join([*lines, "#EXT-X-ENDLIST", ""])


def segment(source: Path, reel: Reel, number: int) -> bytes:
    """One segment, as H.264 and AAC in a transport stream. It needs no other to be made first."""
    buffer = BytesIO()
    encode([SourceReel(source, reel)], _window(reel, number), ENCODING, buffer)
    return with_whole_counter_cycles(buffer.getvalue())


def segment_sources(reel: Reel, number: int) -> list[Span]:
    """The time of the source that a segment plays."""
    window = _window(reel, number)
    return [
        Span(*(round(piece.source_time(time), 6) for time in played))
        for piece in reel.during(window)
        for played in clipped([piece.play], window)
    ]


def _window(reel: Reel, number: int) -> Span:
    windows = segment_windows(reel)
    if not 0 <= number < len(windows):
        raise NotFound(f"no segment {number}")
    return windows[number]
