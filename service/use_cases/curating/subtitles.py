"""Subtitle files that an admin or a manager sends, for videos whose folder cannot be written."""

from collections.abc import Sequence
from itertools import chain, compress

import numpy as np
from sqlalchemy import Connection, Engine

from acl.policy import Effect, Rule
from catalog.errors import InvalidInput, NotFound, PermissionDenied
from catalog.folding import fold
from catalog.ids import format_id
from catalog.masks import MaskKind
from catalog.spans import merged, overlapped
from catalog.videos import Video
from catalog.vocabulary import Level, Span
from catalog.words import Line, Origin, Track
from service.store import words as store
from service.store.job_requests import API_QUEUE, Priority, submit, video_job
from service.use_cases.actor import Actor
from service.use_cases.managing import closed_by_admins, lock_managed
from service.use_cases.mining.deliveries import added_track, track_name


def add_subtitles(engine: Engine, actor: Actor, video: Video, name: str, content: bytes) -> Track:
    track = added_track(name, content)
    name = track.name
    if track.lines[0].start >= video.facts.duration:
        raise InvalidInput(
            f"{name}: its first subtitle is at {track.lines[0].start:g} s, "
            f'and "{video.name}" ends at {video.facts.duration:g} s'
        )
    with engine.begin() as connection:
        _lock_words(connection, actor, video, track)
        store.delete_tracks(connection, video.id, Origin.ADDED, name=name)
        store.add_track(connection, video.id, track)
        _listen_again(connection, video)
        actor.record(connection, "subtitles.add", video=format_id(video.id), name=name)
    return track


def remove_subtitles(engine: Engine, actor: Actor, video: Video, name: str) -> None:
    name = track_name(name)
    with engine.begin() as connection:
        _lock_words(connection, actor, video, Track(Origin.ADDED, name, []))
        if not store.delete_tracks(connection, video.id, Origin.ADDED, name=name):
            raise NotFound(f'no subtitles named "{name}" were added to "{video.name}"')
        _listen_again(connection, video)
        actor.record(connection, "subtitles.remove", video=format_id(video.id), name=name)


def _lock_words(connection: Connection, actor: Actor, video: Video, new: Track) -> None:
    """Words are withheld by their times, so a manager may not move them out of closed time.

    Nor may they remove closed words, to add them again elsewhere.
    """
    video = lock_managed(connection, authority := actor.authority(connection), video.id)
    if authority.is_admin:
        return
    by_rule = closed_by_admins(connection, video, Level.PREVIEW)
    closed = merged(chain(*(spans for rule, spans in by_rule.items() if _withholds_words(rule))))
    tracks = store.load_tracks(connection, video.id)
    withheld, shown = _divided([line for track in tracks for line in track.lines], closed)
    replaced = [line for track in tracks if track.key == new.key for line in track.lines]
    kept, opened = _divided(new.lines, closed)
    secret = set(map(_wording, withheld)) - set(map(_wording, shown))
    faults = [line for line in opened if _wording(line) in secret]
    faults += set(_divided(replaced, closed)[0]) - set(kept)
    if faults:
        raise PermissionDenied(
            f"an administrator's deny withholds the subtitle at {min(faults).start:g} s, "
            "so only an admin may move, change or remove it"
        )


def _withholds_words(rule: Rule) -> bool:
    return rule.effect is Effect.DENY or MaskKind.SOUND in rule.what


def _divided(lines: Sequence[Line], closed: Sequence[Span]) -> tuple[list[Line], list[Line]]:
    """Those that overlap closed time, and the others."""
    is_closed = overlapped(np.array([line[:2] for line in lines]).reshape(-1, 2), closed)
    return list(compress(lines, is_closed)), list(compress(lines, ~is_closed))


def _wording(line: Line) -> str:
    return "".join(filter(str.isalnum, fold(line.text)))


def _listen_again(connection: Connection, video: Video) -> None:
    """Speech is recognised where subtitles leave it out, and that has now changed."""
    if Origin.SPEECH in store.load_readings(connection, video.id):
        submit(connection, API_QUEUE, [video_job("words", video, Priority.WORDS)])
