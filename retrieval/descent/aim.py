"""Brings a query into a tree's subspace, and works out how uncertain its estimates will be."""

from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats
from indexer.structure.visual import COLOUR_BINS
from indexer.tree.layout import BYTE_ZERO, LANES, LINE, PROBES, Margins, Subspace
from indexer.tree.spaces import TEXTURE_STRETCH
from retrieval.descent.arithmetic import dot, dot_lines, to_digits
from retrieval.descent.compiler import kernel
from retrieval.descent.instructions import filled, load, store, to_floats, total
from retrieval.descent.scoring import Measure
from retrieval.descent.workspace import Workspace

# Margins are calibrated with pictures. Words lie far from all pictures, and their neighbours are
# less like the rest of their cells, so the reach of a wholly unlike query is this much longer.
_UNLIKE_REACH = 0.35
_SHOT_LIKE = 0.7
_SHORT_MEAN = 0.02  # a mean whose squared length is no more than this says little of likeness


class Aim(NamedTuple):
    """A shot's estimate is `unit * (head digits . its head) + likeness * its bias`."""

    unit: float
    likeness: float  # how much of the library's mean the query holds: 1 for a shot, 0 for words
    digit_sum: int
    half_digit_sum: int  # over the first half of the head
    inner_reach: float  # the score that one unit of radius may add
    cell_reach: float
    code_reach: float  # and one unit of a code's error
    slack: float
    ceiling: float  # the estimate of a histogram equal to the query


@kernel
def take_aim(
    subspace: Subspace, margins: Margins, measure: int, width: float, work: Workspace
) -> Aim:
    """Also writes the query's head digits into the workspace."""
    length, size, head = len(subspace.mean), len(subspace.steps) - PROBES, work.head
    likeness = _to_offset(work.query, measure, subspace.mean, work.point)
    unit, digit_sum = to_digits(work.point, length, work.digits)
    is_shot_like = likeness > _SHOT_LIKE
    for axis in range(0, size if is_shot_like else size + PROBES, LANES):
        products = dot_lines(subspace.axes, axis * length, length // 4, work.digits)
        steps = load(subspace.steps, axis) * unit
        store(head, axis, to_floats(products - BYTE_ZERO * digit_sum) * steps)
    unit, digit_sum = to_digits(head, size, work.head_digits)

    whole = dot(work.point, work.point, length)
    if is_shot_like:
        tail = max(whole - dot(head, head, size), 0)
    else:  # words point mostly where no two pictures differ
        tail = dot(head[size:], head[size:], PROBES)
    width *= 1 + _UNLIKE_REACH * (1 - likeness)
    about_cell = width * _deviation(head, tail, margins.cell_spread)
    about_code = width * _deviation(head, tail, margins.code_spread)
    return Aim(
        unit,
        likeness,
        digit_sum,
        work.head_digits[: size // 2].sum(),
        margins.inner_reach * about_cell,
        margins.cell_reach * about_cell,
        margins.code_reach * about_code,
        margins.slack * width,
        whole / 2,
    )


@kernel
def _to_offset(query: Floats, measure: int, mean: Floats, offset: Floats) -> float:
    """Write the query's point, less its share of the mean. Returns that share."""
    length = len(mean)
    if measure == Measure.COSINE:
        scale = 1 / np.sqrt(dot(query, query, length))
        share = (scale * dot(query, mean, length) + _SHORT_MEAN) / (
            dot(mean, mean, length) + _SHORT_MEAN
        )
        likeness: float = min(max(share, 0.0), 1.0)
        for i in range(0, length, LANES):
            store(offset, i, load(query, i) * scale - load(mean, i) * likeness)
        return likeness
    for i in range(length):
        offset[i] = np.sqrt(max(query[i], np.float32(0))) - mean[i]
    if measure == Measure.ST_SIM:
        for i in range(COLOUR_BINS, COLOUR_BINS + LINE):
            offset[i] = TEXTURE_STRETCH * query[i] - mean[i]
    return 1.0


@kernel
def _deviation(head: Floats, tail: float, spread: Floats) -> float:
    size, variances = len(spread) - 1, filled(0.0)
    for i in range(0, size, LANES):
        variances = variances + load(head, i) * load(head, i) * load(spread, i)
    deviation: float = np.sqrt(total(variances) + tail * spread[size])
    return deviation
