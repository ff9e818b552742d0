"""Subtitle files as plain lines: SRT, WebVTT and ASS, told apart by what they hold."""

import html
import io
import re
from collections.abc import Iterator, Sequence

import chardet
from pysubs2 import SSAFile
from pysubs2.formats.subrip import SubripFormat

from catalog.errors import InvalidInput
from catalog.words import Line
from indexer.words.lines import tidied

MAX_BYTES = 16 << 20

_TIME = r"(?:(\d{1,4}):)?(\d{1,3}):(\d{1,3})(?:[,.:](\d{1,9}))?"
_WEBVTT_CUE = re.compile(r"^.*-->.*(?:\n(?!.*-->).+)*", re.MULTILINE)
_MARKUP = re.compile(
    r"</?(?:[bcisuv]|font|lang|ruby|rt|span)(?:[ .][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}", re.IGNORECASE
)
_LINE_BREAK = re.compile(r"\\N|<br ?/?>")
_ASS_ROW = re.compile(r"^[ \t]*(Format|Dialogue):(.*)", re.MULTILINE)
_ASS_STYLE = re.compile(r"\{[^{}]*\}")
_ASS_DRAWING = re.compile(r"\\p[1-9]")
_ASS_COLUMNS = "layer,start,end,style,name,marginl,marginr,marginv,effect,text"


class _Cues(SubripFormat):
    """pysubs2's reader, with times as players accept them: hours and fractions are optional."""

    TIMESTAMP = re.compile(rf"(?:^\s*(?=[\d:,.]+\s*-+>)|->\s*){_TIME}")

    @staticmethod
    def timestamp_to_ms(groups: Sequence[str]) -> int:
        hours, minutes, seconds, fraction = (group or "0" for group in groups)
        return round(
            1000 * (3600 * int(hours) + 60 * int(minutes) + float(f"{seconds}.{fraction}"))
        )


def parse_subtitles(content: bytes, name: str) -> list[Line]:
    """Raises InvalidInput, with the cause, unless the file holds a subtitle."""
    if len(content) > MAX_BYTES:
        raise InvalidInput(f"{name}: a subtitle file has {MAX_BYTES >> 20} MiB at most")
    encoding = chardet.detect(content, max_bytes=MAX_BYTES)["encoding"] or "utf-8"
    rows = content.decode(encoding, "replace").splitlines()
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(rows))  # pysubs2 is quadratic in empty rows
    is_ass = re.search(r"^[ \t]*\[Events\]", text, re.MULTILINE | re.IGNORECASE)
    if lines := tidied(_dialogue(text, name) if is_ass else _cues(text)):
        return lines
    raise InvalidInput(f"{name}: it holds no subtitles in SRT, WebVTT or ASS")


def ass_text(styled: str) -> str:
    """Without its styling. A drawing has no text."""
    if any(_ASS_DRAWING.search(style) for style in _ASS_STYLE.findall(styled)):
        return ""
    return re.sub(r"\\[Nn]", "\n", _ASS_STYLE.sub("", styled)).replace(r"\h", " ")


def _cues(text: str) -> Iterator[Line]:
    if text.lstrip().startswith("WEBVTT"):  # pysubs2 would take notes and identifiers for text
        text = "\n\n0\n".join(_WEBVTT_CUE.findall(text))
    events = SSAFile()
    # It drops a number that ends a cue, as that of the next one. So the last cue needs one too.
    _Cues.from_file(events, io.StringIO(f"{text}\n\n0\n"), "srt", keep_html_tags=True)
    for event in events:
        plain = html.unescape(_MARKUP.sub("", _LINE_BREAK.sub("\n", event.text)))
        yield Line(event.start / 1000, event.end / 1000, plain)


def _dialogue(text: str, name: str) -> Iterator[Line]:
    """A file states the order of its columns, which pysubs2 does not heed."""
    columns = _ASS_COLUMNS.split(",")
    for kind, row in _ASS_ROW.findall(text):
        if kind == "Format":
            stated = [column.strip().lower() for column in row.split(",")]
            columns = stated if "text" in stated else columns
            continue
        cells = dict(zip(columns, row.split(",", len(columns) - 1), strict=False))
        start, end = (
            re.fullmatch(rf"\s*(-?){_TIME}\s*", cells.get(c, "")) for c in ("start", "end")
        )
        if not start or not end:
            raise InvalidInput(f'{name}: no start and end can be read in "Dialogue:{row[:60]}"')
        yield Line(_seconds(start), _seconds(end), ass_text(cells.get("text", "")))


def _seconds(time: re.Match[str]) -> float:
    is_negative, *parts = time.groups()
    return 0.0 if is_negative else _Cues.timestamp_to_ms(parts) / 1000
