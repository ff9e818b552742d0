"""Video whose frames carry their number and whose sound marks denied time, and reading it back."""

from io import BytesIO
from typing import NamedTuple

import av
import numpy as np

from tests.support.videos import SIZE, tone

PERMITTED_PITCH, DENIED_PITCH = 440.0, 3000.0
_BITS = 10


def numbered(count, size=SIZE):
    """Frame n shows n + 1 in binary as bars, so that black is no frame's number."""
    bits = (np.arange(1, count + 1)[:, None] >> np.arange(_BITS)) & 1
    rows = (bits * 255).astype(np.uint8)[:, np.arange(size[0]) * _BITS // size[0]]
    return [np.broadcast_to(row[None, :, None], (size[1], size[0], 3)) for row in rows]


def number_of(picture):
    """The frame's number, or -1 for black. Fails on a mixture of two frames."""
    centres = ((np.arange(_BITS) + 0.5) * picture.shape[1] / _BITS).astype(int)
    bars = picture[:, centres].mean(axis=(0, 2))
    assert (abs(bars - 127.5) > 100).all(), f"no single frame: {bars}"
    return int((bars > 127) @ (1 << np.arange(_BITS))) - 1


def inside(times, spans):
    times = np.asarray(times) + 1e-7
    return np.any([(start <= times) & (times < end) for start, end in spans], axis=0)


def marked_sound(seconds, spans, rate):
    """One tone inside the spans, and another outside them."""
    permitted, denied = (tone(seconds, pitch, rate) for pitch in (PERMITTED_PITCH, DENIED_PITCH))
    return np.where(inside(np.arange(len(denied)) / rate, spans), permitted, denied)


def loudness(samples, pitch, window=480, rate=48_000):
    """The amplitude of a pitch in each of the half-overlapping windows."""
    probe = np.hanning(window) * np.exp(2j * np.pi * pitch * np.arange(window) / rate)
    windows = np.lib.stride_tricks.sliding_window_view(samples, window)[:: window // 2]
    return 4 / window * abs(windows @ probe)


class Played(NamedTuple):
    times: np.ndarray
    pictures: list
    sound_times: np.ndarray  # of each decoded block
    sound: np.ndarray  # the first channel, at 48 kHz

    @property
    def numbers(self):
        return [number_of(picture) for picture in self.pictures]


def play(media):
    """Decode a path or bytes with PyAV alone, so that none of the code under test is trusted."""
    times, pictures, sound_times, sound = [], [], [], [np.zeros(0, "f4")]
    resampler = av.AudioResampler("fltp", rate=48_000)
    with av.open(BytesIO(media) if isinstance(media, bytes) else str(media)) as container:
        for frame in container.decode():
            if isinstance(frame, av.VideoFrame):
                times.append(frame.time)
                pictures.append(frame.to_ndarray(format="rgb24"))
            elif isinstance(frame, av.AudioFrame):
                sound_times.append(frame.time)
                sound += [block.to_ndarray()[0] for block in resampler.resample(frame)]
    sound += [block.to_ndarray()[0] for block in resampler.resample(None)]
    return Played(np.array(times), pictures, np.array(sound_times), np.concatenate(sound))
