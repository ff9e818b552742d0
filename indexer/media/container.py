"""Opening a media file, and nothing but that file."""

import errno
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from catalog.errors import InvalidInput, Unavailable

MAX_PIXELS = 8192 * 4352  # 8K, the largest frame of any H.264 or HEVC level

# Formats that hold their own data. Playlists, scripts and picture sequences name other files.
_VIDEO_FORMATS = (
    "asf,av1,avi,dv,flv,gif,gxf,h263,h264,hevc,ivf,m4v,matroska,mjpeg,mov,mpeg,mpegts,mpegvideo,"
    "mxf,nut,obu,ogg,rm,vc1,wtv,yuv4mpegpipe"
)
_SOUND_FORMATS = "aac,ac3,aiff,amr,au,caf,flac,mp3,w64,wav"
_PLAYLIST_MARKS = (b"#EXTM3U", b"ffconcat", b"[playlist]", b"<MPD", b"<playlist", b"<ASX")
_STILL_BRANDS = {"avif", "heic", "heix", "mif1"}
# Not EIO, which some demuxers also give for a file that is cut short.
_STORAGE_ERRORS = {errno.EHOSTDOWN, errno.EMFILE, errno.ENOTCONN, errno.ESTALE, errno.ETIMEDOUT}


def open_container(path: Path) -> InputContainer:
    """Open a file of video or sound, or say why it is neither."""
    if not path.is_file():
        raise InvalidInput(f"{path}: {'not a regular file' if path.exists() else 'no such file'}")
    try:
        container: InputContainer = av.open(
            f"file:{path.absolute()}",
            container_options={
                "format_whitelist": f"{_VIDEO_FORMATS},{_SOUND_FORMATS}",
                "protocol_whitelist": "file",
            },
            options={"max_pixels": str(MAX_PIXELS)},
            metadata_errors="surrogateescape",
        )
    except PermissionError as error:
        raise InvalidInput(f"{path}: no permission to read it") from error
    except av.FFmpegError as error:
        check_storage(error)
        raise InvalidInput(f"{path.name}: {_what_it_is(path)}") from error
    return container


def check_storage(error: av.FFmpegError) -> None:
    """Trouble with a mount says nothing of the content, so the file must be tried again."""
    if error.errno in _STORAGE_ERRORS:
        raise Unavailable(f"the file cannot be read just now: {error.strerror}") from error


def moving_pictures(container: InputContainer) -> VideoStream | None:
    """The stream that a player would show. Cover art and chapter pictures do not count."""
    still = Disposition.attached_pic | Disposition.timed_thumbnails
    streams = [s for s in container.streams.video if not s.disposition & still]
    return max(streams, key=lambda s: bool(s.disposition & Disposition.default), default=None)


def video_stream(container: InputContainer, name: str) -> VideoStream:
    """The stream to decode, or a refusal that says what the file `name` holds instead."""
    stream = moving_pictures(container)
    if stream is None:
        sound = "sound and cover art" if container.streams.video else "sound"
        held = f"only {sound}" if container.streams.audio else "no pictures"
        raise InvalidInput(f"{name}: not a video: it holds {held}")
    single_gif = container.format.name == "gif" and stream.frames == 1
    if single_gif or container.metadata.get("major_brand") in _STILL_BRANDS:
        raise InvalidInput(f"{name}: not a video: it is a still picture")
    if stream.codec_context is None:
        raise InvalidInput(f"{name}: its video is in a coding that FFmpeg cannot decode")
    width, height = stream.codec_context.width, stream.codec_context.height
    if width * height > MAX_PIXELS:
        raise InvalidInput(f"{name}: its frames of {width}x{height} exceed {MAX_PIXELS:,} pixels")
    return stream


def _what_it_is(path: Path) -> str:
    from indexer.media.stills import is_picture

    with path.open("rb") as file:
        opening = file.read(512)
        if not opening:
            return "not a video: the file is empty"
        if any(mark in opening for mark in _PLAYLIST_MARKS):
            return "not a video: it is a playlist, and the files that it names are not opened"
        if is_picture(file):
            return "not a video: it is a still picture"
    if opening[4:8] == b"ftyp":
        return "an MP4 or QuickTime file whose index is missing or damaged; was it cut short?"
    return "not a video in any supported format"
