"""Frames and sound for a caller: thumbnails and playback."""

import math

from catalog.errors import Conflict, InvalidInput, NotFound
from catalog.ids import format_id
from catalog.videos import Video
from catalog.vocabulary import Level, Span
from indexer.structure.skims import SkimLevel, skim
from retrieval.media.reel import Reel
from retrieval.media.spans import clipped
from service.caller import Caller
from service.outlines import describe_shots
from service.sources import unchanged_source
from shotbase.v1.library_pb2 import Clip

THUMBNAIL_WIDTH = 320


def thumbnail(caller: Caller, shot_id: str, width: int, position: float | None) -> bytes:
    """Whoever may choose the `position` can fetch every frame, so that needs the level "play"."""
    scope, level = caller.scope, Level.PREVIEW if position is None else Level.PLAY
    shots, row = scope.contents.shots, scope.shot(shot_id, level)
    video = scope.contents.videos[int(shots.video[row])]
    start, end, time = (float(c[row]) for c in (shots.start, shots.end, shots.keyframe_time))
    open_spans = clipped(scope.spans(video, level), Span(start, end))
    if not open_spans:
        raise NotFound(f'shot "{shot_id}" has no frame of its own')
    span = open_spans[0]
    if position is not None:
        if not 0 <= position <= 1:
            raise InvalidInput(f"the position is from 0 to 1, not {position}")
        time = span.start + position * span.duration
    caller.audit("media.thumbnail", shot=shot_id)
    with unchanged_source(caller.library, video) as source:
        cache = caller.library.media
        return cache.thumbnail(source, video.content_hash, span, time, width or THUMBNAIL_WIDTH)


def reel_of(caller: Caller, clip: Clip, level: Level) -> tuple[Video, Reel]:
    """What is both asked for and open at this level."""
    scope = caller.scope
    video = scope.video(clip.video)
    permitted = scope.spans(video, level)
    return video, Reel(permitted, wanted_spans(caller, video, clip, level))


def wanted_spans(caller: Caller, video: Video, clip: Clip, level: Level) -> list[Span]:
    window = Span(clip.start, clip.end if clip.HasField("end") else math.inf)
    if not 0 <= window.start < window.end:
        raise InvalidInput(f"the range from {window.start:g} to {window.end:g} s is not a range")
    if not clip.skim_level:
        return [window]
    if clip.skim_level > max(SkimLevel):
        raise InvalidInput(f"the skim level is from 1 to {max(SkimLevel)}, not {clip.skim_level}")
    outline = describe_shots(caller, video, caller.scope.permitted(video, level)).outline
    shown = skim(outline, SkimLevel(clip.skim_level)).shots
    return clipped((outline.shots[row].span for row in shown), window)


def segment(caller: Caller, clip: Clip, fingerprint: str, number: int) -> bytes:
    """Checked afresh for every segment, so a revocation stops playback at the next one."""
    video, reel = reel_of(caller, clip, Level.PLAY)
    if reel.fingerprint() != fingerprint:
        raise Conflict("what you may play of this video has changed; load its playlist again")
    caller.audit("media.segment", video=format_id(video.id), segment=number)
    with unchanged_source(caller.library, video) as source:
        return caller.library.media.segment(source, video.content_hash, reel, number)
