"""Dividing long takes into parts, where their content changes and at a maximum length."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from catalog.arrays import Floats, Ints, unit_rows
from catalog.shots import Shot
from indexer.structure.blends import Blend, with_blends
from indexer.structure.keyframes import TICK, Keyframe

LONGEST_PART = 30.0  # seconds

_SAME_SUBJECT = 0.82  # cosine with the part so far
_SAME_AFTER_DISTINCT_CHANGE = 0.95  # cosine with the keyframe before


def divide_takes(
    takes: Sequence[Shot], keyframes: Sequence[Keyframe], embeddings: Floats
) -> tuple[list[Shot], Ints]:
    """The parts, and the part of each keyframe. `embeddings` has a row per keyframe."""
    remaining = iter(takes)
    parts: list[Shot] = []
    part_of = np.empty(len(keyframes), np.int64)
    first = 0  # of the present part's keyframes
    for row, keyframe in enumerate(keyframes):
        change = keyframe.change
        if change is None:
            parts.append(next(remaining))
            first = row
        else:
            rest = parts[-1]
            following = keyframes[row + 1].change if row + 1 < len(keyframes) else None
            too_long = (following.start if following else rest.end) - rest.start > LONGEST_PART
            is_new = change.of_region or _is_new(embeddings[first : row + 1], change.distinct)
            if too_long or is_new:
                goes_on = (following or rest).blend_start <= keyframe.time + TICK
                if goes_on and not change.of_region:
                    # This keyframe caught a change halfway, so its part takes in the beginning.
                    change = replace(
                        change, start=change.blend_start, first_frame=change.first_blended
                    )
                parts[-1] = replace(rest, end=change.start, blend_start=change.blend_start)
                parts.append(
                    replace(
                        rest,
                        first_frame=change.first_frame,
                        start=change.start,
                        continues_take=True,
                    )
                )
                first = row
        part_of[row] = len(parts) - 1
    return parts, part_of


def blend_parts(
    parts: Sequence[Shot], part_of: Ints, blends: Sequence[Blend]
) -> tuple[list[Shot], Ints]:
    """The parts with their blends, and the part of each keyframe.

    A blend ties two shots only. So a part that lies wholly in one is joined to the rest of its
    take, into which the blend can then run on.
    """
    first, *others = with_blends(parts, blends)
    joined, rows = [first], [0]
    for part in others:
        last = joined[-1]
        is_opening = last.blend_in >= last.span.duration
        is_closing = part.blend_start <= part.start
        if part.continues_take and (is_opening or is_closing):
            blend_start = last.blend_start if is_closing else part.blend_start
            blend_in = last.span.duration + part.blend_in if is_opening else last.blend_in
            joined[-1] = replace(last, end=part.end, blend_start=blend_start, blend_in=blend_in)
        else:
            joined.append(part)
        rows.append(len(joined) - 1)
    return with_blends(joined, blends), np.array(rows)[part_of]


def representatives(parts: Sequence[Shot], keyframes: Sequence[Keyframe], part_of: Ints) -> Ints:
    """For each part, its first keyframe that shows something and no neighbour, if it has one."""
    blank = np.array([keyframe.blank for keyframe in keyframes])
    is_blended = [
        not parts[row].start + parts[row].blend_in <= keyframe.time < parts[row].blend_start
        for keyframe, row in zip(keyframes, part_of.tolist(), strict=True)
    ]
    order = np.lexsort((np.array(is_blended), blank, part_of))
    return order[np.unique(part_of[order], return_index=True)[1]]


def _is_new(embeddings: Floats, distinct: bool) -> bool:
    """Whether the last of a part's keyframes shows something else than those before it."""
    directions = unit_rows(embeddings)
    earlier, embedding = directions[:-1], directions[-1]
    if distinct and earlier[-1] @ embedding < _SAME_AFTER_DISTINCT_CHANGE:
        return True
    return bool(unit_rows(earlier.sum(axis=0)) @ embedding < _SAME_SUBJECT)
