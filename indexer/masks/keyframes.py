"""Keyframes described with their masks on, so that a search tells nothing of what is covered."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from catalog.arrays import Floats, Picture
from catalog.masks import Covers, enclosed
from catalog.spans import TOLERANCE
from catalog.storage.locations import Location
from catalog.vocabulary import Progress
from indexer.footage import KEYFRAME_SIDE
from indexer.masks.filling import filled
from indexer.media.frames import read_frames
from indexer.structure.visual import visual_features

_LONGEST_SKIP = 4.0  # seconds that are decoded in vain, rather than seek


class MaskedKeyframe(NamedTuple):
    time: float
    boxes: Floats  # (n, 4)
    embedding: Floats
    visual: Floats

    def hides(self, boxes: Floats) -> bool:
        return bool(enclosed(boxes, self.boxes).all())


def masked_keyframes(
    path: Location,
    times: Sequence[float],
    covers: Covers,
    embed: Callable[[Picture], Floats],
    progress: Progress,
) -> Iterator[MaskedKeyframe]:
    """At these rising times."""
    left = list(reversed(times))
    while left:
        waiting = len(left)
        with closing(read_frames(path, left[-1] + TOLERANCE)) as frames:
            for frame in frames:
                if frame.end > left[-1] + TOLERANCE:
                    boxes = covers.at(time := left.pop())
                    picture = filled(frame, boxes).picture(KEYFRAME_SIDE)
                    yield MaskedKeyframe(time, boxes, embed(picture), visual_features(picture))
                    progress(1 - len(left) / len(times))
                if not left or left[-1] - frame.end > _LONGEST_SKIP:
                    break
        if len(left) == waiting:  # the rest cannot be decoded, and so cannot be searched
            return
