"""OpenTimelineIO files, for editing programs. The format's library is not needed to write them."""

import json
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple
from urllib.parse import quote

from catalog.vocabulary import Span
from retrieval.media.encoding import Form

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
    """The cuts end to end, counted in frames of their media, with their sound on a second track."""
    forms = (cut.media.form for cut in cuts if cut.media.form.rate != UNKNOWN_FORM.rate)
    rate = next(forms, UNKNOWN_FORM).rate
    marked = [
        _object("Marker.2", name=title, marked_range=_range(span, rate), color="GREEN")
        for title, span in markers
    ]
    tracks = [_track("Video", cuts, marked)]
    if any(cut.media.form.channels for cut in cuts):
        heard = [cut if cut.media.form.channels else cut._replace(is_gap=True) for cut in cuts]
        tracks.append(_track("Audio", heard, []))
    stack = _object("Stack.1", name="tracks", children=tracks)
    whole = _object("Timeline.1", name=name, global_start_time=_time(0, rate), tracks=stack)
    return json.dumps(whole, indent=2) + "\n"


def _track(kind: str, cuts: Sequence[Cut], markers: Sequence[object]) -> object:
    items = [_item(cut) for cut in cuts]
    return _object("Track.1", name=kind, kind=kind, children=items, markers=markers)


def _item(cut: Cut) -> object:
    media, rate = cut.media, cut.media.form.rate
    if cut.is_gap:
        return _object("Gap.1", source_range=_range(cut.span, rate))
    whole = _range(Span(0, media.duration), rate)
    file = _object("ExternalReference.1", target_url=quote(media.name), available_range=whole)
    used = _range(cut.span, rate)
    return _object("Clip.1", name=cut.name, source_range=used, media_reference=file)


def _range(span: Span, rate: Fraction) -> object:
    first, last = (round(time * rate) for time in span)
    length = _time(last - first, rate)
    return _object("TimeRange.1", start_time=_time(first, rate), duration=length)


def _time(frames: int, rate: Fraction) -> object:
    return _object("RationalTime.1", rate=float(rate), value=float(frames))


def _object(schema: str, **fields: object) -> object:
    return {"OTIO_SCHEMA": schema, **fields}
