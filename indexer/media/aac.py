"""Packets of plain AAC, in mono or stereo (ISO/IEC 14496-3)."""

from functools import cache
from typing import NamedTuple

import av
import numpy as np
from av.audio.codeccontext import AudioCodecContext
from av.audio.frame import AudioFrame
from av.audio.stream import AudioStream

FRAME = 1024  # samples in a packet
LAYOUTS = {1: "mono", 2: "stereo"}
LARGEST_PACKET = 1536  # bytes, of two channels
END = 7  # the kind of element that ends a packet

# With their indexes. At lower rates, half a packet is a visible step between lips and sound.
_RATES = {48_000: 3, 44_100: 4, 32_000: 5}
_LOW_COMPLEXITY = 2


class AacFormat(NamedTuple):
    rate: int
    channels: int

    @classmethod
    def of(cls, stream: AudioStream) -> "AacFormat | None":
        """None unless its packets can go as they are into a stream with this format."""
        codec = stream.codec_context
        if (codec.name, codec.profile) != ("aac", "LC"):
            return None
        if codec.sample_rate not in _RATES or codec.channels not in LAYOUTS:
            return None
        form = cls(codec.sample_rate, codec.channels)
        return form if (codec.extradata or b"")[:2] == form.configuration() else None

    def configuration(self) -> bytes:
        """As a container states it."""
        return (_LOW_COMPLEXITY << 11 | _RATES[self.rate] << 7 | self.channels << 3).to_bytes(2)

    def encoder(self) -> AudioCodecContext:
        encoder = av.CodecContext.create("aac", "w")
        encoder.sample_rate, encoder.layout = self.rate, LAYOUTS[self.channels]
        encoder.format = "fltp"
        return encoder

    def bare_packet(self, packet: bytes | memoryview, start: int, end: int) -> bytes:
        """Those bits of it, which `aac_syntax` has found to be its sound, and nothing else."""
        length = end - start
        body = int.from_bytes(packet) >> 8 * len(packet) - end & (1 << length) - 1
        elements = (self.channels - 1 << 4 + length | body) << 3 | END
        bits = 3 + 4 + length + 3  # the element's kind, a tag of 0, its body, and the end
        return (elements << -bits % 8).to_bytes((bits + 7) // 8)

    def with_headers(self, packets: list[bytes]) -> list[bytes]:
        """In ADTS, as a transport stream carries them."""
        fixed = 0xFFF1 << 40 | _LOW_COMPLEXITY - 1 << 38 | _RATES[self.rate] << 34 | 0x1FFC
        fixed |= self.channels << 30
        return [(fixed | len(packet) + 7 << 13).to_bytes(7) + packet for packet in packets]


@cache
def silent_packet(form: AacFormat) -> bytes:
    """Beside a packet of sound, it leaves that packet's window to fade the sound, with no click."""
    zeros = np.zeros((form.channels, 4 * FRAME), np.float32)
    frame = AudioFrame.from_ndarray(zeros, "fltp", LAYOUTS[form.channels])
    frame.sample_rate = form.rate
    return bytes(form.encoder().encode(frame)[-1])
