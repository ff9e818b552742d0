"""Tiny copies of consecutive frames: all that the boundary detectors and keyframe choice see."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from statistics import median

import cv2
import numpy as np

from catalog.arrays import Bytes, Floats, Ints, Mask
from indexer.media.pictures import Frame

_SAMPLED_SIZES = ((256, 144), (64, 36), (64, 36))
_BLANK = 2.0  # levels of contrast
_TROUGH = 0.15  # a quick fade through black may miss black, and only dip to this share


@dataclass(frozen=True)
class Signatures:
    """A run of n frames, each squeezed to 16:9. Levels are 0 to 255, and times are seconds."""

    times: Floats
    ends: Floats
    fine: Bytes  # (n, 72, 128) luma, in which lines of text differ
    luma: Bytes  # (n, 36, 64)
    coarse: Bytes  # (n, 18, 32, 3) Y, U and V, the last two at twice their contrast

    @classmethod
    def from_samples(cls, samples: Sequence["Sample"]) -> "Signatures":
        times, ends, fine, *chroma = (np.array(column) for column in zip(*samples, strict=True))
        luma = _halved(fine)
        u, v = (_halved(plane).astype(np.int16) * 2 - 128 for plane in chroma)
        coarse = np.stack([_halved(luma), u, v], axis=-1).clip(0, 255).astype(np.uint8)
        return cls(times, ends, fine, luma, coarse)

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, rows: slice | Ints) -> "Signatures":
        return Signatures(*(getattr(self, field.name)[rows] for field in fields(self)))

    def __add__(self, later: "Signatures") -> "Signatures":
        pairs = ((getattr(self, field.name), getattr(later, field.name)) for field in fields(self))
        return Signatures(*(np.concatenate(pair) for pair in pairs))

    def frames_in(self, seconds: float) -> int:
        """How many frames usually make up this long."""
        return round(seconds / self._period)

    @cached_property
    def _period(self) -> float:
        return max(float(median((self.ends - self.times).tolist())), 1 / 120)

    @cached_property
    def vectors(self) -> Floats:
        """(n, 1728) the coarse frames, centred on grey."""
        return self.coarse.reshape(len(self), -1).astype(np.float32) - 128

    @cached_property
    def steps(self) -> Floats:
        """(n,) mean absolute difference of each frame from the one before; 0 for the first."""
        rows = self.coarse.reshape(len(self), -1)
        return mean_of_rows(cv2.absdiff(rows, np.concatenate([rows[:1], rows[:-1]])))

    @cached_property
    def brightness(self) -> Floats:
        """(n,) mean luma."""
        return mean_of_rows(self.luma.reshape(len(self), -1))

    @cached_property
    def contrast(self) -> Floats:
        """(n,) standard deviation of luma."""
        squares = mean_of_rows(self.luma.reshape(len(self), -1), squared=True)
        return np.sqrt(np.maximum(squares - self.brightness**2, 0))

    @cached_property
    def blank(self) -> Mask:
        """(n,) True where a frame shows nothing, or is the bottom of a deep dip in contrast."""
        contrast = self.contrast
        padded = np.pad(contrast, 6, mode="edge")
        around = np.lib.stride_tricks.sliding_window_view(padded, 13)
        shoulders = np.minimum(around[:, :6].max(axis=1), around[:, 7:].max(axis=1))
        trough: Mask = (contrast == around.min(axis=1)) & (contrast < _TROUGH * shoulders)
        return (contrast < _BLANK) | trough

    @cached_property
    def detail(self) -> Floats:
        """(n,) mean squared luma gradient. Motion keeps it, and mixing two pictures lowers it."""
        rows, pixels = self.luma.reshape(-1, self.luma.shape[2]), self.luma.reshape(len(self), -1)
        across = cv2.absdiff(rows[:, 1:], rows[:, :-1]).reshape(len(self), -1)
        down = cv2.absdiff(pixels[:, rows.shape[1] :], pixels[:, : -rows.shape[1]])
        return mean_of_rows(across, squared=True) + mean_of_rows(down, squared=True)


Sample = tuple[float, float, Bytes, Bytes, Bytes]
"""What is taken from a frame at once, so that the frame can be let go."""


def sample(frame: Frame) -> Sample:
    y, u, v = frame.display.planes(frame.decoded, _SAMPLED_SIZES)
    return frame.time, frame.end, _halved(y[None])[0], u, v


def _halved(planes: Bytes) -> Bytes:
    count, height, width = planes.shape
    size = width // 2, count * height // 2
    half = cv2.resize(planes.reshape(-1, width), size, interpolation=cv2.INTER_AREA)
    return half.astype(np.uint8, copy=False).reshape(count, height // 2, width // 2)


def mean_of_rows(rows: cv2.typing.MatLike, *, squared: bool = False) -> Floats:
    """The mean, or mean square, of each row of bytes; ten times as quick as NumPy's."""
    kind, depth = (cv2.REDUCE_SUM2, cv2.CV_32F) if squared else (cv2.REDUCE_SUM, cv2.CV_32S)
    return np.asarray(cv2.reduce(rows, 1, kind, dtype=depth).ravel() / rows.shape[1], np.float32)
