"""shotbase.v1.Words"""

from catalog.ids import format_id
from catalog.vocabulary import Level
from retrieval.media.captions import webvtt
from service.api.caller import Caller
from service.api.handlers.messages import clip_of, optional
from service.use_cases.curating import subtitles
from service.use_cases.viewing.chapters import read_chapters
from service.use_cases.viewing.playback import reel_of, window_of
from service.use_cases.viewing.transcripts import (
    TrackChoice,
    as_captions,
    languages_of,
    played_tracks,
    transcript,
)
from shotbase.v1 import words_pb2 as pb


def get_transcript(caller: Caller, request: pb.GetTranscriptRequest) -> pb.GetTranscriptResponse:
    scope, window = caller.scope, window_of(request.start, optional(request, "end"))
    engine = caller.library.engine
    tracks = transcript(engine, scope, caller.actor, request.video, window)
    return pb.GetTranscriptResponse(
        tracks=[
            pb.WordTrack(
                key=track.key,
                kind=track.origin.kind,
                language=track.language,
                lines=[line._asdict() for line in track.lines],
                problem=track.problem,
            )
            for track in tracks
        ],
        restorable=subtitles.restorable_tracks(engine, scope, scope.video(request.video)),
    )


def get_captions(caller: Caller, request: pb.GetCaptionsRequest) -> pb.GetCaptionsResponse:
    engine, scope = caller.library.engine, caller.scope
    video, reel = reel_of(engine, scope, clip_of(request.clip), Level.PLAY)
    choice = TrackChoice(request.track, request.language)
    played = played_tracks(engine, scope, video, reel, Level.PLAY, choice)
    track = as_captions(played, reel, choice)
    caller.actor.audit("words.captions", video=format_id(video.id))
    if track is None:
        return pb.GetCaptionsResponse(webvtt=webvtt([]))
    return pb.GetCaptionsResponse(
        webvtt=webvtt(track.lines),
        track=track.key,
        language=track.language,
        languages=languages_of(played),
    )


def get_chapters(caller: Caller, request: pb.GetChaptersRequest) -> pb.GetChaptersResponse:
    found = read_chapters(caller.library.engine, caller.scope, caller.actor, request.video)
    return pb.GetChaptersResponse(chapters=[chapter._asdict() for chapter in found])


def add_subtitles(caller: Caller, request: pb.AddSubtitlesRequest) -> pb.AddSubtitlesResponse:
    caller.require_manager()
    file = request.video, request.name, request.content
    track = subtitles.add_subtitles(caller.library.engine, caller.scope, caller.actor, *file)
    return pb.AddSubtitlesResponse(track=track.key, lines=len(track.lines))


def remove_subtitles(
    caller: Caller, request: pb.RemoveSubtitlesRequest
) -> pb.RemoveSubtitlesResponse:
    caller.require_manager()
    which = request.video, request.name
    subtitles.remove_subtitles(caller.library.engine, caller.scope, caller.actor, *which)
    return pb.RemoveSubtitlesResponse()
