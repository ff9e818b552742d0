"""Opening a media file, and nothing but that file, and choosing the tracks to read."""

import errno
import mmap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Disposition, Stream
from av.video.stream import VideoStream

from catalog.errors import InvalidInput, Unavailable
from catalog.storage.interface import storage_of
from catalog.storage.locations import Location, ObjectPath
from indexer.media.programmes import tracks_of_other_programmes

MAX_PIXELS = 8192 * 4352  # 8K, the largest frame of any H.264 or HEVC level

# Formats that hold their own data. Playlists, scripts and picture sequences name other files.
_VIDEO_FORMATS = (
    "asf,av1,avi,dv,flv,gif,gxf,h263,h264,hevc,ivf,m4v,matroska,mjpeg,mov,mpeg,mpegts,mpegvideo,"
    "mxf,nut,obu,ogg,rm,vc1,wtv,yuv4mpegpipe"
)
_SOUND_FORMATS = "aac,ac3,aiff,amr,au,caf,flac,mp3,w64,wav"
_PLAYLIST_MARKS = (b"#EXTM3U", b"ffconcat", b"[playlist]", b"<MPD", b"<playlist", b"<ASX")
_STILL_BRANDS = {"avif", "heic", "heix", "mif1"}
_BESIDE_THE_PROGRAMME = (
    Disposition.visual_impaired
    | Disposition.descriptions
    | Disposition.comment
    | Disposition.karaoke
    | Disposition.clean_effects
    | Disposition.dependent
)
_UNCOMPRESSED = ("pcm_s", "pcm_u", "pcm_f")  # not that of discs, whose tracks are alternatives
# Not EIO, which some demuxers also give for a file that is cut short.
_MOUNT_ERRORS = {errno.EHOSTDOWN, errno.ENOTCONN, errno.ESTALE, errno.ETIMEDOUT}
_SHORTAGES = {errno.ENOMEM, errno.EAGAIN, errno.EMFILE, errno.ENFILE}  # EAGAIN: of threads
_LEAST_FREE_MEMORY = 64 << 20  # bytes
_FREE_BYTES_PER_PIXEL = 24  # four of the deepest frames
_FILE = "file:"


class _Feed:
    """An object, for FFmpeg, which so never gets an address or a credential."""

    def __init__(self, path: ObjectPath) -> None:
        state = storage_of(path).state_read(path)
        self.name = f"{state} {path}"  # its ending helps to tell the format
        self._file = ObjectPath(path.address, state).open("rb")
        self.seek, self.tell = self._file.seek, self._file.tell
        self._has_failed = False

    def read(self, size: int) -> bytes:
        """PyAV raises a failure once FFmpeg returns, which may first ask again many times."""
        if self._has_failed:
            return b""
        self._has_failed = True
        data = self._file.read(size)
        self._has_failed = False
        return data


def _path_of(container: InputContainer) -> Location:
    if container.name.startswith(_FILE):
        return Path(container.name.removeprefix(_FILE))
    state, _, address = container.name.partition(" ")
    return ObjectPath(address, state)


def open_container(path: Location) -> InputContainer:
    """Open a file of video or sound, or say why it is neither."""
    if isinstance(path, Path) and not path.is_file():
        raise InvalidInput(f"{path}: {'not a regular file' if path.exists() else 'no such file'}")
    try:
        container: InputContainer = av.open(
            f"{_FILE}{path.absolute()}" if isinstance(path, Path) else _Feed(path),
            "r",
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
        check_resources(error)
        raise InvalidInput(f"{path.name}: {_what_it_is(path)}") from error
    return container


def check_resources(error: av.FFmpegError) -> None:
    """Trouble with a mount or with memory says nothing of the content: the file is tried again."""
    if error.errno in _MOUNT_ERRORS | _SHORTAGES:
        raise Unavailable(f"the file cannot be read just now: {error.strerror}") from error
    check_memory()


def check_memory(pixels: int = 0) -> None:
    """Decoders that lack memory often blame the data. Believe them only if there is some spare."""
    try:
        size = _LEAST_FREE_MEMORY + pixels * _FREE_BYTES_PER_PIXEL
        mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE).close()
    except OSError as error:
        raise Unavailable("the file cannot be read just now: too little memory is free") from error


@contextmanager
def ignoring_damage() -> Iterator[None]:
    """Leaves the block quietly on broken data, but not on a lack of resources."""
    try:
        yield
    except av.FFmpegError as error:
        check_resources(error)


def moving_pictures(container: InputContainer) -> VideoStream | None:
    """The stream that a player would show. Cover art and chapter pictures do not count."""
    still = Disposition.attached_pic | Disposition.timed_thumbnails
    streams = [s for s in container.streams.video if not s.disposition & still]
    return max(streams, key=_is_default, default=None)


def sound_streams(container: InputContainer) -> list[AudioStream]:
    """The tracks that together hold the programme's sound, in the file's order.

    That is the default track, or else the first, unless it is a commentary or the like. Cameras
    and broadcasters spread one recording over several uncompressed tracks, which all belong to it.
    """
    decodable = [stream for stream in container.streams.audio if stream.codec_context is not None]
    if container.format.name == "mpegts" and decodable and (video := moving_pictures(container)):
        others = tracks_of_other_programmes(_path_of(container), video.id)
        decodable = [stream for stream in decodable if stream.id not in others]
    streams = [s for s in decodable if not s.disposition & _BESIDE_THE_PROGRAMME] or decodable
    main = max(streams, key=_is_default, default=None)
    return [
        stream
        for stream in streams
        if main and (stream is main or _recorded_together(main, stream))
    ]


def _recorded_together(main: AudioStream, other: AudioStream) -> bool:
    if not all(stream.codec_context.name.startswith(_UNCOMPRESSED) for stream in (main, other)):
        return False
    alike = (main.channels, main.language) == (other.channels, other.language)
    # Muxers mark the first of several mono tracks as the default without being asked.
    return alike and (main.channels == 1 or _is_default(main) == _is_default(other))


def _is_default(stream: Stream) -> bool:
    return bool(stream.disposition & Disposition.default)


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


def _what_it_is(path: Location) -> str:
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
