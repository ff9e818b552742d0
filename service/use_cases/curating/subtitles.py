"""Subtitle files that an admin sends, for videos whose folder cannot be written."""

from sqlalchemy import Connection, Engine

from catalog.errors import InvalidInput, NotFound
from catalog.ids import format_id
from catalog.videos import Video
from catalog.words import Origin, Track
from indexer.words.lines import plain
from indexer.words.sidecars import language_in
from indexer.words.subtitles import parse_subtitles
from service.store import words as store
from service.store.job_requests import API_QUEUE, Priority, submit, video_job
from service.store.videos import lock_video
from service.use_cases.actor import Actor

_LONGEST_NAME = 255


def add_subtitles(engine: Engine, actor: Actor, video: Video, name: str, content: bytes) -> Track:
    name = _checked(name)
    track = Track(Origin.ADDED, name, parse_subtitles(content, name), language_in(name))
    if track.lines[0].start >= video.facts.duration:
        raise InvalidInput(
            f"{name}: its first subtitle is at {track.lines[0].start:g} s, "
            f'and "{video.name}" ends at {video.facts.duration:g} s'
        )
    with engine.begin() as connection:
        lock_video(connection, video.id)
        store.delete_tracks(connection, video.id, Origin.ADDED, name=name)
        store.add_track(connection, video.id, track)
        _listen_again(connection, video)
        actor.record(connection, "subtitles.add", video=format_id(video.id), name=name)
    return track


def remove_subtitles(engine: Engine, actor: Actor, video: Video, name: str) -> None:
    name = _checked(name)
    with engine.begin() as connection:
        lock_video(connection, video.id)
        if not store.delete_tracks(connection, video.id, Origin.ADDED, name=name):
            raise NotFound(f'no subtitles named "{name}" were added to "{video.name}"')
        _listen_again(connection, video)
        actor.record(connection, "subtitles.remove", video=format_id(video.id), name=name)


def _listen_again(connection: Connection, video: Video) -> None:
    """Speech is recognised where subtitles leave it out, and that has now changed."""
    if Origin.SPEECH in store.load_readings(connection, video.id):
        submit(connection, API_QUEUE, [video_job("words", video, Priority.WORDS)])


def _checked(name: str) -> str:
    if not 0 < len(name) <= _LONGEST_NAME or not (tidy := " ".join(plain(name).split())):
        raise InvalidInput(f"subtitles need a name of 1 to {_LONGEST_NAME} characters")
    return tidy
