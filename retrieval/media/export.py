"""Reels that follow one another, as a file of their own that inherits nothing from its sources."""

import io
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from fractions import Fraction
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import OutputContainer
from av.packet import Packet
from av.stream import Stream

from catalog.arrays import Floats
from catalog.vocabulary import Span
from catalog.words import Track
from indexer.media import aac, h264
from indexer.media.packet_tables import NO_PICTURES, SOUND_ROW, SoundTable
from retrieval.media import copying
from retrieval.media.captions import caption_packets
from retrieval.media.copying import CodedFrame
from retrieval.media.cuts import Cut, cut_list, sound_slots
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
from retrieval.media.sound import RATE, reel_sound, sound_frame

_Packet: TypeAlias = "Packet[Any]"

_TICKS = 120_000  # a second; the usual frame lengths, NTSC's too, are whole numbers of them
_COPIED_FRAMES_PER_STEP, _COPIED_BYTES_PER_STEP = 256, 4 << 20
_ENCODED_FRAMES_PER_STEP = 16
_LONGEST_STEP = 30.0  # seconds
_IDS, _ID_STEP = 32, 7  # of parameter sets; sources number theirs from 0 up
_H264 = x264("veryfast", 18)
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
        self._kinds, self._delay = set[bool](), 0.0
        for part in footage:
            recording = part.recording()
            for cut in self._cuts(recording, part.reel):
                self._kinds.add(bool(cut.copied))
                if cut.copied:
                    shown, time = (copying.play_times(recording, cut, c) for c in ("shown", "time"))
                    self._delay = max(self._delay, float((shown - time).max()))
        other_id = (h264.sequence_id(self._lead.pictures.sets) + _ID_STEP) % _IDS
        self._coding = edge_coding(17, other_id) if True in self._kinds else form.coding

    def write(self, target: Path | Outlet, captions: Track | None) -> Generator[Step, None, None]:
        """The captions are in play time already."""
        form, end = self._form, self._footage[-1].reel.end
        if isinstance(target, Outlet):
            output = av.open(target, "w", form.container)
        else:
            output = av.open(
                f"file:{target}", "w", form.container, container_options={"movflags": "faststart"}
            )
        writer: OutputContainer | Mp4Writer = output
        if isinstance(target, Outlet) and form.container == "mp4":  # FFmpeg only holds the encoders
            writer = Mp4Writer(target.write, self._lead.canvas[:2], end)
        try:
            if form.container in ("matroska", "webm"):  # its muxer cannot go back to say so
                output.metadata["DURATION"] = f"{end:.6f}"
            video = _VideoTrack(self._add_video(output), self._delay, self._all_sets(), end)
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
        if len(self._kinds) < 2:
            return b""
        encoder = self._encoder()
        [black] = [*encoder.encode(None, [0.0]), *encoder.finish()]
        return self._lead.pictures.sets + h264.with_start_codes(h264.sets_and_slices(black.data)[0])

    def _add_video(self, output: OutputContainer) -> Stream:
        canvas, codec = self._lead.canvas, av.Codec(self._coding.encoder, "w").canonical_name
        size = {"width": canvas.width, "height": canvas.height}
        return output.add_mux_stream(
            codec, self._lead.form.rate, time_base=Fraction(1, _TICKS), **size
        )

    def _add_sound(self, output: OutputContainer) -> "_SoundTrack":
        rate = self._copied_sound.rate if self._copied_sound else RATE
        stream = output.add_stream(self._form.sound_codec, rate, layout=aac.LAYOUTS[self._channels])
        assert isinstance(stream, AudioStream)
        stream.codec_context.bit_rate = BITS_PER_CHANNEL * self._channels
        stream.codec_context.time_base = Fraction(1, rate)
        return _SoundTrack(stream, self._copied_sound, self._footage[-1].reel.end)


class _SoundTrack:
    """Copied in a format that all sources share, or else encoded."""

    def __init__(self, stream: AudioStream, copied: aac.AacFormat | None, end: float) -> None:
        self._stream, self._copied, self._end = stream, copied, end
        self._reading: tuple[Reel, Iterator[Floats]] | None = None
        self._position = 0

    def packets(self, recording: Recording, reel: Reel, play: Span) -> list[_Packet]:
        if self._copied is None:
            return self._encoded(recording.source, reel, play)
        table = recording.sound or SoundTable(np.zeros(0, SOUND_ROW), self._copied, 0)
        copied = copying.copied_sound(recording.source, table, reel, play)
        unit, slots = Fraction(1, table.form.rate), sound_slots(play, table.form.rate)
        return [
            _packet(self._stream, data, unit, slot * aac.FRAME, slot * aac.FRAME, aac.FRAME, True)
            for slot, data in zip(slots, copied, strict=True)
        ]

    def _encoded(self, source: Path, reel: Reel, play: Span) -> list[_Packet]:
        """A reel is read in one pass, a second at a time, so this may run ahead of `play`."""
        stream, packets = self._stream, []
        if self._reading is None or self._reading[0] is not reel:
            first, last = (round(time * RATE) for time in (reel.start, reel.end))
            self._reading = reel, reel_sound(source, reel, first, last, stream.channels)
        while self._position < round(play.end * RATE):
            frame = sound_frame(next(self._reading[1]), RATE)
            frame.pts, frame.time_base = self._position, Fraction(1, RATE)
            self._position += frame.samples
            packets += stream.encode(frame)
        return packets + (stream.encode(None) if play.end == self._end else [])


class _VideoTrack:
    """Stamps frames. The last is held back, as it lasts until whichever frame comes next."""

    def __init__(self, stream: Stream, delay: float, sets: bytes, end: float) -> None:
        self._stream, self._delay, self._sets, self._end = stream, delay, sets, end
        self._held: list[tuple[CodedFrame, int]] = []
        self._due = 0

    def packets(self, frames: list[CodedFrame], turns: list[float], is_last: bool) -> list[_Packet]:
        if frames and self._sets:
            frames[0], self._sets = frames[0]._replace(data=self._sets + frames[0].data), b""
        for frame, turn in zip(frames, turns, strict=True):
            self._held.append((frame, max(round(turn * _TICKS), self._due)))
            self._due = self._held[-1][1] + 1
        ends = [turn for _, turn in self._held[1:]]
        ends += [max(round(self._end * _TICKS), self._due)] if is_last else []
        ready, self._held = self._held[: len(ends)], self._held[len(ends) :]
        delay, unit = round(self._delay * _TICKS), Fraction(1, _TICKS)
        return [
            _packet(
                self._stream,
                data,
                unit,
                max(round(time * _TICKS), turn - delay),
                turn - delay,
                end - turn,
                is_entry,
            )
            for ((time, is_entry, data), turn), end in zip(ready, ends, strict=True)
        ]


def _copied_steps(recording: Recording, cut: Cut) -> Iterator[_Frames]:
    times = copying.play_times(recording, cut, "time")
    turns = [*copying.play_times(recording, cut, "shown").tolist(), cut.play.end]
    sizes = recording.pictures.rows["size"][cut.copied.start : cut.copied.stop]
    step = int(np.clip(_COPIED_BYTES_PER_STEP / sizes.mean(), 1, _COPIED_FRAMES_PER_STEP))
    for first, last in pairwise([*range(0, len(times), step), len(times)]):
        frames = copying.copied_frames(recording, cut.copied[first:last], times[first:last])
        yield _Frames(Span(turns[first], turns[last]), frames, turns[first:last])


def _packet(
    stream: Stream, data: bytes, unit: Fraction, pts: int, dts: int, length: int, is_entry: bool
) -> _Packet:
    packet: _Packet = Packet(data)
    packet.stream, packet.time_base, packet.is_keyframe = stream, unit, is_entry
    packet.pts, packet.dts, packet.duration = pts, dts, length
    return packet


def _decoding_time(packet: _Packet) -> float:
    return (packet.dts or 0) * float(packet.time_base or 0)
