"""The words of one video that a user may read."""

from sqlalchemy import Connection, Engine

from catalog.errors import NotFound
from catalog.ids import format_id
from catalog.videos import Video
from catalog.vocabulary import Level, Span
from catalog.words import Kind, Track, time_covered
from retrieval.media.captions import in_play_time
from retrieval.media.reel import EVERYTHING, Reel
from retrieval.scope import Scope
from retrieval.words.withholding import readable_lines
from service.store.words import load_tracks
from service.use_cases.actor import Actor

_PARTIAL = 0.5  # of the time that the fullest track covers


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
    tracks = (
        track._replace(lines=[line for _, line in readable_lines(scope, video, level, track)])
        for track in load_tracks(connection, video.id, window)
    )
    return [track for track in tracks if track.lines or (track.problem and scope.view.is_admin)]


def captions(
    engine: Engine, scope: Scope, video: Video, reel: Reel, level: Level, key: str = ""
) -> Track | None:
    """One track in the reel's play time: that with this key, or else `_default`."""
    shown = Span(reel.pieces[0].source.start, reel.pieces[-1].source.end)
    window = EVERYTHING if key else shown  # a track that is silent in the reel still exists
    with engine.connect() as connection:
        tracks = permitted_tracks(connection, scope, video, level, window)
    played = (track._replace(lines=in_play_time(track.lines, reel)) for track in tracks)
    if not key:
        return _default([one for one in played if one.lines and one.origin.kind is not Kind.SLIDE])
    if chosen := next((track for track in played if track.key == key), None):
        return chosen
    raise NotFound(f'"{video.name}" has no track "{key[:200]}"')


def _default(spoken: list[Track]) -> Track | None:
    """The first that is not partial, as forced subtitles are."""
    covered = [sum(span.duration for span in time_covered(track.lines)) for track in spoken]
    pairs = zip(spoken, covered, strict=True)
    return next((track for track, time in pairs if time >= _PARTIAL * max(covered)), None)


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
