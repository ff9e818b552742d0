"""Thumbnails, playlists and segments at addresses that a browser can load."""

from http import HTTPStatus
from urllib.parse import urlencode

from flask import Blueprint, Response, g, request

from catalog.vocabulary import Level
from retrieval.media import hls
from retrieval.media.thumbnails import THUMBNAIL_TYPE
from service.api.handlers.library import get_thumbnail
from service.api.handlers.messages import clip_of
from service.api.http.json_messages import from_query
from service.use_cases.viewing import playback
from shotbase.v1.library_pb2 import Clip, GetThumbnailRequest

media_routes = Blueprint("media", __name__, url_prefix="/media")


@media_routes.get("/shots/<shot_id>.jpg")
def thumbnail(shot_id: str) -> Response:
    wanted = from_query(GetThumbnailRequest(), shot_id=shot_id)
    return Response(get_thumbnail(g.caller, wanted).jpeg, mimetype=THUMBNAIL_TYPE)


@media_routes.get("/videos/<video>/poster.jpg")
def poster(video: str) -> Response:
    """The middle one of the shots that the caller may preview, or nothing if there is none."""
    shot_id = playback.poster_shot(g.caller.scope, video)
    return thumbnail(shot_id) if shot_id else Response(status=HTTPStatus.NO_CONTENT)


@media_routes.get("/videos/<video>/playlist.m3u8")
def playlist(video: str) -> Response:
    scope, clip = g.caller.scope, clip_of(from_query(Clip(), video=video))
    _, reel = playback.reel_of(g.caller.library.engine, scope, clip, Level.PLAY)
    fingerprint, query = reel.fingerprint(), urlencode(request.args)
    text = hls.playlist(reel, lambda number: f"{fingerprint}/{number}.ts?{query}".rstrip("?"))
    return Response(text, mimetype=hls.PLAYLIST_TYPE)


@media_routes.get("/videos/<video>/<fingerprint>/<int:number>.ts")
def segment(video: str, fingerprint: str, number: int) -> Response:
    caller, clip = g.caller, clip_of(from_query(Clip(), video=video))
    data = playback.segment(
        caller.library.files, caller.scope, caller.actor, clip, fingerprint, number
    )
    return Response(data, mimetype=hls.SEGMENT_TYPE)
