"""Thumbnails, playlists, segments and captions at addresses that a browser can load."""

from http import HTTPStatus
from urllib.parse import quote, urlencode

from flask import Blueprint, Response, g, request

from catalog.vocabulary import Span
from retrieval.media import hls
from retrieval.media.thumbnails import THUMBNAIL_TYPE
from service.api.handlers.library import get_thumbnail
from service.api.handlers.messages import clip_of
from service.api.handlers.words import get_captions
from service.api.http.json_messages import from_query
from service.use_cases.viewing import playback
from shotbase.v1.library_pb2 import Clip, GetThumbnailRequest
from shotbase.v1.words_pb2 import GetCaptionsRequest

media_routes = Blueprint("media", __name__, url_prefix="/media")

_SENT_AT_ONCE = 1 << 18  # bytes; Cheroot copies all that is left each time a socket takes some
_MICROSECONDS = 1_000_000
_TIME = f"int(max={10**9 * _MICROSECONDS})"


@media_routes.get("/shots/<shot_id>.jpg")
def thumbnail(shot_id: str) -> Response:
    wanted = from_query(GetThumbnailRequest(), shot_id=shot_id)
    return Response(get_thumbnail(g.caller, wanted).jpeg, mimetype=THUMBNAIL_TYPE)


@media_routes.get("/videos/<video>/poster.jpg")
def poster(video: str) -> Response:
    """The middle one of the shots that the caller may preview, or nothing if there is none."""
    shot_id = playback.poster_shot(g.caller.scope, video)
    return thumbnail(shot_id) if shot_id else Response(status=HTTPStatus.NO_CONTENT)


@media_routes.get("/videos/<video>/master.m3u8")
def master_playlist(video: str) -> Response:
    def address(quality: int) -> str:
        return _with_query(f"{quality}p.m3u8" if quality else "playlist.m3u8")

    text = playback.master_playlist(g.caller.library.files, g.caller.scope, _clip(video), address)
    return Response(text, mimetype=hls.PLAYLIST_TYPE)


@media_routes.get("/videos/<video>/playlist.m3u8")
@media_routes.get("/videos/<video>/<int:quality>p.m3u8")
def playlist(video: str, quality: int = hls.SOURCE_QUALITY) -> Response:
    def address(fingerprint: str, window: Span) -> str:
        start, end = (round(time * _MICROSECONDS) for time in window)
        return f"{fingerprint}/{quality}/{start}-{end}.ts{query}"

    clip, query = _clip(video), _with_query("")
    text = playback.playlist(g.caller.library.files, g.caller.scope, clip, quality, address)
    return Response(text, mimetype=hls.PLAYLIST_TYPE)


@media_routes.get(f"/videos/<video>/<fingerprint>/<int:quality>/<{_TIME}:start>-<{_TIME}:end>.ts")
def segment(video: str, fingerprint: str, quality: int, start: int, end: int) -> Response:
    caller, window = g.caller, Span(start / _MICROSECONDS, end / _MICROSECONDS)
    files, clip = caller.library.files, _clip(video)
    data = playback.segment(files, caller.scope, caller.actor, clip, quality, fingerprint, window)
    parts = [data[at : at + _SENT_AT_ONCE] for at in range(0, len(data), _SENT_AT_ONCE)]
    return Response(parts, mimetype=hls.SEGMENT_TYPE)


@media_routes.get("/videos/<video>/captions.vtt")
def captions(video: str) -> Response:
    """By `language`, if one is given. Unlike Words.GetCaptions, it tells no track's file."""
    clip = from_query(Clip(), "language", video=video)
    wanted = GetCaptionsRequest(clip=clip, language=request.args.get("language"))
    found = get_captions(g.caller, wanted)
    response = Response(found.webvtt, mimetype="text/vtt")
    response.content_language = found.language or None
    response.headers["Shotbase-Languages"] = ",".join(map(quote, found.languages))
    return response


def _clip(video: str) -> playback.Clip:
    return clip_of(from_query(Clip(), video=video))


def _with_query(address: str) -> str:
    return f"{address}?{urlencode(request.args)}".rstrip("?")
