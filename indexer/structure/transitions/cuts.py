"""Cuts, by a threshold that adapts to the activity around each frame (ClassMiner, section 3.1)."""

from collections.abc import Iterator
from statistics import median

import numpy as np

from catalog.arrays import Floats, Ints, Mask, unit_rows
from indexer.structure.entropy import entropy_threshold
from indexer.structure.novelty import colour_distance, novelty
from indexer.structure.signatures import Signatures
from indexer.structure.transitions.spans import Transition

WINDOW = 30  # frames

_SMALLEST_STEP, _LARGE_STEP = 2.0, 20.0  # levels
_STILL = 0.3  # levels; the activity of a picture in which nothing moves
_COMPARABLE = 1 / 6  # of a step; a smaller one beside it is only movement
_NEIGHBOURS = 4  # on each side
_NEIGHBOURHOOD = 3.1  # seconds; a frame further off says nothing about the activity here
_LEAST_PROMINENCE, _PLAIN_PROMINENCE = 1.3, 5.0
_PLAIN_NOVELTY = 0.6
_LEAST_SPREAD = 0.2
_SPARSE, _SLOWEST = 0.3, 1.2  # seconds between new pictures
_UNEVEN = 4  # times one pause between new pictures, that the next is not in slow footage
_LEAST_EVIDENCE, _SURE_EVIDENCE = 0.2, 0.7
_UNRELATED_STILLS, _UNRELATED_FRAMES = 0.72, 0.88
_DIRECT = 0.75
_MIXED = 0.04  # the share of another picture that makes a frame mixed
_LONGEST_REPEAT = 0.6  # seconds for which slow footage holds one picture
_SAME_WAY = 0.3  # cosine; beside 580 clean cuts, no step reached 0.25


def find_cuts(signatures: Signatures) -> list[Transition]:
    """Large steps that motion and lighting do not explain, with any mixed frame beside them."""
    cuts = (frame for frame in _candidates(signatures.steps) if _is_cut(signatures, frame))
    jumps = ([*_with_mixed_frames(signatures, cut), *_stages(signatures, cut)] for cut in cuts)
    return [Transition(min(frames), max(frames)) for frames in jumps]


def _candidates(steps: Floats) -> Iterator[int]:
    """Steps above their window's threshold. One huge step must not hide a lesser cut near it."""
    for start in range(0, len(steps), WINDOW):
        window = steps[start : start + WINDOW]
        if window.max() > _SMALLEST_STEP:
            threshold = min(entropy_threshold(window), 1.5 * median(window.tolist()), _LARGE_STEP)
            yield from (start + np.flatnonzero(window > max(threshold, _SMALLEST_STEP))).tolist()


def _is_cut(signatures: Signatures, frame: int) -> bool:
    """The less a step stands out from the local activity, the more must be new after it."""
    steps, active = signatures.steps, _active_neighbours(signatures, frame)
    prominence = float(steps[frame] / (steps[active].max(initial=0) + _STILL))
    pauses = np.abs(signatures.times[active] - signatures.times[frame])
    sparse = pauses.min(initial=np.inf) > _SPARSE
    stands_out = sparse or prominence > _LEAST_PROMINENCE
    if not stands_out or _spread(signatures, frame) < _LEAST_SPREAD:
        return False
    least = 2 * _LEAST_EVIDENCE if sparse and len(active) else _LEAST_EVIDENCE
    needed = min(max(1.1 / prominence, least), _SURE_EVIDENCE)
    new = novelty(signatures, frame - 1, frame)
    recoloured = colour_distance(signatures, frame - 1, frame)
    if new < _LEAST_EVIDENCE or new + recoloured / 2 < needed:
        return False
    if prominence > _PLAIN_PROMINENCE and new > _PLAIN_NOVELTY:
        return True
    unrelated = _UNRELATED_STILLS if _is_between_repeats(steps, frame) else _UNRELATED_FRAMES
    if sparse and new + recoloured / 2 > unrelated:  # a slide show, where every step is a cut
        return True
    new -= max((novelty(signatures, n - 1, n) for n in active), default=0)
    recoloured -= max((colour_distance(signatures, n - 1, n) for n in active), default=0)
    return new + max(recoloured, 0) / 2 >= needed


def _active_neighbours(signatures: Signatures, frame: int) -> Ints:
    """The second and third largest steps nearby. The largest may be another cut.

    Repeated frames are passed over: slow footage often comes padded to a higher rate.
    """
    times, steps = signatures.times, signatures.steps
    apart = np.abs(times - times[frame])
    counts = apart < _NEIGHBOURHOOD
    new_pictures = steps > _COMPARABLE * steps[frame]
    if _recur(np.sort(apart[new_pictures])[1:]) and _is_between_repeats(steps, frame):
        counts &= new_pictures
    earlier, later = np.flatnonzero(counts[:frame]), frame + 1 + np.flatnonzero(counts[frame + 1 :])
    near = np.concatenate([earlier[-_NEIGHBOURS:], later[:_NEIGHBOURS]])
    ranked: Ints = near[np.argsort(-steps[near], kind="stable")]
    return ranked[1:3]


def _recur(pauses: Floats) -> bool:
    """Whether new pictures, so far from this one, keep a pace. The two cuts of a glimpse do not."""
    nearest, second = np.append(pauses, [np.inf, np.inf])[:2]
    return bool(nearest < _SLOWEST and not (nearest < _SPARSE and second > _UNEVEN * nearest))


def _is_between_repeats(steps: Floats, frame: int) -> bool:
    return bool(_repeats(steps, frame)[[frame - 1, (frame + 1) % len(steps)]].all())


def _repeats(steps: Floats, frame: int) -> Mask:
    """The frames that, beside the step at this one, only repeat the frame before."""
    repeats: Mask = steps < _STILL + steps[frame] / 50
    return repeats


def _spread(signatures: Signatures, frame: int) -> float:
    """The change in the calmer of the upper and lower two thirds, against that of the whole."""
    change = np.abs(signatures.vectors[frame] - signatures.vectors[frame - 1])
    top, middle, bottom = change.reshape(3, -1).mean(axis=1)
    return float((min(top, bottom) + middle) / 2 / change.mean())


def _with_mixed_frames(signatures: Signatures, frame: int) -> Transition:
    """Interlacing and rate conversion leave part of the jump in the step before or after."""
    around = np.clip(np.arange(frame - 3, frame + 3), 0, len(signatures) - 1)
    moves = np.diff(signatures.vectors[around], axis=0)
    shares = (moves * moves[2]).sum(axis=1) / np.square(moves[2]).sum()
    early, late = shares[[1, 3]] > _MIXED + 2 * np.abs(shares[[0, 4]])
    # A torn frame is part old picture and part new, so the jump takes two direct steps.
    sizes = np.abs(moves).sum(axis=1)
    torn = sizes[3] > sizes[2] / 4 + 2 * sizes[4]
    torn &= np.abs(moves[2] + moves[3]).sum() > _DIRECT * (sizes[2] + sizes[3])
    return Transition(frame - int(early), frame + int(late or torn))


def _stages(signatures: Signatures, frame: int) -> list[int]:
    """The steps to the adjacent pictures that go the way of this one.

    In slow footage, or footage padded with repeats, a dissolve is only a few such jumps.
    """
    times, steps = signatures.times, signatures.steps
    near = np.abs(times - times[frame]) < _LONGEST_REPEAT
    pictures = np.flatnonzero(near & ~_repeats(steps, frame))
    adjacent = [*pictures[pictures < frame][-1:], *pictures[pictures > frame][:1]]
    return [
        int(other)
        for other in adjacent
        if steps[other] > _COMPARABLE * steps[frame]
        and _direction(signatures, frame) @ _direction(signatures, other) > _SAME_WAY
    ]


def _direction(signatures: Signatures, frame: int) -> Floats:
    """A unit vector along the step to this frame, leaving out any change of overall colour."""
    move = (signatures.vectors[frame] - signatures.vectors[frame - 1]).reshape(-1, 3)
    return unit_rows((move - move.mean(axis=0)).ravel())
