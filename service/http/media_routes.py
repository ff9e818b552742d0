"""Thumbnails, playlists and segments at addresses that a browser can load."""

from typing import TypeVar
from urllib.parse import urlencode

from flask import Blueprint, Response, g, request
from google.protobuf.json_format import ParseDict, ParseError
from google.protobuf.message import Message

from catalog.errors import InvalidInput
from catalog.vocabulary import Level
from retrieval.media import hls
from retrieval.media.thumbnails import THUMBNAIL_TYPE
from service import media
from service.api.library import get_thumbnail
from shotbase.v1.library_pb2 import Clip, GetThumbnailRequest

_M = TypeVar("_M", bound=Message)

media_routes = Blueprint("media", __name__, url_prefix="/media")


@media_routes.get("/shots/<shot_id>.jpg")
def thumbnail(shot_id: str) -> Response:
    wanted = _from_query(GetThumbnailRequest(), shot_id=shot_id)
    return Response(get_thumbnail(g.caller, wanted).jpeg, mimetype=THUMBNAIL_TYPE)


@media_routes.get("/videos/<video>/playlist.m3u8")
def playlist(video: str) -> Response:
    _, reel = media.reel_of(g.caller, _from_query(Clip(), video=video), Level.PLAY)
    fingerprint, query = reel.fingerprint(), urlencode(request.args)
    text = hls.playlist(reel, lambda number: f"{fingerprint}/{number}.ts?{query}".rstrip("?"))
    return Response(text, mimetype=hls.PLAYLIST_TYPE)


@media_routes.get("/videos/<video>/<fingerprint>/<int:number>.ts")
def segment(video: str, fingerprint: str, number: int) -> Response:
    data = media.segment(g.caller, _from_query(Clip(), video=video), fingerprint, number)
    return Response(data, mimetype=hls.SEGMENT_TYPE)


def _from_query(message: _M, **from_path: str) -> _M:
    """A URL's parameters are named as the message's fields."""
    try:
        return ParseDict(request.args.to_dict() | from_path, message)
    except ParseError as error:
        raise InvalidInput(str(error).partition("\n")[0]) from None
