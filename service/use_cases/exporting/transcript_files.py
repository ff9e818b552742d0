"""A track's words as the files that other tools open."""

from collections.abc import Callable

from catalog.words import Kind, Track
from indexer.words.cues import paragraphs
from retrieval.media.captions import srt, webvtt


def as_text(track: Track) -> str:
    if track.origin.kind is Kind.SLIDE:
        return "".join(f"{line.text}\n" for line in track.lines)
    return "\n\n".join(paragraphs(track.lines)) + "\n"


TRANSCRIPT_FORMATS: dict[str, Callable[[Track], str]] = {
    "srt": lambda track: srt(track.lines),
    "vtt": lambda track: webvtt(track.lines),
    "txt": as_text,
}
