"""The frames, sound and captions of an export: as one reel, or as an archive of clips."""

import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import pairwise
from pathlib import Path, PurePath
from typing import NamedTuple
from zipfile import ZipFile, ZipInfo

import numpy as np

from catalog.arrays import Floats, Ints
from catalog.chapters import Chapter
from catalog.errors import InvalidInput
from catalog.ids import format_id
from catalog.videos import Video
from catalog.vocabulary import Level, Span
from catalog.words import Line, Track
from retrieval.media.captions import in_play_time
from retrieval.media.export import FORMATS, Export, Outlet, SourceReel
from retrieval.media.recording import Recording, form_of
from retrieval.media.reel import Reel
from retrieval.scope import Scope
from service.use_cases.actor import Actor
from service.use_cases.exporting import timelines
from service.use_cases.exporting.shot_lists import ShotList
from service.use_cases.exporting.tables import spreadsheet
from service.use_cases.video_files import VideoFiles
from service.use_cases.viewing.transcripts import captions

MOST_HOURS = 6  # all of it may have to be encoded
_READ_BYTES = 1 << 20
_MAKING = 0.9  # of the progress, for a file that is sent only once it is whole


class Chunk(NamedTuple):
    """The next bytes of a file, if any."""

    data: bytes
    progress: float  # from 0 to 1


class Excerpt(NamedTuple):
    video: Video
    reel: Reel
    chapters: Sequence[Chapter] = ()


def check_length(spans: Floats) -> None:
    hours = np.diff(spans).sum() / 3600
    if hours > MOST_HOURS:
        raise InvalidInput(f"these shots last {hours:.1f} hours; export {MOST_HOURS} at most")


def excerpts_of(scope: Scope, rows: Ints, spans: Floats) -> list[Excerpt]:
    """The shots end to end. Those that run forwards through one video make one excerpt."""
    shots = scope.contents.shots
    breaks = np.flatnonzero((np.diff(shots.video[rows]) != 0) | (np.diff(rows) < 0)) + 1
    excerpts: list[Excerpt] = []
    for first, last in pairwise([0, *breaks, len(rows)]):
        video = scope.contents.videos[int(shots.video[rows[first]])]
        wanted = map(Span._make, spans[first:last].tolist())
        reached = excerpts[-1].reel.end if excerpts else 0.0
        excerpts.append(Excerpt(video, scope.reel(video, Level.EXPORT, wanted, reached)))
    return excerpts


def reel_chunks(
    files: VideoFiles, scope: Scope, actor: Actor, excerpts: Sequence[Excerpt], draft: Path
) -> Generator[Chunk, None, None]:
    """In the format that the draft's extension names. Only some formats need that file."""
    if not FORMATS[draft.suffix].can_stream:
        for done in _write_reel(files, scope, actor, excerpts, draft.suffix, draft):
            yield Chunk(b"", _MAKING * done)
        for data, sent in read_draft(draft):
            yield Chunk(data, _MAKING + (1 - _MAKING) * sent)
    else:
        outlet = Outlet()
        for done in _write_reel(files, scope, actor, excerpts, draft.suffix, outlet):
            yield Chunk(outlet.take(), done)
        yield Chunk(outlet.take(), 1.0)


def archive_chunks(
    files: VideoFiles, scope: Scope, actor: Actor, listed: ShotList, folder: Path
) -> Generator[Chunk, None, None]:
    """A ZIP archive of an MP4 for each shot, with a spreadsheet and a timeline of those files."""
    clip, outlet, count = folder / "clip.mp4", Outlet(), len(listed.rows)
    cuts = []
    with ZipFile(outlet, "w") as archive:
        for place, row in enumerate(listed.rows):
            [excerpt] = excerpts_of(scope, np.array([row]), listed.spans[[place]])
            for done in _write_reel(files, scope, actor, [excerpt], clip.suffix, clip):
                yield Chunk(b"", (place + done) / count)
            name, length = _clip_name(place + 1, excerpt.video), excerpt.reel.duration
            with archive.open(ZipInfo.from_file(clip, name), "w") as member:
                for data, _ in read_draft(clip):
                    member.write(data)
                    yield Chunk(outlet.take(), (place + 1) / count)
            media = timelines.Media(name, length, form_of(clip))
            cuts.append(timelines.Cut(name, media, Span(0, length)))
        notes = {"file": [cut.name for cut in cuts], **listed.notes()}
        archive.writestr("shots.csv", spreadsheet(scope, listed.rows, notes))
        if timelines.CAN_BE_WRITTEN:
            archive.writestr("timeline.otio", timelines.timeline("Shots", cuts))
    yield Chunk(outlet.take(), 1.0)


def _write_reel(
    files: VideoFiles,
    scope: Scope,
    actor: Actor,
    excerpts: Sequence[Excerpt],
    suffix: str,
    target: Path | Outlet,
) -> Iterator[float]:
    """Gives the share that is done, whenever what has been written so far may leave."""
    track = _joined(
        [captions(files.engine, scope, video, reel, Level.EXPORT) for video, reel, _ in excerpts]
    )
    chapters = [
        played
        for _, reel, own in excerpts
        for played in in_play_time((Line(one.start, one.end, one.title) for one in own), reel)
    ]
    with files.reading(*(one.video for one in excerpts)) as sources:

        def recording(place: int) -> Recording:
            actor.stop_if_gone()
            return files.exportable(excerpts[place].video, sources[place].file)

        parts = [SourceReel(partial(recording, n), one.reel) for n, one in enumerate(excerpts)]
        export = Export(parts, FORMATS[suffix], files.encoders, actor.stop_if_gone)
        for video, reel, _ in excerpts:
            spans = [piece.source for piece in reel.pieces]
            actor.audit("media.export", video=format_id(video.id), format=suffix[1:], spans=spans)
        with closing(export.write(target, track, chapters)) as steps:
            for part, play, is_copied in steps:
                files.confirm(excerpts[part].video, sources[part])
                files.usage.count("export", play.duration, play.duration * is_copied)
                yield play.end / excerpts[-1].reel.end


def read_draft(path: Path) -> Iterator[Chunk]:
    with path.open("rb") as file:
        while data := file.read(_READ_BYTES):
            yield Chunk(data, file.tell() / path.stat().st_size)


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
