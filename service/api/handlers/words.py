"""shotbase.v1.Words"""

from catalog.ids import format_id
from catalog.vocabulary import Level
from retrieval.media.captions import webvtt
from service.api.caller import Caller
from service.api.handlers.messages import clip_of, optional
from service.use_cases.curating import subtitles
from service.use_cases.viewing.playback import reel_of, window_of
from service.use_cases.viewing.transcripts import captions, transcript
from shotbase.v1 import words_pb2 as pb


def get_transcript(caller: Caller, request: pb.GetTranscriptRequest) -> pb.GetTranscriptResponse:
    scope, window = caller.scope, window_of(request.start, optional(request, "end"))
    tracks = transcript(caller.library.engine, scope, caller.actor, request.video, window)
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
    engine, scope = caller.library.engine, caller.scope
    video, reel = reel_of(engine, scope, clip_of(request.clip), Level.PLAY)
    track = captions(engine, scope, video, reel, Level.PLAY, request.track)
    caller.actor.audit("words.captions", video=format_id(video.id))
    if track is None:
        return pb.GetCaptionsResponse(webvtt=webvtt([]))
    return pb.GetCaptionsResponse(
        webvtt=webvtt(track.lines), track=track.key, language=track.language
    )


def add_subtitles(caller: Caller, request: pb.AddSubtitlesRequest) -> pb.AddSubtitlesResponse:
    caller.require_manager()
    video = caller.scope.whole_managed_video(request.video, Level.PREVIEW)
    track = subtitles.add_subtitles(
        caller.library.engine, caller.actor, video, request.name, request.content
    )
    return pb.AddSubtitlesResponse(track=track.key, lines=len(track.lines))


def remove_subtitles(
    caller: Caller, request: pb.RemoveSubtitlesRequest
) -> pb.RemoveSubtitlesResponse:
    caller.require_manager()
    video = caller.scope.whole_managed_video(request.video, Level.PREVIEW)
    subtitles.remove_subtitles(caller.library.engine, caller.actor, video, request.name)
    return pb.RemoveSubtitlesResponse()
