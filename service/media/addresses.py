"""Where a clip is streamed. A URL grants nothing: each request is checked anew."""

from urllib.parse import urlencode

from catalog.ids import format_id
from catalog.videos import Video
from shotbase.v1.library_pb2 import Clip


def playlist_path(video: Video, clip: Clip) -> str:
    limits = {field.name: value for field, value in clip.ListFields() if field.name != "video"}
    return f"/media/videos/{format_id(video.id)}/playlist.m3u8?{urlencode(limits)}".rstrip("?")
