"""Frames and sound for a caller: thumbnails and playback."""

import logging
import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from catalog.errors import Conflict, InvalidInput, NotFound, Unavailable
from catalog.ids import format_id
from catalog.videos import Video
from catalog.vocabulary import Level, Span
from indexer.structure.outline import SkimLevel, skim
from retrieval.media.hls import segment_sources
from retrieval.media.reel import Reel
from retrieval.media.spans import clipped
from retrieval.media.thumbnails import check_width
from service.caller import Caller
from service.outlines.stored import describe_shots
from service.sources.finding import unchanged_source
from shotbase.v1.library_pb2 import Clip
from shotbase.v1.words_pb2 import GetTranscriptRequest

THUMBNAIL_WIDTH = 320

_log = logging.getLogger(__name__)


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
    width = width or THUMBNAIL_WIDTH
    check_width(width)
    with decoding(caller, video) as [source]:
        jpeg = caller.library.media.thumbnail(source, video.content_hash, span, time, width)
    caller.audit("media.thumbnail", shot=shot_id, video=format_id(video.id))
    return jpeg


def reel_of(caller: Caller, clip: Clip, level: Level) -> tuple[Video, Reel]:
    """What is both asked for and open at this level."""
    scope = caller.scope
    video = scope.video(clip.video)
    permitted = scope.spans(video, level)
    return video, Reel(permitted, wanted_spans(caller, video, clip, level))


def window_of(request: Clip | GetTranscriptRequest) -> Span:
    window = Span(request.start, request.end if request.HasField("end") else math.inf)
    if not 0 <= window.start < window.end:
        raise InvalidInput(f"the range from {window.start:g} to {window.end:g} s is not a range")
    return window


def wanted_spans(caller: Caller, video: Video, clip: Clip, level: Level) -> list[Span]:
    window = window_of(clip)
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
    spans = segment_sources(reel, number)
    with decoding(caller, video) as [source]:
        data = caller.library.media.segment(source, video.content_hash, reel, number)
    caller.audit("media.segment", video=format_id(video.id), spans=spans)
    return data


@contextmanager
def decoding(caller: Caller, *videos: Video) -> Iterator[list[Path]]:
    """The videos' files. Why work on them failed goes only to the log, as it names server paths."""
    with ExitStack() as stack:
        sources = [stack.enter_context(unchanged_source(caller.library, v)) for v in videos]
        try:
            yield sources
        except (InvalidInput, Unavailable, MemoryError) as error:
            ids = ", ".join(format_id(video.id) for video in videos)
            _log.error("cannot serve video %s: %s", ids, error)
            subject = f'"{videos[0].name}"' if len(videos) == 1 else "one of the videos"
            raise Unavailable(
                f"{subject} cannot be served; the server's log has the cause"
            ) from error
