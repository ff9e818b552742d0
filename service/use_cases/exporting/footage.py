"""The frames, sound and captions of an export: as one reel, or as an archive of clips."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path, PurePath
from typing import NamedTuple
from zipfile import ZipFile

import numpy as np

from catalog.arrays import Ints
from catalog.errors import InvalidInput
from catalog.ids import format_id
from catalog.videos import Video
from catalog.vocabulary import Level, Span
from catalog.words import Track
from retrieval.media.encoding import SourceReel, form_of
from retrieval.media.export import export
from retrieval.media.reel import Reel
from retrieval.scope import Scope
from service.use_cases.actor import Actor
from service.use_cases.exporting import timelines
from service.use_cases.exporting.shot_lists import ShotList
from service.use_cases.exporting.tables import spreadsheet
from service.use_cases.video_files import VideoFiles
from service.use_cases.viewing.transcripts import captions

MOST_HOURS = 6  # the file waits whole on the server's disk


class Excerpt(NamedTuple):
    video: Video
    reel: Reel


def check_length(scope: Scope, rows: Ints) -> None:
    shots = scope.contents.shots
    hours = (shots.end[rows] - shots.start[rows]).sum() / 3600
    if hours > MOST_HOURS:
        raise InvalidInput(f"these shots last {hours:.1f} hours; export {MOST_HOURS} at most")


def excerpts_of(scope: Scope, rows: Ints) -> list[Excerpt]:
    """The shots end to end. Those that run forwards through one video make one excerpt."""
    shots = scope.contents.shots
    breaks = np.flatnonzero((np.diff(shots.video[rows]) != 0) | (np.diff(rows) < 0)) + 1
    permitted = cache(lambda video: scope.spans(video, Level.EXPORT))
    excerpts: list[Excerpt] = []
    for first, last in pairwise([0, *breaks, len(rows)]):
        run = rows[first:last]
        video = scope.contents.videos[int(shots.video[run[0]])]
        wanted = map(Span, shots.start[run].tolist(), shots.end[run].tolist())
        reached = excerpts[-1].reel.end if excerpts else 0.0
        excerpts.append(Excerpt(video, Reel(permitted(video), wanted, after=reached)))
    return excerpts


def write_reel(
    files: VideoFiles, scope: Scope, actor: Actor, excerpts: Sequence[Excerpt], target: Path
) -> None:
    track = _joined(
        [captions(files.engine, scope, video, reel, Level.EXPORT) for video, reel in excerpts]
    )
    with files.decoding(*(video for video, _ in excerpts)) as sources:
        footage = list(map(SourceReel, sources, (reel for _, reel in excerpts)))
        export(footage, target, actor.stop_if_gone, track)
    for video, reel in excerpts:
        spans = [piece.source for piece in reel.pieces]
        kind = target.suffix[1:]
        actor.audit("media.export", video=format_id(video.id), format=kind, spans=spans)


def write_clips(
    files: VideoFiles, scope: Scope, actor: Actor, listed: ShotList, target: Path
) -> None:
    """A ZIP archive of an MP4 for each shot, with a spreadsheet and a timeline of those files."""
    clip = target.with_suffix(".mp4")
    cuts = []
    with ZipFile(target, "w") as archive:
        for number, row in enumerate(listed.rows, 1):
            [excerpt] = excerpts_of(scope, np.array([row]))
            write_reel(files, scope, actor, [excerpt], clip)
            name, length = _clip_name(number, excerpt.video), excerpt.reel.duration
            archive.write(clip, name)
            media = timelines.Media(name, length, form_of(clip))
            cuts.append(timelines.Cut(name, media, Span(0, length)))
        notes = {"file": [cut.name for cut in cuts], **listed.notes()}
        archive.writestr("shots.csv", spreadsheet(scope, listed.rows, notes))
        if timelines.CAN_BE_WRITTEN:
            archive.writestr("timeline.otio", timelines.timeline("Shots", cuts))


def _clip_name(number: int, video: Video) -> str:
    """One that every file system takes, and that leads out of no folder."""
    stem = re.sub(r"\W+", "_", PurePath(video.name).stem)
    return f"{number:04}-{stem[:50]}.mp4"


def _joined(tracks: Sequence[Track | None]) -> Track | None:
    found = [track for track in tracks if track]
    if not found:
        return None
    languages = {track.language for track in found}
    lines = [line for track in found for line in track.lines]
    return found[0]._replace(lines=lines, language=languages.pop() if len(languages) == 1 else "")
