"""The words of one video that a user may read."""

from collections.abc import Sequence
from typing import NamedTuple

from langcodes import tag_distance, tag_is_valid
from sqlalchemy import Connection, Engine

from catalog.errors import NotFound
from catalog.ids import format_id
from catalog.videos import Video
from catalog.vocabulary import Level, Span
from catalog.words import Kind, Track, time_covered
from retrieval.media.captions import in_play_time, in_sentences
from retrieval.media.reel import EVERYTHING, Reel
from retrieval.scope import Scope
from retrieval.words.withholding import readable_lines
from service.store.words import load_tracks
from service.use_cases.actor import Actor

_PARTIAL = 0.5  # of the time that the fullest track covers
_NEAR_LANGUAGE = 10  # langcodes' distance between regional forms of one language is below it


class TrackChoice(NamedTuple):
    """With neither, the choice is `main_track`."""

    key: str = ""
    language: str = ""


DEFAULT_TRACK = TrackChoice()


def transcript(engine: Engine, scope: Scope, actor: Actor, name: str, window: Span) -> list[Track]:
    video = scope.video(name)
    scope.permitted(video, Level.PREVIEW)
    with engine.connect() as connection:
        tracks = permitted_tracks(connection, scope, video, Level.PREVIEW, window)
    actor.audit("words.transcript", video=format_id(video.id))
    return tracks


def permitted_tracks(
    connection: Connection, scope: Scope, video: Video, level: Level, window: Span = EVERYTHING
) -> list[Track]:
    """A track of which nothing may be read is left out, like one that does not exist."""
    stored = load_tracks(connection, video.id, window)
    tracks = (readable_track(scope, video, level, track) for track in stored)
    return [track for track in tracks if track.lines or (track.problem and scope.view.is_admin)]


def readable_track(scope: Scope, video: Video, level: Level, track: Track) -> Track:
    return track._replace(lines=[line for _, line in readable_lines(scope, video, level, track)])


def captions(
    engine: Engine,
    scope: Scope,
    video: Video,
    reel: Reel,
    level: Level,
    choice: TrackChoice = DEFAULT_TRACK,
) -> Track | None:
    return as_captions(played_tracks(engine, scope, video, reel, level, choice), reel, choice)


def played_tracks(
    engine: Engine, scope: Scope, video: Video, reel: Reel, level: Level, choice: TrackChoice
) -> list[Track]:
    """In the reel's play time."""
    shown = Span(reel.pieces[0].source.start, reel.pieces[-1].source.end)
    window = EVERYTHING if any(choice) else shown  # a track that is silent in the reel still exists
    with engine.connect() as connection:
        tracks = permitted_tracks(connection, scope, video, level, window)
    return [track._replace(lines=in_play_time(track.lines, reel)) for track in tracks]


def as_captions(played: Sequence[Track], reel: Reel, choice: TrackChoice) -> Track | None:
    """Subtitles stay as their author broke them."""
    track = chosen_track(played, choice)
    if track and track.origin.kind is Kind.SPEECH:
        return track._replace(lines=in_sentences(track.lines, reel))
    return track


def chosen_track(tracks: Sequence[Track], choice: TrackChoice) -> Track | None:
    if choice.key:
        return track_of(tracks, choice.key)
    if not (wanted := choice.language[:200]):
        return main_track(tracks)
    spoken = [track for track in tracks if track.origin.kind is not Kind.SLIDE]
    near = [track for track in spoken if _is_near(wanted, track.language)]
    if not near:
        known = ", ".join(languages_of(spoken)) or "none that is stated"
        raise NotFound(f'this video has no words in the language "{wanted}". It has: {known}')
    return main_track([t for t in near if t.language == wanted]) or main_track(near) or near[0]


def track_of(tracks: Sequence[Track], key: str) -> Track:
    if track := next((track for track in tracks if track.key == key), None):
        return track
    known = ", ".join(track.key for track in tracks) or "none"
    raise NotFound(f'this video has no track "{key[:200]}". It has: {known}')


def main_track(tracks: Sequence[Track]) -> Track | None:
    """The first of subtitles or speech that is not partial, as forced subtitles are."""
    spoken = _spoken(tracks)
    covered = [sum(span.duration for span in time_covered(track.lines)) for track in spoken]
    pairs = zip(spoken, covered, strict=True)
    return next((track for track, time in pairs if time >= _PARTIAL * max(covered)), None)


def languages_of(tracks: Sequence[Track]) -> list[str]:
    return list(dict.fromkeys(track.language for track in _spoken(tracks) if track.language))


def _spoken(tracks: Sequence[Track]) -> list[Track]:
    return [track for track in tracks if track.lines and track.origin.kind is not Kind.SLIDE]


def _is_near(wanted: str, stated: str) -> bool:
    """So `de` finds `deu` and `de-AT`."""
    are_tags = tag_is_valid(wanted) and tag_is_valid(stated)
    return wanted == stated or (are_tags and tag_distance(wanted, stated) < _NEAR_LANGUAGE)


def shot_text(connection: Connection, scope: Scope, row: int) -> str:
    """The permitted lines whose middle falls in a shot."""
    shots = scope.contents.shots
    video = scope.contents.videos[int(shots.video[row])]
    window = Span(float(shots.start[row]), float(shots.end[row]))
    return " ".join(
        line.text
        for track in load_tracks(connection, video.id, window)
        for holder, line in readable_lines(scope, video, Level.PREVIEW, track)
        if holder == row
    )
