"""Reels that follow one another, as a file of their own that inherits nothing from its sources."""

import io
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from fractions import Fraction
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import OutputContainer
from av.packet import Packet
from av.stream import Stream

from catalog.vocabulary import Span
from catalog.words import Line, Track
from indexer.media import aac, h264
from indexer.media.packet_tables import NO_PICTURES
from retrieval.media import copying
from retrieval.media.captions import caption_packets, chapter_entries
from retrieval.media.copying import CodedFrame
from retrieval.media.cuts import Cut, cut_list
from retrieval.media.encoders import Encoders
from retrieval.media.encoding import (
    BITS_PER_CHANNEL,
    Coding,
    FrameEncoder,
    edge_coding,
    encoded_frames,
    x264,
)
from retrieval.media.mp4 import Mp4Writer
from retrieval.media.recording import Recording
from retrieval.media.reel import Reel
from retrieval.media.sound import RATE
from retrieval.media.tracks import TICKS, SoundTrack, VideoTrack

_COPIED_FRAMES_PER_STEP, _COPIED_BYTES_PER_STEP = 256, 4 << 20
_ENCODED_FRAMES_PER_STEP = 16
_LONGEST_STEP = 30.0  # seconds
_FEW_SECONDS = 30.0
_THOROUGH = "veryfast", 18
_H264 = x264(*_THOROUGH)
_VP9 = {"deadline": "realtime", "cpu-used": "6", "row-mt": "1", "crf": "24", "b": "0"}


class FileFormat(NamedTuple):
    container: str
    coding: Coding
    sound_codec: str
    caption_codec: str
    can_stream: bool = True  # its beginning is final before its end is made


FORMATS = {
    ".mp4": FileFormat("mp4", _H264, "aac", "mov_text"),
    ".mov": FileFormat("mov", _H264, "aac", "mov_text", can_stream=False),
    ".mkv": FileFormat("matroska", _H264, "flac", "webvtt"),
    ".webm": FileFormat("webm", Coding("libvpx-vp9", _VP9), "libopus", "webvtt"),
}


class SourceReel(NamedTuple):
    recording: Callable[[], Recording]  # asked for when needed: each may hold a file open
    reel: Reel


class Step(NamedTuple):
    """Some play time has been written."""

    part: int  # the place of its `SourceReel`
    play: Span
    is_copied: bool


class _Frames(NamedTuple):
    play: Span
    frames: list[CodedFrame]  # in the order of decoding
    turns: list[float]  # as many times of showing, in order, which give the times of decoding


class Outlet(io.RawIOBase):
    """A file that cannot seek, and keeps what is written only until it is taken."""

    def __init__(self) -> None:
        self._written: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._written.append(bytes(data))
        return len(self._written[-1])

    def take(self) -> bytes:
        taken, self._written = b"".join(self._written), []
        return taken


class Export:
    """The widest source gives the size and the frame rate. Sources that are coded as it is, with
    the same parameter sets, are copied, since some players read only the sets in a file's header.
    """

    def __init__(
        self,
        footage: Sequence[SourceReel],
        form: FileFormat,
        encoders: Encoders,
        check: Callable[[], None],
    ) -> None:
        """`check` is called often, and may raise to stop the work."""
        self._footage, self._form, self._encoders, self._check = footage, form, encoders, check
        self._lead = footage[0].recording()
        self._channels, sound_forms = 0, set()
        for part in footage:
            recording = part.recording()
            self._lead = max(self._lead, recording, key=lambda r: r.canvas.width)
            self._channels = max(self._channels, recording.form.channels)
            if recording.form.channels:
                sound_forms.add(recording.sound and recording.sound.form)
        is_alike = len(sound_forms) == 1 and form.sound_codec == "aac"
        self._copied_sound = sound_forms.pop() if is_alike else None
        copied, encoded, self._delay = 0.0, 0.0, 0.0
        for part in footage:
            recording = part.recording()
            for cut in self._cuts(recording, part.reel):
                if not cut.copied:
                    encoded += cut.play.duration
                else:
                    copied += cut.play.duration
                    shown, time = (copying.play_times(recording, cut, c) for c in ("shown", "time"))
                    self._delay = max(self._delay, float((shown - time).max()))
        self._coding, self._is_mixed = form.coding, bool(copied and encoded)
        if copied:
            other_id = h264.unused_id(self._lead.pictures.sets)
            is_mostly_encoded = encoded > max(copied, _FEW_SECONDS)
            thorough = x264(*_THOROUGH, f"sps-id={other_id}")
            self._coding = thorough if is_mostly_encoded else edge_coding(18, other_id)

    def write(
        self, target: Path | Outlet, captions: Track | None, chapters: Sequence[Line] = ()
    ) -> Generator[Step, None, None]:
        """The captions and chapters are in play time already."""
        form, end = self._form, self._footage[-1].reel.end
        if isinstance(target, Outlet):
            output = av.open(target, "w", form.container)
        else:
            output = av.open(
                f"file:{target}", "w", form.container, container_options={"movflags": "faststart"}
            )
        writer: OutputContainer | Mp4Writer = output
        if isinstance(target, Outlet) and form.container == "mp4":  # FFmpeg only holds the encoders
            writer = Mp4Writer(target.write, self._lead.canvas[:2], end, chapters)
        try:
            output.set_chapters(chapter_entries(chapters))
            if form.container in ("matroska", "webm"):  # its muxer cannot go back to say so
                output.metadata["DURATION"] = f"{end:.6f}"
            video = VideoTrack(self._add_video(output), self._delay, self._all_sets(), end)
            sound = self._add_sound(output) if self._channels else None
            lines = deque(caption_packets(output, form.caption_codec, captions) if captions else [])
            for step, recording, frames, turns in self._steps():
                self._check()
                tracks = [video.packets(frames, turns, is_last=step.play.end == end)]
                if sound:
                    reel = self._footage[step.part].reel
                    work = partial(sound.packets, recording, reel, step.play)
                    tracks.append(work() if self._copied_sound else self._encoders.run(work))
                while lines and _decoding_time(lines[0]) < step.play.end:
                    tracks.append([lines.popleft()])
                packets = [packet for track in tracks for packet in track]
                writer.mux(sorted(packets, key=_decoding_time) if writer is output else packets)
                yield step
            writer.close()
        finally:
            with suppress(av.FFmpegError):  # then the file is void anyway
                output.close()

    def _cuts(self, recording: Recording, reel: Reel) -> list[Cut]:
        is_alike = recording.pictures.sets == self._lead.pictures.sets
        return cut_list(
            recording.pictures if is_alike and self._form.coding is _H264 else NO_PICTURES, reel
        )

    def _steps(self) -> Iterator[tuple[Step, Recording, list[CodedFrame], list[float]]]:
        for place, part in enumerate(self._footage):
            recording = part.recording()
            for cut in self._cuts(recording, part.reel):
                steps = _copied_steps if cut.copied else self._encoded_steps
                for play, frames, turns in steps(recording, cut):
                    # Frames may be few and far between, while the sound goes on.
                    inner = np.arange(*play, _LONGEST_STEP)[1:].tolist()
                    for bounds in pairwise([play.start, *inner, play.end]):
                        yield Step(place, Span(*bounds), bool(cut.copied)), recording, frames, turns
                        frames, turns = [], []

    def _encoded_steps(self, recording: Recording, cut: Cut) -> Iterator[_Frames]:
        """One encoder makes the whole cut, in turns with the work for others."""
        made = encoded_frames(recording.source, cut.piece, cut.play, self._encoder(), self._check)
        frames: list[CodedFrame] = []
        reached = cut.play.start
        with closing(made):
            while more := self._encoders.run(lambda: list(islice(made, _ENCODED_FRAMES_PER_STEP))):
                *ready, upcoming = frames + more
                if ready:
                    yield _Frames(Span(reached, upcoming.time), ready, [f.time for f in ready])
                    reached = upcoming.time
                frames = [upcoming]
        yield _Frames(Span(reached, cut.play.end), frames, [frame.time for frame in frames])

    def _encoder(self) -> FrameEncoder:
        return FrameEncoder(self._lead.canvas, self._lead.form.rate, self._coding)

    def _all_sets(self) -> bytes:
        """For the header of a file that has both copied and encoded frames."""
        if not self._is_mixed:
            return b""
        encoder = self._encoder()
        [black] = [*encoder.encode(None, [0.0]), *encoder.finish()]
        return self._lead.pictures.sets + h264.with_start_codes(h264.sets_and_slices(black.data)[0])

    def _add_video(self, output: OutputContainer) -> Stream:
        canvas, codec = self._lead.canvas, av.Codec(self._coding.encoder, "w").canonical_name
        size = {"width": canvas.width, "height": canvas.height}
        return output.add_mux_stream(
            codec, self._lead.form.rate, time_base=Fraction(1, TICKS), **size
        )

    def _add_sound(self, output: OutputContainer) -> SoundTrack:
        rate = self._copied_sound.rate if self._copied_sound else RATE
        stream = output.add_stream(self._form.sound_codec, rate, layout=aac.LAYOUTS[self._channels])
        assert isinstance(stream, AudioStream)
        stream.codec_context.bit_rate = BITS_PER_CHANNEL * self._channels
        stream.codec_context.time_base = Fraction(1, rate)
        return SoundTrack(stream, self._copied_sound, self._footage[-1].reel.end)


def _copied_steps(recording: Recording, cut: Cut) -> Iterator[_Frames]:
    times = copying.play_times(recording, cut, "time")
    turns = [*copying.play_times(recording, cut, "shown").tolist(), cut.play.end]
    sizes = recording.pictures.rows["size"][cut.copied.start : cut.copied.stop]
    step = int(np.clip(_COPIED_BYTES_PER_STEP / sizes.mean(), 1, _COPIED_FRAMES_PER_STEP))
    for first, last in pairwise([*range(0, len(times), step), len(times)]):
        frames = copying.copied_frames(recording, cut.copied[first:last], times[first:last])
        yield _Frames(Span(turns[first], turns[last]), frames, turns[first:last])


def _decoding_time(packet: "Packet[Any]") -> float:
    return (packet.dts or 0) * float(packet.time_base or 0)
