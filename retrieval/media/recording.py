"""What must be known of a video's file to serve it. It is found once, and stored as bytes."""

import json
from contextlib import closing
from fractions import Fraction
from io import SEEK_END
from mmap import mmap
from typing import NamedTuple

import numpy as np

from catalog.storage.locations import Location
from catalog.vocabulary import Progress, ignore_progress
from indexer.media.aac import LAYOUTS, AacFormat
from indexer.media.clock import Clock
from indexer.media.container import open_container, sound_streams, video_stream
from indexer.media.frames import read_frames
from indexer.media.packet_tables import (
    NO_PICTURES,
    PICTURE_ROW,
    SOUND_ROW,
    PictureTable,
    SoundTable,
    read_tables,
)
from indexer.media.padding import hides_picture
from retrieval.media.canvas import Canvas

_FASTEST_RATE = 240  # a higher stated frame rate is a clock's
_LENGTH_BYTES = 4


class Form(NamedTuple):
    rate: Fraction  # frames a second, nominally
    channels: int  # of sound, after any mixing down
    timecode: float = 0.0  # seconds that the source's timecode shows at time 0


class Recording(NamedTuple):
    source: Location
    form: Form
    canvas: Canvas
    pictures: PictureTable
    sound: SoundTable | None
    proxy: memoryview | Location | None = None  # if any, the offsets of `pictures` point into it

    def packed(self) -> bytes:
        """The tables come first, so that a proxy can have this at its end."""
        pictures, sound = self.pictures, self.sound
        header = {
            "form": [str(self.form.rate), *self.form[1:]],
            "canvas": self.canvas,
            "pictures": [len(pictures.rows), pictures.sets.hex()],
            "sound": sound and [len(sound.rows), sound.form, sound.margin],
        }
        text = json.dumps(header).encode()
        tables = pictures.rows.tobytes(), sound.rows.tobytes() if sound else b""
        return b"".join([*tables, text, len(text).to_bytes(_LENGTH_BYTES)])

    @classmethod
    def unpacked(cls, source: Location, packed: bytes | mmap) -> "Recording":
        """It copies no table, so the length of the video costs nothing."""
        end = len(packed) - _LENGTH_BYTES - int.from_bytes(packed[-_LENGTH_BYTES:])
        header = json.loads(packed[end:-_LENGTH_BYTES])
        sound = None
        if header["sound"]:
            count, form, margin = header["sound"]
            end -= count * SOUND_ROW.itemsize
            sound = SoundTable(
                np.frombuffer(packed, SOUND_ROW, count, end), AacFormat(*form), margin
            )
        count, sets = header["pictures"]
        end -= count * PICTURE_ROW.itemsize
        pictures = PictureTable(np.frombuffer(packed, PICTURE_ROW, count, end), bytes.fromhex(sets))
        rate, *rest = header["form"]
        form, canvas = Form(Fraction(rate), *rest), Canvas(*header["canvas"])
        return cls(source, form, canvas, pictures, sound, memoryview(packed)[:end] if end else None)


def packed_end(proxy: Location) -> bytes:
    """The `Recording` at the end of a proxy, without its packets."""
    with proxy.open("rb") as file:
        file.seek(-_LENGTH_BYTES, SEEK_END)
        length = int.from_bytes(file.read())
        start = file.seek(-_LENGTH_BYTES - length, SEEK_END)
        header = json.loads(file.read(length))
        tables = (header["pictures"], PICTURE_ROW), (header["sound"], SOUND_ROW)
        file.seek(start - sum(said[0] * row.itemsize for said, row in tables if said))
        return file.read()


def examine(
    source: Location, is_damaged: bool = False, progress: Progress = ignore_progress
) -> Recording:
    """Reads the file through. Nothing of a damaged one is copied, as players stop at damage."""
    pictures, sound = (NO_PICTURES, None) if is_damaged else read_tables(source, progress)
    with closing(read_frames(source, threads=1)) as frames, open_container(source) as container:
        first, codec = next(frames), video_stream(container, source.name).codec_context
        matching = Canvas.matching(first, codec) if len(pictures.rows) else None
    if matching is None or hides_picture(source):
        return Recording(source, form_of(source), Canvas.around(first), NO_PICTURES, sound)
    return Recording(source, form_of(source), matching, pictures, sound)


def examine_packed(
    source: Location, is_damaged: bool, progress: Progress = ignore_progress
) -> bytes:
    return examine(source, is_damaged, progress).packed()


def form_of(source: Location) -> Form:
    with open_container(source) as container:
        video = video_stream(container, source.name)
        stated = video.guessed_rate
        rate = stated if stated and stated <= _FASTEST_RATE else Fraction(30)
        channels = min(sum(stream.channels for stream in sound_streams(container)), max(LAYOUTS))
        return Form(rate, channels, Clock(container).timecode_at_zero(video, float(rate)))
