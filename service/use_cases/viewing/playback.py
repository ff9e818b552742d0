"""Frames and sound for a caller: thumbnails and playback."""

import math
from collections.abc import Callable
from functools import partial
from mmap import mmap
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from sqlalchemy import Engine

from catalog.errors import Conflict, InvalidInput, NotFound
from catalog.ids import format_id
from catalog.spans import clipped, starts_inside
from catalog.videos import Video
from catalog.vocabulary import Level, Span
from indexer.structure.outline import SkimLevel, skim
from retrieval.media import hls
from retrieval.media.reel import EVERYTHING, Reel
from retrieval.media.thumbnails import check_width
from retrieval.scope import Scope
from service.use_cases.actor import Actor
from service.use_cases.video_files import VideoFiles
from service.use_cases.viewing.outlines import describe_shots
from service.use_cases.viewing.proxies import ask_for_proxy

THUMBNAIL_WIDTH = 320
_REELS_PER_SCOPE = 2000


class Clip(NamedTuple):
    """A video, a range of it, or a skim of either."""

    video: str  # its name or id
    window: Span = EVERYTHING
    skim_level: int = 0


class _Playing(NamedTuple):
    video: Video
    reel: Reel
    fingerprint: str


# A scope never changes: other rules or content make a new one.
_playing_by_scope = WeakKeyDictionary[Scope, dict[Clip, _Playing]]()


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
    covers = scope.covers(video).within(span)
    with files.reading(video) as [source]:
        content, confirm = video.content_hash, partial(files.confirm, video, source)
        jpeg = files.cache.thumbnail(source.file, content, span, time, width, covers, confirm)
    actor.audit("media.thumbnail", shot=shot_id, video=format_id(video.id))
    return jpeg


def reel_of(engine: Engine, scope: Scope, clip: Clip, level: Level) -> tuple[Video, Reel]:
    """What is both asked for and open at this level."""
    video = scope.video(clip.video)
    return video, scope.reel(video, level, wanted_spans(engine, scope, video, clip))


def window_of(start: float, end: float | None) -> Span:
    window = Span(start, math.inf if end is None else end)
    if not 0 <= window.start < window.end:
        raise InvalidInput(f"the range from {window.start:g} to {window.end:g} s is not a range")
    return window


def wanted_spans(engine: Engine, scope: Scope, video: Video, clip: Clip) -> list[Span]:
    """A user has one skim of each level, whether they play it or export it."""
    window = clip.window
    if not clip.skim_level:
        return [window]
    if clip.skim_level > max(SkimLevel):
        raise InvalidInput(f"the skim level is from 1 to {max(SkimLevel)}, not {clip.skim_level}")
    outline = describe_shots(engine, scope, video, scope.permitted(video, Level.PLAY)).outline
    shown = skim(outline, SkimLevel(clip.skim_level)).shots
    return clipped((outline.shots[row].span for row in shown), window)


def master_playlist(
    files: VideoFiles, scope: Scope, clip: Clip, address: Callable[[int], str]
) -> str:
    video, reel, _ = _playing(files, scope, clip)
    with files.decoding(video) as [source]:
        return hls.master_playlist(files.playable(video, source), reel, address)


def playlist(
    files: VideoFiles, scope: Scope, clip: Clip, quality: int, address: Callable[[str, Span], str]
) -> str:
    """`address` gives the URL of a segment, from the reel's fingerprint and the window."""
    video, reel, fingerprint = _playing(files, scope, clip)
    with files.decoding(video) as [source]:
        recording = files.playable(video, source)
    ask_for_proxy(files, video, recording)
    return hls.Rendition(recording, reel, quality).playlist(partial(address, fingerprint))


def segment(
    files: VideoFiles,
    scope: Scope,
    actor: Actor,
    clip: Clip,
    quality: int,
    fingerprint: str,
    window: Span,
) -> bytes:
    """Checked afresh for every segment, so a revocation stops playback at the next one."""
    video, reel, current = _playing(files, scope, clip)
    if current != fingerprint:
        raise Conflict("what you may play of this video has changed; load its playlist again")

    def store(recipe: str, encode: Callable[[hls.Check], bytes]) -> bytes | mmap:
        def make(check: hls.Check) -> bytes:
            made = files.encoders.run_unless_busy(actor.name, partial(encode, check), check)
            files.confirm(video, source)  # before others can take it from the cache
            return made

        return files.cache.get(video.content_hash, recipe, make, actor.stop_if_gone)

    with files.reading(video) as [source]:
        rendition = hls.Rendition(files.playable(video, source.file), reel, quality)
        data, copied_seconds = rendition.segment(window, store)
    actor.audit("media.segment", video=format_id(video.id), spans=hls.segment_sources(reel, window))
    files.usage.count("playback", window.duration, copied_seconds)
    files.usage.note_viewer(actor.name, video.id)
    return data


def _playing(files: VideoFiles, scope: Scope, clip: Clip) -> _Playing:
    """Kept, since every segment needs it, and a skim's takes a read of the whole outline."""
    kept = _playing_by_scope.setdefault(scope, {})
    if (playing := kept.get(clip)) is None:
        video, reel = reel_of(files.engine, scope, clip, Level.PLAY)
        if len(kept) >= _REELS_PER_SCOPE:
            kept.clear()
        playing = kept[clip] = _Playing(video, reel, reel.fingerprint())
    return playing


def poster_shot(scope: Scope, video: str) -> str | None:
    """The id of the middle one of the shots that may be previewed."""
    rows = scope.contents.rows_of(scope.video(video))
    shot_ids = scope.contents.shots.id[rows][scope.view.allows(Level.PREVIEW)[rows]]
    return format_id(int(shot_ids[len(shot_ids) // 2])) if len(shot_ids) else None
