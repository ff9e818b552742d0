"""Lines as captions for a reel."""

import html
from collections.abc import Iterable

from pysubs2.formats.webvtt import WebVTTFormat

from catalog.vocabulary import Span
from catalog.words import Line
from retrieval.media.reel import Reel


def in_play_time(lines: Iterable[Line], reel: Reel) -> list[Line]:
    """The lines of which some part plays, for as long as it does. They must be permitted ones."""
    played = (
        (Span(reel.play_time(start), reel.play_time(end)), text) for start, end, text in lines
    )
    kept = (Line(*span, text) for span, text in played if round(span.duration, 3) > 0)
    return sorted(kept, key=lambda line: line.start)


def webvtt(lines: Iterable[Line]) -> str:
    """Escaping keeps the text from being read as tags or times."""
    cues = (
        f"{_stamp(start)} --> {_stamp(end)}\n{html.escape(text, quote=False)}\n"
        for start, end, text in lines
    )
    return "\n".join(["WEBVTT\n", *cues])


def _stamp(seconds: float) -> str:
    return WebVTTFormat.ms_to_timestamp(round(seconds * 1000))
