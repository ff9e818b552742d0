"""shotbase.v1.Words"""

from catalog.ids import format_id
from catalog.vocabulary import Level
from retrieval.media.captions import webvtt
from service.caller import Caller
from service.media.serving import reel_of, window_of
from service.words import added
from service.words.transcripts import captions, permitted_tracks
from shotbase.v1 import words_pb2 as pb


def get_transcript(caller: Caller, request: pb.GetTranscriptRequest) -> pb.GetTranscriptResponse:
    scope = caller.scope
    video = scope.video(request.video)
    scope.permitted(video, Level.PREVIEW)
    window = window_of(request)
    with caller.library.engine.connect() as connection:
        tracks = permitted_tracks(connection, scope, video, Level.PREVIEW, window)
    caller.audit("words.transcript", video=format_id(video.id))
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
        ]
    )


def get_captions(caller: Caller, request: pb.GetCaptionsRequest) -> pb.GetCaptionsResponse:
    video, reel = reel_of(caller, request.clip, Level.PLAY)
    track = captions(caller, video, reel, Level.PLAY, request.track)
    caller.audit("words.captions", video=format_id(video.id))
    if track is None:
        return pb.GetCaptionsResponse(webvtt=webvtt([]))
    return pb.GetCaptionsResponse(
        webvtt=webvtt(track.lines), track=track.key, language=track.language
    )


def add_subtitles(caller: Caller, request: pb.AddSubtitlesRequest) -> pb.AddSubtitlesResponse:
    track = added.add_subtitles(caller, request.video, request.name, request.content)
    return pb.AddSubtitlesResponse(track=track.key, lines=len(track.lines))


def remove_subtitles(
    caller: Caller, request: pb.RemoveSubtitlesRequest
) -> pb.RemoveSubtitlesResponse:
    added.remove_subtitles(caller, request.video, request.name)
    return pb.RemoveSubtitlesResponse()
