"""What a request would export. Whatever can be refused is refused here, before any long work."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path, PurePath
from typing import NamedTuple

import numpy as np

from catalog.arrays import Ints, Mask
from catalog.errors import InvalidInput, Unavailable, one_of
from catalog.ids import format_id
from catalog.videos import Video
from catalog.vocabulary import Level, Span
from indexer.pins import overlapped
from retrieval.media.encoding import Form, form_of
from retrieval.media.export import FORMATS
from retrieval.media.reel import Reel
from retrieval.query.names import title_of
from service.caller import Caller
from service.exports import footage, timelines
from service.exports.shot_lists import ShotList, Terms, basket_shots, search_hits
from service.exports.tables import spreadsheet, trec_run
from service.media.serving import decoding, wanted_spans
from service.outlines.files import OUTLINE_FORMATS, Outlined
from service.outlines.stored import stored_outline
from shotbase.v1.library_pb2 import Clip, ExportRequest

_REELS = [suffix.removeprefix(".") for suffix in FORMATS]
_MOST_CUTS = 5000  # each opens a video's file
_MOST_LINES = 100_000
_TERMS = {
    **dict.fromkeys([*_REELS, "zip"], Terms(Level.EXPORT, _MOST_CUTS, is_played=True)),
    "otio": Terms(Level.FIND, _MOST_CUTS, is_played=True),
    **dict.fromkeys(["csv", "trec"], Terms(Level.FIND, _MOST_LINES, is_played=False)),
}


class Plan(NamedTuple):
    name: str  # of the file, whose extension is the format
    rows: Ints  # of the shots in it
    write: Callable[[Path], object]
    left_out: int = 0


def plan_export(caller: Caller, request: ExportRequest) -> Plan:
    subject = request.WhichOneof("subject")
    if subject is None:
        raise InvalidInput("an export needs a clip, a search or a basket")
    kinds = [*_REELS, *OUTLINE_FORMATS] if subject == "clip" else _TERMS
    kind = one_of("format", kinds, request.format or "mp4")
    if subject == "clip":
        return _plan_clip(caller, request.clip, kind)
    if subject == "search":
        name, listed = "hits", search_hits(caller, request.search, _TERMS[kind])
    else:
        name, listed = "basket", basket_shots(caller, request.basket, _TERMS[kind])
    if _TERMS[kind].level is Level.EXPORT:
        footage.check_length(caller.scope, listed.rows)
    write = partial(_write_list, caller, listed, kind, request.topic or "1")
    return Plan(f"{name}.{kind}", listed.rows, write, listed.left_out)


def _plan_clip(caller: Caller, clip: Clip, kind: str) -> Plan:
    scope = caller.scope
    video = scope.video(clip.video)
    rows = scope.contents.rows_of(video)
    permitted = scope.permitted(video, Level.EXPORT)
    wanted = wanted_spans(caller, video, clip, Level.EXPORT)
    chosen = permitted & overlapped(scope.contents.shots.subset(rows).spans(), wanted)
    if not chosen.any():
        raise InvalidInput("there is nothing to show in that range")
    if kind in OUTLINE_FORMATS:
        write = partial(_write_outline, caller, video, chosen, kind)
    else:
        excerpt = footage.Excerpt(video, Reel(scope.spans(video, Level.EXPORT), wanted))
        write = partial(footage.write_reel, caller, [excerpt])
    name = f"{PurePath(video.name).stem}-export.{kind}"
    return Plan(name, rows.start + np.flatnonzero(chosen), write)


def _write_outline(caller: Caller, video: Video, chosen: Mask, kind: str, target: Path) -> None:
    outlined = Outlined(video.name, stored_outline(caller, video, chosen), _form(caller, video))
    target.write_bytes(OUTLINE_FORMATS[kind](outlined).encode())
    caller.audit("media.export", video=format_id(video.id), format=kind)


def _write_list(caller: Caller, listed: ShotList, kind: str, topic: str, target: Path) -> None:
    scope, rows = caller.scope, listed.rows
    match kind:
        case "csv":
            target.write_bytes(spreadsheet(scope, rows, listed.notes()))
        case "trec":
            target.write_bytes(trec_run(scope, rows, topic))
        case "otio":
            target.write_bytes(_timeline(caller, rows).encode())
        case "zip":
            footage.write_clips(caller, listed, target)
        case _:
            footage.write_reel(caller, footage.excerpts_of(scope, rows), target)
    caller.audit("list.export", format=kind, shots=len(rows))


def _timeline(caller: Caller, rows: Ints) -> str:
    contents = caller.scope.contents
    shots = contents.shots.subset(rows)

    @cache
    def media(video: Video) -> timelines.Media:
        caller.stop_if_gone()
        return timelines.Media(video.name, video.facts.duration, _form(caller, video))

    videos = (contents.videos[video_id] for video_id in shots.video.tolist())
    cuts = [
        timelines.Cut(title_of(video), media(video), Span(*span))
        for video, span in zip(videos, shots.spans().tolist(), strict=True)
    ]
    return timelines.timeline("Shots", cuts)


def _form(caller: Caller, video: Video) -> Form:
    """A timeline is of use even while a file is offline, and only its frame rate is lacking."""
    with suppress(Unavailable), decoding(caller, video) as [source]:
        return form_of(source)
    return timelines.UNKNOWN_FORM._replace(channels=int(video.facts.has_sound))
