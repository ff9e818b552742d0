"""OpenTimelineIO files, for editing programs."""

from collections.abc import Sequence
from fractions import Fraction
from importlib.util import find_spec
from typing import NamedTuple
from urllib.parse import quote

from catalog.errors import Refused
from catalog.vocabulary import Span
from retrieval.media.recording import Form

CAN_BE_WRITTEN = find_spec("opentimelineio") is not None  # it has no wheels for Python 3.14
UNKNOWN_FORM = Form(Fraction(1000), channels=0)  # milliseconds, which fit any frame rate


class Media(NamedTuple):
    """A file, which an editing program looks for by its name."""

    name: str
    duration: float
    form: Form


class Cut(NamedTuple):
    name: str
    media: Media
    span: Span  # of the media
    is_gap: bool = False


def timeline(name: str, cuts: Sequence[Cut], markers: Sequence[tuple[str, Span]] = ()) -> str:
    """The cuts end to end, by the frames and timecode of their media. Sound is a second track."""
    if not CAN_BE_WRITTEN:
        raise Refused("timelines need a package that is not installed: pip install opentimelineio")
    from opentimelineio import opentime, schema

    def frames(span: Span, rate: Fraction, timecode: float = 0.0) -> object:
        counts = (round(time * rate) + round(timecode * rate) for time in span)
        first, last = (opentime.RationalTime(count, rate) for count in counts)
        return opentime.TimeRange.range_from_start_end_time(first, last)

    def item(cut: Cut) -> object:
        media, form = cut.media, cut.media.form
        if cut.is_gap:
            return schema.Gap(source_range=frames(cut.span, form.rate))
        used = frames(cut.span, form.rate, form.timecode)
        whole = frames(Span(0, media.duration), form.rate, form.timecode)
        return schema.Clip(cut.name, schema.ExternalReference(quote(media.name), whole), used)

    rates = (cut.media.form.rate for cut in cuts if cut.media.form.rate != UNKNOWN_FORM.rate)
    rate = next(rates, UNKNOWN_FORM.rate)
    tracks = [schema.Track("Video", list(map(item, cuts)))]
    tracks[0].markers.extend(schema.Marker(title, frames(span, rate)) for title, span in markers)
    if any(cut.media.form.channels for cut in cuts):
        heard = [cut if cut.media.form.channels else cut._replace(is_gap=True) for cut in cuts]
        tracks.append(schema.Track("Audio", list(map(item, heard)), kind=schema.TrackKind.Audio))
    return str(schema.Timeline(name, tracks, opentime.RationalTime(0, rate)).to_json_string())
