"""Getting near a time quickly, in a way that leaves every frame's time as it is."""

from collections.abc import Generator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import av

from indexer.media.clock import Clock
from indexer.media.container import open_container, video_stream
from indexer.media.decoder import Decoder

_STEPS_BACK = (0.0, 1.0, 4.0, 16.0, 64.0, 256.0)  # seconds


class _Survey(NamedTuple):
    spliced: bool
    keyframes: list[tuple[float, int]]  # time and timestamp, of those that have one


def decoders_towards(
    path: Path, start: float, *, rough: bool, threads: int
) -> Generator[Decoder, None, None]:
    """Decoders placed ever earlier before `start`, to try in turn; the last at the beginning."""
    for back in _STEPS_BACK:
        if start <= back:
            break
        with open_container(path) as container:
            decoder = Decoder(path, container, rough=rough, threads=threads)
            if _place(decoder, path, start - back):
                yield decoder
    with open_container(path) as container:
        yield Decoder(path, container, rough=rough, threads=threads)


def _place(decoder: Decoder, path: Path, time: float) -> bool:
    try:
        if decoder.clock.may_splice:
            status = path.stat()
            survey = _survey(path, status.st_size, status.st_mtime_ns)
            earlier = [keyframe for keyframe in survey.keyframes if keyframe[0] <= time]
            if len(earlier) < 2:
                return False
            time, stamp = earlier[-1]
            if survey.spliced:  # timestamps repeat, so only counting from the start is sure
                decoder.skip_to(stamp)
                return True
        decoder.seek(time)
    except av.FFmpegError:
        return False
    return True


@lru_cache(maxsize=64)
def _survey(path: Path, size: int, modified: int) -> _Survey:
    """Reads the packets without decoding them, once for each version of a file."""
    with open_container(path) as container:
        stream, clock = video_stream(container, path.name), Clock(container)
        keyframes = [
            (clock.seconds(packet.pts, stream), packet.pts)
            for packet in clock.packets()
            if packet.stream is stream and packet.is_keyframe and packet.pts is not None
        ]
        return _Survey(clock.spliced, keyframes)
