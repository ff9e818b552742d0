"""Whole tracks, for admins and managers: adding subtitles, removing a track, undoing its edits."""

import math

from sqlalchemy import Connection, Engine

from catalog.errors import InvalidInput, NotFound, PermissionDenied
from catalog.ids import format_id
from catalog.videos import Video
from catalog.vocabulary import Level
from catalog.words import Edit, Kind, Line, Origin, Track
from indexer.words.postings import in_whole_milliseconds
from retrieval.scope import Scope
from service.store import words as store
from service.store.edited_lines import forget_edited, load_edited, note_edited
from service.store.job_requests import API_QUEUE, Priority, submit, video_job
from service.use_cases.actor import Actor
from service.use_cases.curating.closed_words import ClosedWords
from service.use_cases.managing import lock_managed
from service.use_cases.mining.deliveries import added_track, track_name
from service.use_cases.viewing.transcripts import track_of

_ALL_OF_IT = Line(0, math.inf, "")


def add_subtitles(
    engine: Engine, scope: Scope, actor: Actor, video_name: str, name: str, content: bytes
) -> Track:
    video = scope.whole_managed_video(video_name, Level.PREVIEW)
    track = added_track(name, content, video.name)
    name = track.name
    if track.lines[0].start >= video.facts.duration:
        raise InvalidInput(
            f"{name}: its first subtitle is at {track.lines[0].start:g} s, "
            f'and "{video.name}" ends at {video.facts.duration:g} s'
        )
    with engine.begin() as connection:
        if closed := lock_words(connection, scope, actor, video):
            stored = store.load_tracks(connection, video.id)
            old = {line for one in stored if one.key == track.key for line in one.lines}
            new = set(map(in_whole_milliseconds, track.lines))
            gone = [Edit(line, None) for line in old - new]
            closed.check(track, gone + [Edit(None, line) for line in new - old])
        store.delete_tracks(connection, video.id, Origin.ADDED, name=name)
        store.add_track(connection, video.id, track)
        _listen_again(connection, video)
        actor.record(connection, "subtitles.add", video=format_id(video.id), name=name)
    return track


def remove_subtitles(engine: Engine, scope: Scope, actor: Actor, video: str, name: str) -> None:
    remove_track(engine, scope, actor, video, Track(Origin.ADDED, track_name(name), []).key)


def remove_track(engine: Engine, scope: Scope, actor: Actor, video_name: str, key: str) -> None:
    """One that was mined is not mined again until it is restored."""
    video = scope.whole_managed_video(video_name, Level.PREVIEW)
    with engine.begin() as connection:
        closed = lock_words(connection, scope, actor, video)
        stored = store.load_tracks(connection, video.id)
        track = track_of([one for one in stored if not (closed and one.problem)], key)
        if closed:
            closed.check(track, [Edit(line, None) for line in track.lines])
        store.rewrite_track(connection, video.id, track._replace(lines=[]))
        if track.origin is not Origin.ADDED:
            note_edited(connection, video.id, track, [_ALL_OF_IT])
        if track.origin.kind is Kind.SUBTITLE:
            _listen_again(connection, video)
        action = "subtitles.remove" if track.origin is Origin.ADDED else "words.remove"
        actor.record(connection, action, video=format_id(video.id), name=track.name, track=key)


def restore_track(engine: Engine, scope: Scope, actor: Actor, video_name: str, key: str) -> None:
    """Its edits, or its removal, give way to a new reading."""
    video = scope.whole_managed_video(video_name, Level.PREVIEW)
    with engine.begin() as connection:
        closed = lock_words(connection, scope, actor, video)
        if not (edited := _restorable(connection, video).get(key)):
            raise NotFound(f'no mined track "{key[:200]}" of this video was edited or removed')
        if closed and closed.touches(edited):
            raise PermissionDenied(
                "its edits reach into time that an administrator's rule withholds, "
                "so only an admin may undo them"
            )
        forget_edited(connection, video.id, edited)
        store.outdate_words(connection, video.id, origin=edited.origin)
        _read_again(connection, video)
        actor.record(connection, "words.restore", video=format_id(video.id), track=key)


def restorable_tracks(engine: Engine, scope: Scope, video: Video) -> list[str]:
    """None for a user who could not restore them, since the edits may be of hidden lines."""
    if not (scope.manages(video) and scope.shows_whole(video, Level.PREVIEW)):
        return []
    with engine.connect() as connection:
        return list(_restorable(connection, video))


def lock_words(
    connection: Connection, scope: Scope, actor: Actor, video: Video
) -> ClosedWords | None:
    """Nobody else changes them until the commit. Returns what bounds a manager."""
    video = lock_managed(connection, authority := actor.authority(connection), video.id)
    return None if authority.is_admin else ClosedWords(connection, scope, video)


def _restorable(connection: Connection, video: Video) -> dict[str, Track]:
    edited = load_edited(connection, video.id)
    return {key: track for key, track in edited.items() if track.origin is not Origin.ADDED}


def _listen_again(connection: Connection, video: Video) -> None:
    """Speech is recognised where subtitles leave it out, and that has now changed."""
    if Origin.SPEECH in store.load_readings(connection, video.id):
        _read_again(connection, video)


def _read_again(connection: Connection, video: Video) -> None:
    submit(connection, API_QUEUE, [video_job("words", video, Priority.WORDS)])
