"""Frames and sound for a caller: thumbnails and playback."""

import math
from typing import NamedTuple

import numpy as np
from sqlalchemy import Engine

from catalog.errors import Conflict, InvalidInput, NotFound
from catalog.ids import format_id
from catalog.spans import clipped, starts_inside
from catalog.videos import Video
from catalog.vocabulary import Level, Span
from indexer.structure.outline import SkimLevel, skim
from retrieval.media.hls import segment_sources
from retrieval.media.reel import EVERYTHING, Reel
from retrieval.media.thumbnails import check_width
from retrieval.scope import Scope
from service.use_cases.actor import Actor
from service.use_cases.video_files import VideoFiles
from service.use_cases.viewing.outlines import describe_shots

THUMBNAIL_WIDTH = 320


class Clip(NamedTuple):
    """A video, a range of it, or a skim of either."""

    video: str  # its name or id
    window: Span = EVERYTHING
    skim_level: int = 0


def thumbnail(
    files: VideoFiles, scope: Scope, actor: Actor, shot_id: str, width: int, position: float | None
) -> bytes:
    """Whoever may choose the `position` can fetch every frame, so that needs the level "play"."""
    level = Level.PREVIEW if position is None else Level.PLAY
    shots, row = scope.contents.shots, scope.shot(shot_id, level)
    video = scope.contents.videos[int(shots.video[row])]
    start, end, time = (float(c[row]) for c in (shots.start, shots.end, shots.keyframe_time))
    open_spans = clipped(scope.spans(video, level), Span(start, end))
    if not open_spans:
        raise NotFound(f'shot "{shot_id}" has no frame of its own')
    if position is not None:
        if not 0 <= position <= 1:
            raise InvalidInput(f"the position is from 0 to 1, not {position}")
        ends = np.cumsum([span.duration for span in open_spans])
        place = int(ends.searchsorted(position * ends[-1]))
        span = open_spans[place]
        time = span.end - float(ends[place] - position * ends[-1])
    else:
        span = max(open_spans, key=lambda span: (starts_inside(time, span), span.duration))
        time = time if starts_inside(time, span) else (span.start + span.end) / 2
    width = width or THUMBNAIL_WIDTH
    check_width(width)
    with files.decoding(video) as [source]:
        jpeg = files.cache.thumbnail(source, video.content_hash, span, time, width)
    actor.audit("media.thumbnail", shot=shot_id, video=format_id(video.id))
    return jpeg


def reel_of(engine: Engine, scope: Scope, clip: Clip, level: Level) -> tuple[Video, Reel]:
    """What is both asked for and open at this level."""
    video = scope.video(clip.video)
    permitted = scope.spans(video, level)
    return video, Reel(permitted, wanted_spans(engine, scope, video, clip, level))


def window_of(start: float, end: float | None) -> Span:
    window = Span(start, math.inf if end is None else end)
    if not 0 <= window.start < window.end:
        raise InvalidInput(f"the range from {window.start:g} to {window.end:g} s is not a range")
    return window


def wanted_spans(
    engine: Engine, scope: Scope, video: Video, clip: Clip, level: Level
) -> list[Span]:
    window = clip.window
    if not clip.skim_level:
        return [window]
    if clip.skim_level > max(SkimLevel):
        raise InvalidInput(f"the skim level is from 1 to {max(SkimLevel)}, not {clip.skim_level}")
    outline = describe_shots(engine, scope, video, scope.permitted(video, level)).outline
    shown = skim(outline, SkimLevel(clip.skim_level)).shots
    return clipped((outline.shots[row].span for row in shown), window)


def segment(
    files: VideoFiles, scope: Scope, actor: Actor, clip: Clip, fingerprint: str, number: int
) -> bytes:
    """Checked afresh for every segment, so a revocation stops playback at the next one."""
    video, reel = reel_of(files.engine, scope, clip, Level.PLAY)
    if reel.fingerprint() != fingerprint:
        raise Conflict("what you may play of this video has changed; load its playlist again")
    spans = segment_sources(reel, number)
    with files.decoding(video) as [source]:
        data = files.cache.segment(source, video.content_hash, reel, number)
    actor.audit("media.segment", video=format_id(video.id), spans=spans)
    return data


def poster_shot(scope: Scope, video: str) -> str | None:
    """The id of the middle one of the shots that may be previewed."""
    rows = scope.contents.rows_of(scope.video(video))
    shot_ids = scope.contents.shots.id[rows][scope.view.allows(Level.PREVIEW)[rows]]
    return format_id(int(shot_ids[len(shot_ids) // 2])) if len(shot_ids) else None
