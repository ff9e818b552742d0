"""Editing a video's chapters. The first edit fixes the starts of the proposed ones."""

from collections.abc import Sequence

from sqlalchemy import Engine

from catalog.chapters import Chapter, ChapterMark, spans_of
from catalog.errors import Conflict, InvalidInput, Refused
from catalog.ids import format_id
from catalog.videos import Video
from catalog.vocabulary import Level, Span
from indexer.words.lines import plain
from retrieval.scope import Scope
from service.store.chapters import save_marks
from service.use_cases.actor import Actor
from service.use_cases.managing import lock_managed
from service.use_cases.viewing.chapters import marks_of, proposer_for

MOST_CHAPTERS = 250  # an MP4 holds 255
LONGEST_TITLE = 120  # characters
_SHORTEST = 0.5  # seconds


def edit_chapter(
    engine: Engine,
    scope: Scope,
    actor: Actor,
    name: str,
    before: Chapter | None,
    after: Chapter | None,
) -> None:
    """Without `before` it adds one, and without `after` it removes one."""
    video = scope.whole_managed_video(name, Level.PREVIEW)
    if not (before or after):
        raise InvalidInput("an edit needs the chapter before it, the chapter after it, or both")
    with engine.begin() as connection:
        lock_managed(connection, authority := actor.authority(connection), video.id)
        marks = marks_of(connection, video, proposer_for(connection, scope, video, Level.PREVIEW))
        old = _take(marks, before) if before else None
        if after:
            new = _checked(video, marks, after, actor.author)
            # An admin who saves a title vouches for it. Others must write it anew.
            is_kept = before and before.title == after.title
            if old and is_kept and not (authority.is_admin and old.title):
                new = old._replace(start=new.start)
            marks = sorted([*marks, new])
        save_marks(connection, video.id, _tied(marks, video, actor.author))
        told = [chapter and (chapter.start, chapter.title) for chapter in (before, after)]
        actor.record(
            connection, "chapters.edit", video=format_id(video.id), before=told[0], after=told[1]
        )


def reset_chapters(engine: Engine, scope: Scope, actor: Actor, name: str) -> None:
    video = scope.whole_managed_video(name, Level.PREVIEW)
    with engine.begin() as connection:
        lock_managed(connection, actor.authority(connection), video.id)
        save_marks(connection, video.id, None)
        actor.record(connection, "chapters.reset", video=format_id(video.id))


def _take(marks: list[ChapterMark], read: Chapter) -> ChapterMark:
    """A proposed title may change with its neighbours, so only a written one must be as read."""
    for index, mark in enumerate(marks):
        if mark.start == read.start and mark.title in ("", read.title):
            return marks.pop(index)
    raise Conflict(
        f"the chapter at {read.start:g} s is no longer as you read it: "
        "someone has changed or removed it"
    )


def _checked(video: Video, others: Sequence[ChapterMark], new: Chapter, author: str) -> ChapterMark:
    if len(new.title) > LONGEST_TITLE:
        raise InvalidInput(f"a chapter's title has {LONGEST_TITLE} characters at most")
    if not 0 <= new.start <= video.facts.duration - _SHORTEST:
        raise InvalidInput(
            f"a chapter cannot start at {new.start:g} s: the video lasts {video.facts.duration:g} s"
        )
    if len(others) >= MOST_CHAPTERS:
        raise Refused(f"a video may have {MOST_CHAPTERS} chapters at most")
    if near := [mark for mark in others if abs(mark.start - new.start) < _SHORTEST]:
        raise Refused(f"a chapter starts at {near[0].start:g} s already")
    return ChapterMark(new.start, " ".join(plain(new.title).split()), author=author)


def _tied(marks: Sequence[ChapterMark], video: Video, editor: str) -> list[ChapterMark]:
    """Another person's title stays tied to all the time that it has stood for.

    Else shortening a chapter would show its title to those from whom its subject is withheld.
    """
    tied = []
    for mark, span in zip(marks, spans_of(marks, video.facts.duration), strict=True):
        is_free = mark.author == editor or not mark.title
        both = Span(min(span.start, mark.about.start), max(span.end, mark.about.end))
        tied.append(mark._replace(about=span if is_free else both))
    return tied
