"""Captions for a reel: as a WebVTT or SRT file, or as a stream of an export."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any

from av.container import OutputContainer
from av.packet import Packet
from av.subtitles.stream import SubtitleStream
from langcodes import Language
from pysubs2 import SSAFile
from pysubs2.formats.webvtt import WebVTTFormat

from catalog.spans import TOLERANCE
from catalog.words import Line, Track
from indexer.words.cues import readable_cues
from retrieval.media.reel import Reel

if TYPE_CHECKING:
    from av.container.core import Chapter

_MOST_AT_ONCE = 8  # lines; no screen has room for more
_QUICKTIME_CODES = {"fre": "fra", "swe": "sve", "hrv": "hr "}  # as FFmpeg spells them
_SRT_MARKUP = re.compile(r"<(?=[/A-Za-z])|\{(?=\\)|-(?=>)")


def in_play_time(lines: Iterable[Line], reel: Reel) -> list[Line]:
    """The lines of which some part plays, for as long as it does. They must be permitted ones."""
    played = (Line(reel.play_time(start), reel.play_time(end), text) for start, end, text in lines)
    kept = (line for line in played if _milliseconds(line.end) > _milliseconds(line.start))
    return sorted(kept, key=lambda line: line.start)


def in_sentences(played: Sequence[Line], reel: Reel) -> list[Line]:
    """Speech in play time, as captions. None joins words across a cut, or lingers past one."""
    cuts = [piece.play.end for piece in reel.pieces]
    pieces = groupby(played, lambda line: bisect_right(cuts[:-1], line.start + TOLERANCE))
    return [cue for piece, lines in pieces for cue in readable_cues(lines, cuts[piece])]


def srt(lines: Iterable[Line]) -> str:
    """The format has no escapes, so an unseen character disarms what would be read as markup."""
    cues = (
        (_cue_times(start, end).replace(".", ","), _SRT_MARKUP.sub("\\g<0>\N{WORD JOINER}", text))
        for start, end, text in lines
    )
    return "".join(f"{number}\n{times}\n{text}\n\n" for number, (times, text) in enumerate(cues, 1))


def webvtt(lines: Iterable[Line], *, numbered: bool = False) -> str:
    cues = (
        f"{number}\n" * numbered + f"{_cue_times(start, end)}\n{_escaped(text)}\n"
        for number, (start, end, text) in enumerate(lines, 1)
    )
    return "\n".join(["WEBVTT\n", *cues])


def _cue_times(start: float, end: float) -> str:
    return " --> ".join(WebVTTFormat.ms_to_timestamp(_milliseconds(time)) for time in (start, end))


def caption_packets(output: OutputContainer, codec: str, track: Track) -> "list[Packet[Any]]":
    """Adds a stream in `mov_text` or `webvtt`, and returns its packets.

    They are written here because FFmpeg's encoders would read the text as markup.
    """
    stream = output.add_stream(codec)
    assert isinstance(stream, SubtitleStream)
    stream.codec_context.subtitle_header = SSAFile().to_string("ass").encode()
    stream.codec_context.time_base = stream.time_base = Fraction(1, 1000)
    with suppress(LookupError, ValueError):  # it names no language
        stream.metadata["language"] = _language_code(track.language, output.format.name)
    packets: list[Packet[Any]] = []
    for start, end, text in _one_at_a_time(track.lines):
        body = text.encode()
        packet = Packet(
            len(body).to_bytes(2) + body if codec == "mov_text" else _escaped(text).encode()
        )
        packet.stream, packet.time_base = stream, Fraction(1, 1000)
        packet.pts = packet.dts = start
        packet.duration, packet.is_keyframe = end - start, True
        packets.append(packet)
    return packets


def chapter_entries(chapters: Iterable[Line]) -> "list[Chapter]":
    """As PyAV takes them."""
    return [
        {
            "id": number,
            "start": _milliseconds(start),
            "end": _milliseconds(end),
            "time_base": Fraction(1, 1000),
            "metadata": {"title": title},
        }
        for number, (start, end, title) in enumerate(chapters, 1)
    ]


def _language_code(tag: str, container: str) -> str:
    """Containers hold three letters (ISO 639-2), and drop a tag such as "de" or "pt-BR"."""
    code = Language.get(tag).to_alpha3(variant="T" if container == "mp4" else "B")
    return _QUICKTIME_CODES.get(code, code) if container == "mov" else code


def _one_at_a_time(lines: Sequence[Line]) -> Iterator[tuple[int, int, str]]:
    """In milliseconds. MP4 has no overlapping captions, so lines that overlap are stacked."""
    waiting = [(_milliseconds(s), _milliseconds(e), text) for s, e, text in reversed(lines)]
    shown: list[tuple[int, int, str]] = []
    for start, end in pairwise(sorted({time for line in waiting for time in line[:2]})):
        while waiting and waiting[-1][0] <= start:
            shown.append(waiting.pop())
        if shown := [line for line in shown if line[1] > start][-_MOST_AT_ONCE:]:
            yield start, end, "\n".join(text for _, _, text in shown)


def _escaped(text: str) -> str:
    """So that it is never read as a tag or a time."""
    return html.escape(text, quote=False)


def _milliseconds(seconds: float) -> int:
    return round(seconds * 1000)
