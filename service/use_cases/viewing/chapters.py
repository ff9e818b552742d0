"""A video's chapters as one user may know them.

Proposals are made from the lines that this user may read. A title that somebody wrote is shown
only with all the time of which it may tell, and else gives way to a proposed one.
"""

from collections.abc import Sequence

from sqlalchemy import Connection, Engine

from catalog.chapters import Chapter, ChapterMark, spans_of
from catalog.ids import format_id
from catalog.spans import clipped
from catalog.videos import Video
from catalog.vocabulary import Level, Span
from catalog.words import Kind, Line, Origin
from indexer.words.chapters import Proposer
from retrieval.scope import Scope
from retrieval.words.withholding import is_readable
from service.store.chapters import load_marks
from service.use_cases.actor import Actor
from service.use_cases.viewing.transcripts import main_track, permitted_tracks


def read_chapters(engine: Engine, scope: Scope, actor: Actor, name: str) -> list[Chapter]:
    video = scope.video(name)
    found = chapters_of(engine, scope, video, Level.PREVIEW)
    actor.audit("words.chapters", video=format_id(video.id))
    return found


def chapters_of(
    engine: Engine, scope: Scope, video: Video, level: Level, wanted: Sequence[Span] | None = None
) -> list[Chapter]:
    """Each from its first moment that is open, and wanted, to its last."""
    shown = scope.spans(video, level)
    with engine.connect() as connection:
        proposer = proposer_for(connection, scope, video, level)
        marks = marks_of(connection, video, proposer)
    spans = spans_of(marks, video.facts.duration)
    is_whole = scope.shows_whole(video, level)
    found: list[Chapter] = []
    for mark, span, name in zip(marks, spans, proposer.names(spans), strict=True):
        parts = clipped(shown, span)
        if wanted is not None:
            parts = [part for whole in parts for part in clipped(wanted, whole)]
        if parts:
            is_told = bool(mark.title) and (is_whole or _may_know(scope, video, level, mark.about))
            title = mark.title if is_told else name or f"Chapter {len(found) + 1}"
            start, end = span if is_whole and wanted is None else (parts[0].start, parts[-1].end)
            found.append(Chapter(start, end, title, not is_told))
    return found


def proposer_for(connection: Connection, scope: Scope, video: Video, level: Level) -> Proposer:
    tracks = permitted_tracks(connection, scope, video, level)
    slides = [line for track in tracks if track.origin.kind is Kind.SLIDE for line in track.lines]
    said = main_track(tracks)
    return Proposer(slides, said.lines if said else [])


def marks_of(connection: Connection, video: Video, proposer: Proposer) -> list[ChapterMark]:
    stored = load_marks(connection, video.id)
    proposed = () if stored is not None else proposer.starts(video.facts.duration)
    return stored or [ChapterMark(start) for start in proposed]


def _may_know(scope: Scope, video: Video, level: Level, about: Span) -> bool:
    """All that is said there, and all that is written. No recogniser gave these times."""
    whole = Line(*about, "")
    return all(is_readable(scope, video, level, o, whole) for o in (Origin.ADDED, Origin.SLIDES))
