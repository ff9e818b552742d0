"""A reel as a file of its own."""

import os
import secrets
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from catalog.errors import InvalidInput, Unavailable
from catalog.vocabulary import Progress, Span, ignore_progress
from catalog.words import Track
from retrieval.media.encoding import Encoding, encode
from retrieval.media.reel import Reel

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
    source: Path,
    reel: Reel,
    target: Path,
    progress: Progress = ignore_progress,
    captions: Track | None = None,
) -> None:
    """Write the reel in the format that the target's extension names: whole, or not at all."""
    encoding = FORMATS.get(target.suffix.lower())
    if encoding is None:
        raise InvalidInput(f"{target.name}: the name must end in one of {', '.join(FORMATS)}")
    partial = target.absolute().with_name(f".{secrets.token_hex(8)}.partial")
    try:
        _check_target(source, target)
        partial.touch(exist_ok=False)
        whole = Span(0.0, reel.duration)
        encode(source, reel, whole, encoding, f"file:{partial}", progress, captions)
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise Unavailable(f"cannot write {target}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            partial.unlink()
    progress(1.0)


def _check_target(source: Path, target: Path) -> None:
    if not target.parent.is_dir():
        raise InvalidInput(f"{target.parent}: no such folder")
    if target.exists() and not target.is_file():
        raise InvalidInput(f"{target}: not a regular file")
    if target.exists() and source.exists() and target.samefile(source):
        raise InvalidInput(f"{target}: that is the source video, which is never changed")
