"""Thumbnails, playlists and segments at addresses that a browser can load."""

from http import HTTPStatus
from urllib.parse import urlencode

from flask import Blueprint, Response, g, request

from catalog.ids import format_id
from catalog.vocabulary import Level
from retrieval.media import hls
from retrieval.media.thumbnails import THUMBNAIL_TYPE
from service.api.library import get_thumbnail
from service.http.json_messages import from_query
from service.media import serving
from shotbase.v1.library_pb2 import Clip, GetThumbnailRequest

media_routes = Blueprint("media", __name__, url_prefix="/media")


@media_routes.get("/shots/<shot_id>.jpg")
def thumbnail(shot_id: str) -> Response:
    wanted = from_query(GetThumbnailRequest(), shot_id=shot_id)
    return Response(get_thumbnail(g.caller, wanted).jpeg, mimetype=THUMBNAIL_TYPE)


@media_routes.get("/videos/<video>/poster.jpg")
def poster(video: str) -> Response:
    """The middle one of the shots that the caller may preview, or nothing if there is none."""
    scope = g.caller.scope
    rows = scope.contents.rows_of(scope.video(video))
    open_shots = scope.contents.shots.id[rows][scope.view.allows(Level.PREVIEW)[rows]]
    if not len(open_shots):
        return Response(status=HTTPStatus.NO_CONTENT)
    return thumbnail(format_id(int(open_shots[len(open_shots) // 2])))


@media_routes.get("/videos/<video>/playlist.m3u8")
def playlist(video: str) -> Response:
    _, reel = serving.reel_of(g.caller, from_query(Clip(), video=video), Level.PLAY)
    fingerprint, query = reel.fingerprint(), urlencode(request.args)
    text = hls.playlist(reel, lambda number: f"{fingerprint}/{number}.ts?{query}".rstrip("?"))
    return Response(text, mimetype=hls.PLAYLIST_TYPE)


@media_routes.get("/videos/<video>/<fingerprint>/<int:number>.ts")
def segment(video: str, fingerprint: str, number: int) -> Response:
    data = serving.segment(g.caller, from_query(Clip(), video=video), fingerprint, number)
    return Response(data, mimetype=hls.SEGMENT_TYPE)
