"""What a request would export. Whatever can be refused is refused here, before any long work."""

import math
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path, PurePath
from typing import NamedTuple, TypeAlias

import numpy as np

from catalog.arrays import Ints, Mask
from catalog.chapters import Chapter
from catalog.errors import InvalidInput, Unavailable, one_of
from catalog.ids import format_id
from catalog.spans import clipped, overlapped
from catalog.videos import Video
from catalog.vocabulary import Level, Span
from retrieval.media.export import FORMATS
from retrieval.media.recording import Form, form_of
from retrieval.query.names import title_of
from retrieval.scope import Scope
from service.use_cases.actor import Actor
from service.use_cases.exporting import footage, timelines
from service.use_cases.exporting.footage import Chunk
from service.use_cases.exporting.outline_files import OUTLINE_FORMATS, Outlined
from service.use_cases.exporting.shot_lists import (
    FormatLimits,
    Pick,
    ShotList,
    basket_shots,
    search_hits,
)
from service.use_cases.exporting.tables import spreadsheet, trec_run
from service.use_cases.exporting.transcript_files import TRANSCRIPT_FORMATS
from service.use_cases.searching.request import Search
from service.use_cases.searching.search import Searcher
from service.use_cases.video_files import VideoFiles
from service.use_cases.viewing.chapters import chapters_of
from service.use_cases.viewing.outlines import stored_outline
from service.use_cases.viewing.playback import Clip, wanted_spans
from service.use_cases.viewing.transcripts import DEFAULT_TRACK, TrackChoice, captions

_REELS = [suffix.removeprefix(".") for suffix in FORMATS]
_MOST_CUTS = 5000  # each opens a video's file
_MOST_LINES = 100_000
_LIMITS = {
    **dict.fromkeys([*_REELS, "zip"], FormatLimits(Level.EXPORT, _MOST_CUTS, is_played=True)),
    "otio": FormatLimits(Level.FIND, _MOST_CUTS, is_played=True),
    **dict.fromkeys(["csv", "trec"], FormatLimits(Level.FIND, _MOST_LINES, is_played=False)),
}


Chunks: TypeAlias = Callable[[Path], Generator[Chunk, None, None]]  # given a folder for drafts


class Plan(NamedTuple):
    name: str  # of the file, whose extension is the format
    rows: Ints  # of the shots in it
    chunks: Chunks
    left_out: int = 0


@dataclass(frozen=True, slots=True)
class Exporter:
    """For one request. A `kind` is a format, and a `topic` names a run for trec_eval."""

    files: VideoFiles
    scope: Scope
    actor: Actor

    def of_clip(self, clip: Clip, kind: str) -> Plan:
        kind = one_of(
            "format", dict.fromkeys([*_REELS, *OUTLINE_FORMATS, *TRANSCRIPT_FORMATS]), kind
        )
        if kind not in (*_REELS, *OUTLINE_FORMATS):
            return self.of_transcript(clip, DEFAULT_TRACK, kind)
        video, wanted, chosen = self._part(clip)
        chapters = chapters_of(self.files.engine, self.scope, video, Level.EXPORT, wanted)
        if kind in OUTLINE_FORMATS:
            chunks = partial(self._outline, video, chosen, chapters, kind)
        else:
            excerpt = footage.Excerpt(video, self.scope.reel(video, Level.EXPORT, wanted), chapters)
            chunks = partial(self._reel, [excerpt], kind)
        return self._of_video(video, chosen, kind, chunks)

    def of_transcript(self, clip: Clip, choice: TrackChoice, kind: str) -> Plan:
        """Its times are those of the footage that the same user would export of the clip."""
        kind = one_of("format", TRANSCRIPT_FORMATS, kind)
        video, wanted, chosen = self._part(clip)
        reel = self.scope.reel(video, Level.EXPORT, wanted)
        track = captions(self.files.engine, self.scope, video, reel, Level.EXPORT, choice)
        if not (track and track.lines):
            raise InvalidInput("there are no words to export in that range")

        def chunks(_folder: Path) -> Generator[Chunk, None, None]:
            self.actor.audit(
                "words.export", video=format_id(video.id), track=track.key, format=kind
            )
            yield Chunk(TRANSCRIPT_FORMATS[kind](track).encode(), 1.0)

        return self._of_video(video, chosen, kind, chunks)

    def of_search(self, searcher: Searcher, search: Search, kind: str, topic: str) -> Plan:
        kind = one_of("format", _LIMITS, kind)
        listed = search_hits(searcher, self.scope, self.actor, search, _LIMITS[kind])
        return self._of_list("hits", listed, kind, topic)

    def of_basket(self, picks: Sequence[Pick], kind: str, topic: str) -> Plan:
        kind = one_of("format", _LIMITS, kind)
        return self._of_list("basket", basket_shots(self.scope, picks, _LIMITS[kind]), kind, topic)

    def _part(self, clip: Clip) -> tuple[Video, Sequence[Span], Mask]:
        """The time that is wanted, and which of the video's shots may be exported of it."""
        scope = self.scope
        video = scope.video(clip.video)
        permitted = scope.permitted(video, Level.EXPORT)
        wanted = wanted_spans(self.files.engine, scope, video, clip)
        shots = scope.contents.shots.subset(scope.contents.rows_of(video))
        chosen = permitted & overlapped(shots.spans(), wanted)
        if not chosen.any():
            raise InvalidInput("there is nothing to show in that range")
        return video, wanted, chosen

    def _of_video(self, video: Video, chosen: Mask, kind: str, chunks: Chunks) -> Plan:
        rows = self.scope.contents.rows_of(video).start + np.flatnonzero(chosen)
        return Plan(f"{PurePath(video.name).stem}-export.{kind}", rows, chunks)

    def _of_list(self, name: str, listed: ShotList, kind: str, topic: str) -> Plan:
        if _LIMITS[kind].level is Level.EXPORT:
            footage.check_length(listed.spans)
        chunks = partial(self._list, listed, kind, topic)
        return Plan(f"{name}.{kind}", listed.rows, chunks, listed.left_out)

    def _reel(
        self, excerpts: Sequence[footage.Excerpt], kind: str, folder: Path
    ) -> Generator[Chunk, None, None]:
        draft = folder / f"export.{kind}"
        return footage.reel_chunks(self.files, self.scope, self.actor, excerpts, draft)

    def _outline(
        self, video: Video, chosen: Mask, chapters: Sequence[Chapter], kind: str, _folder: Path
    ) -> Generator[Chunk, None, None]:
        outline = stored_outline(self.files.engine, self.scope, video, chosen)
        text = OUTLINE_FORMATS[kind](
            Outlined(
                video.name,
                outline,
                self._form(video),
                self._outside_closed_ranges(video, Level.EXPORT),
                chapters,
            )
        )
        self.actor.audit("media.export", video=format_id(video.id), format=kind)
        yield Chunk(text.encode(), 1.0)

    def _list(
        self, listed: ShotList, kind: str, topic: str, folder: Path
    ) -> Generator[Chunk, None, None]:
        scope, rows = self.scope, listed.rows
        self.actor.audit("list.export", format=kind, shots=len(rows))
        match kind:
            case "csv":
                yield Chunk(spreadsheet(scope, rows, listed.notes()), 1.0)
            case "trec":
                yield Chunk(trec_run(scope, rows, topic), 1.0)
            case "otio":
                yield Chunk(self._timeline(rows).encode(), 1.0)
            case "zip":
                yield from footage.archive_chunks(self.files, scope, self.actor, listed, folder)
            case _:
                yield from self._reel(footage.excerpts_of(scope, rows, listed.spans), kind, folder)

    def _timeline(self, rows: Ints) -> str:
        contents = self.scope.contents
        shots = contents.shots.subset(rows)

        @cache
        def media(video: Video) -> timelines.Media:
            self.actor.stop_if_gone()
            return timelines.Media(video.name, video.facts.duration, self._form(video))

        videos = (contents.videos[video_id] for video_id in shots.video.tolist())
        cuts = [
            timelines.Cut(title_of(video), media(video), part)
            for video, span in zip(videos, shots.spans().tolist(), strict=True)
            for part in clipped(self._outside_closed_ranges(video, Level.FIND), Span(*span))
        ]
        return timelines.timeline("Shots", cuts)

    def _outside_closed_ranges(self, video: Video, level: Level) -> list[Span]:
        """An editing program would play whatever a timeline names, from the original."""
        pieces = self.scope.view.pieces.within(self.scope.contents.rows_of(video))
        closed = pieces.subset(pieces.levels < level)
        return list(map(Span, [0.0, *closed.end.tolist()], [*closed.start.tolist(), math.inf]))

    def _form(self, video: Video) -> Form:
        """A timeline is of use even while a file is offline, and only its frame rate is lacking."""
        with suppress(Unavailable), self.files.decoding(video) as [source]:
            return form_of(source)
        return timelines.UNKNOWN_FORM._replace(channels=int(video.facts.has_sound))
