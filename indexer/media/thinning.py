"""Leaving out, before they are decoded, H.264 frames that no other frame depends on."""

from __future__ import annotations

from typing import Any

from av.packet import Packet
from av.video.stream import VideoStream

_LEAST_RATE = 20  # frames a second
_SURGE = 2.0  # times the usual size
_SLICE = 1  # the type of NAL unit


def can_thin(stream: VideoStream) -> bool:
    """Frequent H.264 frames, whose NAL units each begin with a four-byte length."""
    setup = stream.codec_context.extradata or b""
    framed = stream.codec_context.name == "h264" and len(setup) > 4 and setup[0] == 1
    return framed and setup[4] & 3 == 3 and (stream.average_rate or 0) >= _LEAST_RATE


class Thinner:
    """Drops never two frames in a row, and none where the packet sizes hint at a cut.

    A run of B-frames is stored after the frame that ends it, so that frame's size warns of them.
    """

    def __init__(self) -> None:
        self._first: int | None = None
        self._latest = self._dropped = -(2**63)
        self._usual_size = 0.0
        self._calm = False

    def drops(self, packet: Packet[Any]) -> bool:
        stamp, length = packet.pts, packet.duration
        if stamp is None or not length or packet.is_corrupt or packet.is_discard:
            return False
        if self._first is None:
            self._first = stamp
        if stamp > self._latest:
            self._latest = stamp
            self._calm = not packet.is_keyframe and packet.size < _SURGE * self._usual_size
            if not packet.is_keyframe:
                self._usual_size += (packet.size - self._usual_size) / 2
            return False
        apart = abs(stamp - self._dropped) > 1.5 * length
        if self._calm and apart and stamp > self._first and _is_disposable(bytes(packet)):
            self._dropped = stamp
            return True
        return False


def _is_disposable(data: bytes) -> bool:
    """Whether the first slice has a `nal_ref_idc` of zero."""
    at = 0
    while at + 4 < len(data):
        header = data[at + 4]
        if header & 0x1F == _SLICE:
            return header >> 5 == 0
        at += 4 + int.from_bytes(data[at : at + 4], "big")
    return False
