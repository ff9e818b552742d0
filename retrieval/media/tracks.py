"""The frames and sound of an export, as the packets of its tracks."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from av.audio.stream import AudioStream
from av.packet import Packet
from av.stream import Stream

from catalog.arrays import Floats
from catalog.storage.locations import Location
from catalog.vocabulary import Span
from indexer.media import aac
from indexer.media.packet_tables import SOUND_ROW, SoundTable
from retrieval.media import copying
from retrieval.media.copying import CodedFrame
from retrieval.media.cuts import sound_slots
from retrieval.media.recording import Recording
from retrieval.media.reel import Reel
from retrieval.media.sound import RATE, reel_sound, sound_frame

_Packet: TypeAlias = "Packet[Any]"

TICKS = 120_000  # a second; the usual frame lengths, NTSC's too, are whole numbers of them


class SoundTrack:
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

    def _encoded(self, source: Location, reel: Reel, play: Span) -> list[_Packet]:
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


class VideoTrack:
    """Stamps frames. The last is held back, as it lasts until whichever frame comes next."""

    def __init__(self, stream: Stream, delay: float, sets: bytes, end: float) -> None:
        self._stream, self._delay, self._sets, self._end = stream, delay, sets, end
        self._held: list[tuple[CodedFrame, int]] = []
        self._due = 0

    def packets(self, frames: list[CodedFrame], turns: list[float], is_last: bool) -> list[_Packet]:
        if frames and self._sets:
            frames[0], self._sets = frames[0]._replace(data=self._sets + frames[0].data), b""
        for frame, turn in zip(frames, turns, strict=True):
            self._held.append((frame, max(round(turn * TICKS), self._due)))
            self._due = self._held[-1][1] + 1
        ends = [turn for _, turn in self._held[1:]]
        ends += [max(round(self._end * TICKS), self._due)] if is_last else []
        ready, self._held = self._held[: len(ends)], self._held[len(ends) :]
        delay, unit = round(self._delay * TICKS), Fraction(1, TICKS)
        return [
            _packet(
                self._stream,
                data,
                unit,
                max(round(time * TICKS), turn - delay),
                turn - delay,
                end - turn,
                is_entry,
            )
            for ((time, is_entry, data), turn), end in zip(ready, ends, strict=True)
        ]


def _packet(
    stream: Stream, data: bytes, unit: Fraction, pts: int, dts: int, length: int, is_entry: bool
) -> _Packet:
    packet: _Packet = Packet(data)
    packet.stream, packet.time_base, packet.is_keyframe = stream, unit, is_entry
    packet.pts, packet.dts, packet.duration = pts, dts, length
    return packet
