"""How much of one frame is new in another, once motion and lighting are allowed for."""

import math
from functools import partial

import cv2
import numpy as np

from catalog.arrays import Bytes, Floats
from indexer.structure.signatures import Signatures

NEW_PICTURE = 0.55  # the novelty above which a frame shows something else

_BLOCKS = (8, 6)  # across and down
_GRID = np.indices((64, 36), np.float32).T.copy()  # the position of each pixel of luma
_TAPER = cv2.createHanningWindow((64, 36), cv2.CV_32F)
_NOISE = 2.0  # variance of detail that compression alone makes
_TEXTURED = 12.0  # variance of detail at which a block is judged by its pattern
_OTHER_COLOUR = 24.0  # levels
_MOST_GAIN = 3.0  # in contrast, that light may explain
_FAST_PAN = 3.0  # pixels of 64; optical flow finds less by itself
# A caption or an inset leaves one of these nearly untouched; a new shot leaves none.
_REGIONS = (np.s_[:4], np.s_[2:], np.s_[:, :5], np.s_[:, 3:])


def novelty(signatures: Signatures, first: int, second: int) -> float:
    """0 if the second frame shows what the first does, and about 0.7 or more if it is unrelated.

    It is that of the least changed region, so a caption that appears does not count.
    """
    before, after = signatures.luma[first], signatures.luma[second]
    colours = [_blocks(signatures.coarse[index].astype(np.float32)) for index in (first, second)]
    recoloured = np.minimum(np.abs(colours[0] - colours[1]).max(axis=2) / _OTHER_COLOUR, 1)
    return min(_unmatched(before, moved, recoloured) for moved in _aligned(after, before))


def colour_distance(signatures: Signatures, first: int, second: int) -> float:
    """The share of pixels that must change colour to turn one histogram into the other."""
    one, other = (_histogram(signatures.coarse[index]) for index in (first, second))
    return float(np.abs(one - other).sum() / 2)


def changed_in_place(signatures: Signatures, first: int, last: int) -> float:
    """The share of the change from `first` to `last` that no motion explains, from 0 to 1."""
    luma, stride = signatures.luma, max(1, (last - first) // 8)
    whole = luma[last].astype(np.float32) - luma[first]
    whole -= whole.mean()
    unexplained = total = 0.0
    for index in np.linspace(first, last - stride, 5)[1:4].round().astype(int):
        now, soon = luma[index], luma[index + stride]
        moved = min(_aligned(soon, now), key=partial(cv2.norm, now))
        unexplained += float((whole * (moved.astype(np.float32) - now)).sum())
        total += float((whole * (soon.astype(np.float32) - now)).sum())
    return min(max(unexplained / total, 0.0), 1.0) if total > 0 else 0.0


def detail_kept(signatures: Signatures, first: int, last: int) -> tuple[float, float]:
    """The share of the changing detail that the middle frame keeps: 1 in motion, 0.5 in a mixture.

    It is given over the whole picture, and as a mean of blocks, which one passing object sways
    little. Detail that both ends share, such as a caption's, does not count.
    """
    frames = first, (first + last) // 2, last
    before, middle, after = (_fine_pattern(signatures.luma[frame]) for frame in frames)
    ends = _blocks(before**2 + after**2) / 2
    changing = np.maximum(_blocks((before - after) ** 2) / 2, ends / 3) + 1
    lost = ends - _blocks(middle**2)
    weights = np.minimum(changing, 15) * changing / (ends + 1)
    by_block = np.average(np.clip(1 - lost / changing, 0.4, 1.3), weights=weights)
    return max(float(1 - lost.sum() / changing.sum()), 0.45), float(by_block)


def _histogram(coarse: Bytes) -> Floats:
    counts = cv2.calcHist([coarse], [0, 1, 2], None, [8, 16, 16], [0, 256] * 3)
    # Smoothing keeps a colour that crosses the edge of a bin from counting as wholly new.
    smooth = cv2.blur(counts.reshape(8, 16, 16), (2, 2)).astype(np.float32)
    smooth = smooth[..., 1:] + smooth[..., :-1]
    shares: Floats = smooth / smooth.sum()
    return shares


def _aligned(moving: Bytes, fixed: Bytes) -> list[cv2.typing.MatLike]:
    """`moving` warped onto `fixed` by optical flow: from rest, and from a fast pan if one shows."""
    target, source = _standardised(fixed), _standardised(moving)
    shift, _ = cv2.phaseCorrelate(
        target.astype(np.float32),
        source.astype(np.float32),
        _TAPER,
    )
    shifts = [(0.0, 0.0), *([tuple(shift)] if math.hypot(*shift) > _FAST_PAN else [])]
    estimator = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    estimator.setFinestScale(0)
    warped = []
    for start in np.array(shifts, np.float32):
        flow = estimator.calc(target, _warp(source, _GRID + start), None)  # type: ignore[call-overload]
        warped.append(_warp(moving, _GRID + start + flow))
    return warped


def _warp(plane: cv2.typing.MatLike, positions: Floats) -> cv2.typing.MatLike:
    across, down = cv2.split(positions)
    return cv2.remap(plane, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _standardised(plane: Bytes) -> cv2.typing.MatLike:
    mean, deviation = (float(value[0, 0]) for value in cv2.meanStdDev(plane))
    gain = 40 / max(deviation, 4.0)
    return cv2.addWeighted(plane, gain, plane, 0, 128 - gain * mean)


def _unmatched(first: Bytes, second: cv2.typing.MatLike, recoloured: Floats) -> float:
    """The share of telling blocks that differ: by pattern where they have one, else by colour."""
    gain = float(np.clip((first.std() + 1) / (second.std() + 1), 1 / _MOST_GAIN, _MOST_GAIN))
    one, other = _fine_pattern(first) / min(gain, 1), _fine_pattern(second) * max(gain, 1)
    energy, shared = _blocks(one * one + other * other), _blocks(2 * one * other)
    textured = energy / (energy + _TEXTURED)
    unlike = np.minimum((energy - shared) / (energy + _NOISE), 1)
    # Where the patterns agree, a new colour is only new light.
    disagreement = ((textured * unlike).sum() + 1) / (textured.sum() + 1)
    plain = (1 - textured) ** 2 * recoloured * min(1, 2 * disagreement)
    changed, weight = textured * unlike + plain, textured + plain
    overall = changed.sum() / (weight.sum() + 0.5)
    return min(float((changed[r].sum() + overall) / (weight[r].sum() + 1)) for r in _REGIONS)


def _fine_pattern(plane: cv2.typing.MatLike) -> Floats:
    values = plane.astype(np.float32)
    pattern: Floats = values - cv2.blur(values, (5, 5)).astype(np.float32, copy=False)
    return pattern


def _blocks(values: Floats) -> Floats:
    return cv2.resize(values, _BLOCKS, interpolation=cv2.INTER_AREA).astype(np.float32, copy=False)
