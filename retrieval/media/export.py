"""SourceReel as a file of its own."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from catalog.vocabulary import Progress, Span, ignore_progress
from catalog.words import Track
from retrieval.media.encoding import Encoding, SourceReel, encode

_H264 = {"preset": "veryfast", "crf": "18"}
_VP9 = {"deadline": "realtime", "cpu-used": "6", "row-mt": "1", "crf": "24", "b": "0"}
_MP4 = Encoding(
    "mp4", "libx264", _H264, "aac", {"movflags": "+faststart"}, caption_codec="mov_text"
)

FORMATS = {
    ".mp4": _MP4,
    ".mov": replace(_MP4, container="mov"),
    ".mkv": Encoding("matroska", "libx264", _H264, "flac"),
    ".webm": Encoding("webm", "libvpx-vp9", _VP9, "libopus"),
}


def export(
    footage: Sequence[SourceReel],
    target: Path,
    progress: Progress = ignore_progress,
    captions: Track | None = None,
) -> None:
    """Write reels that follow one another, in the format that the target's extension names."""
    whole = Span(0.0, footage[-1].reel.end)
    encode(footage, whole, FORMATS[target.suffix], f"file:{target}", progress, captions)
