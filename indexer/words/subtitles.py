"""Subtitle files as plain lines: SRT, WebVTT and ASS, told apart by what they hold."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile, pairwise, takewhile

import chardet
from rapidfuzz.distance import Levenshtein

from catalog.errors import InvalidInput
from catalog.tables import is_partly_utf8
from catalog.words import Line
from indexer.words.lines import tidied

MAX_BYTES = 16 << 20

# The code pages of DOS and old Macs would only be mistaken for these.
_IN_USE = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO

# As players accept it: hours and fractions are optional.
_TIME = r"(-?)(?:(\d{1,4}): ?)?(\d{1,3}): ?(\d{1,3})(?:[,.:] ?(\d{1,9}))?"
_ARROW = r"(?:[-\N{EN DASH}\N{EM DASH}]{1,3} ?(?:>|&gt;)|\N{RIGHTWARDS ARROW})"
_TIMING = re.compile(rf"{_TIME}\s*{_ARROW}\s*{_TIME}(?:\s.*)?")
_MEANT_AS_TIMING = re.compile(
    rf"-?\d[\w\s]{{0,9}}:[\w\s:,.]{{0,24}}\d\s*{_ARROW}"  # one of its times is faulty
    r"|\d+:\d+:\d+[,.]\d{3}\b"  # its arrow is
    r"|.*--> ?\d+:\d+:\d+[,.]\d{3}"  # only its end is left
)
_USUAL_SHAPE, _MOST_SLIPS = "00:00:00,000 --> 00:00:00,000", 6  # characters
_TO_SHAPE = str.maketrans("123456789.", "000000000,")
# What translation tools make of a timing's marks.
_TRANSLATED = str.maketrans("\uff1a\uff0c\u060c", ":,,", "\u200b\u200e\u200f\u202a\u202b\u202c")
_ENTITY = re.compile(r"&#?\w{1,32};?")  # `html.unescape` raises on a very long number
_MARKUP = re.compile(
    r"</?(?:[bcisuv]|font|lang|ruby|rt|span)(?:[ .][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}", re.IGNORECASE
)
_LINE_BREAK = re.compile(r"<br ?/?>")
_ASS_STYLE = re.compile(r"\{[^{}]*\}")
_ASS_DRAWING = re.compile(r"\\p[1-9]")
_ASS_COLUMNS = "layer,start,end,style,name,marginl,marginr,marginv,effect,text"


def parse_subtitles(content: bytes, name: str) -> list[Line]:
    """Raises InvalidInput, with the cause, unless the file holds a subtitle."""
    if len(content) > MAX_BYTES:
        raise InvalidInput(f"{name}: a subtitle file has {MAX_BYTES >> 20} MiB at most")
    detected = chardet.detect(content, encoding_era=_IN_USE, max_bytes=MAX_BYTES)
    if is_partly_utf8(content, encoding := detected["encoding"] or "utf-8"):
        raise InvalidInput(f"{name}: it mixes UTF-8 with another encoding. Save it as UTF-8.")
    text = content.decode(encoding, "replace").replace("\N{BYTE ORDER MARK}", "")
    rows = re.split(r"\r{0,2}\n|\r", text)
    is_ass = any(row.strip().lower() == "[events]" for row in rows)
    if lines := tidied(_dialogue(rows, name) if is_ass else _cues(rows, name)):
        return lines
    raise InvalidInput(f"{name}: it holds no subtitles in SRT, WebVTT or ASS")


def ass_text(styled: str) -> str:
    """Without its styling. A drawing has no text."""
    if any(_ASS_DRAWING.search(style) for style in _ASS_STYLE.findall(styled)):
        return ""
    return re.sub(r"\\[Nn]", "\n", _ASS_STYLE.sub("", styled)).replace(r"\h", " ")


def _cues(rows: Sequence[str], name: str) -> Iterator[Line]:
    """A faulty timing is refused, or its words would be shown with the cue before."""
    is_webvtt = next(filter(str.strip, rows), "").lstrip().startswith("WEBVTT")
    bare = [row.translate(_TRANSLATED).strip() for row in rows]
    timed = [index for index, row in enumerate(bare) if _is_meant_as_timing(row)]
    for index, following in pairwise([*timed, len(rows)]):
        if not (timing := _TIMING.fullmatch(row := bare[index])):
            raise InvalidInput(f'{name}:{index + 1}: no start and end can be read in "{row[:60]}"')
        below = rows[index + 1 : following]
        text = _webvtt_text(below) if is_webvtt else _srt_text(below, following == len(rows))
        yield Line(_seconds(timing.groups()[:5]), _seconds(timing.groups()[5:]), _unmarked(text))


def _is_meant_as_timing(row: str) -> bool:
    shape = row[: len(_USUAL_SHAPE)].translate(_TO_SHAPE)
    is_near = Levenshtein.distance(shape, _USUAL_SHAPE, score_cutoff=_MOST_SLIPS) <= _MOST_SLIPS
    return is_near or bool(_MEANT_AS_TIMING.match(row))


def _unmarked(text: str) -> str:
    text = _MARKUP.sub("", _LINE_BREAK.sub("\n", text))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _webvtt_text(rows: Sequence[str]) -> str:
    """An empty row ends it. Roll-up captions begin with a row of one space."""
    return "\n".join(takewhile(str.strip, dropwhile(str.isspace, rows)))


def _srt_text(rows: Sequence[str], is_last: bool) -> str:
    """Up to the number of the next cue, which stands on that cue or after an empty row."""
    last = max((index for index, row in enumerate(rows) if row.strip()), default=0)
    stands_on_next = last == len(rows) - 1 and not is_last
    stands_apart = last > 0 and not rows[last - 1].strip()
    is_numbered = (stands_on_next or stands_apart) and rows[last].strip().isdecimal()
    text = "\n".join(rows[:last] if is_numbered else rows)
    return text.replace(r"\N", "\n")  # as conversions from ASS leave it


def _dialogue(rows: Sequence[str], name: str) -> Iterator[Line]:
    """A file states the order of its columns."""
    columns = _ASS_COLUMNS.split(",")
    for number, row in enumerate(rows, start=1):
        kind, _, rest = row.partition(":")
        if (kind := kind.strip().lower()) == "format":
            stated = [column.strip().lower() for column in rest.split(",")]
            columns = stated if "text" in stated else columns
        elif kind == "dialogue":
            cells = dict(zip(columns, rest.split(",", len(columns) - 1), strict=False))
            start, end = (re.fullmatch(_TIME, cells.get(c, "").strip()) for c in ("start", "end"))
            if not start or not end:
                raise InvalidInput(f'{name}:{number}: no start and end can be read in "{row[:60]}"')
            text = ass_text(cells.get("text", ""))
            yield Line(_seconds(start.groups()), _seconds(end.groups()), text)


def _seconds(time: Sequence[str | None]) -> float:
    """From the groups of `_TIME`."""
    sign, hours, minutes, seconds, fraction = (group or "0" for group in time)
    whole = 3600 * int(hours) + 60 * int(minutes) + int(seconds)
    return 0.0 if sign == "-" else whole + float(f".{fraction}")
