"""Brings a query into a tree's subspace, and works out how uncertain its estimates will be."""

from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats
from indexer.structure.visual import COLOUR_BINS
from indexer.tree.layout import BULGE, BYTE_ZERO, FINE, LANES, LINE, PROBES, Margins, Subspace
from indexer.tree.spaces import TEXTURE_STRETCH
from retrieval.descent.arithmetic import dot, dot_lines, to_digits
from retrieval.descent.compiler import kernel
from retrieval.descent.instructions import filled, to_floats, total
from retrieval.descent.memory import load, store
from retrieval.descent.scoring import Measure
from retrieval.descent.selection import LOWEST
from retrieval.descent.workspace import Workspace

# Margins are calibrated with pictures. Words lie far from all pictures, and their neighbours are
# less like the rest of their cells, so a wholly unlike query reaches this many times as far.
_UNLIKE_REACH = 1.45
_SHOT_LIKE = 0.7
_SHORT_MEAN = 0.02  # a mean whose squared length is no more than this says little of likeness


class Aim(NamedTuple):
    """A shot's estimate is `unit * (head digits . its head) + likeness * its bias`."""

    likeness: float  # how much of the library's mean the query holds: 1 for a shot, 0 for words
    unit: float
    digit_sum: int
    half_digit_sum: int  # over the first half of the head
    fine_unit: float
    fine_digit_sum: int
    bulge: float  # the score that a centre's squared radius may add
    inner_reach: float  # and one unit of its radius
    cell_reach: float
    coarse_reach: float  # and one unit of a shot's error
    fine_reach: float
    deviation: float  # of the scores in a typical cell
    slack: float
    ceiling: float  # the estimate of a histogram equal to the query


@kernel
def take_aim(
    subspace: Subspace, margins: Margins, measure: int, width: float, work: Workspace
) -> Aim:
    """Also writes the digits of the query's coordinates into the workspace."""
    length, axes = len(subspace.mean), len(subspace.steps) - PROBES
    coordinates, half = work.coordinates, axes - FINE
    likeness = _to_offset(work.query, measure, subspace.mean, work.point)
    whole = dot(work.point, work.point, length)
    if likeness > _SHOT_LIKE:
        _project(subspace, axes, work)
        tail = max(whole - dot(coordinates, coordinates, axes), 0)
    else:  # words point mostly where no two pictures differ
        _project(subspace, axes + PROBES, work)
        tail = dot(coordinates[axes:], coordinates[axes:], PROBES)
    unit, digit_sum = to_digits(coordinates, 2 * half, work.head_digits)
    fine_unit, fine_digit_sum = to_digits(coordinates[half:], FINE, work.fine_digits)

    like, unlike = width * likeness, width * (1 - likeness) * _UNLIKE_REACH
    about_cell = _deviation(coordinates, tail, margins.cell_spread)
    return Aim(
        likeness,
        unit,
        digit_sum,
        work.head_digits[:half].sum(),
        fine_unit,
        fine_digit_sum,
        like * BULGE,
        (like * margins.inner_reach + unlike * margins.flat_inner_reach) * about_cell,
        (like * margins.cell_reach + unlike * margins.flat_cell_reach) * about_cell,
        (like + unlike)
        * margins.coarse_reach
        * _deviation(coordinates, tail, margins.coarse_spread),
        (like + unlike) * margins.fine_reach * _deviation(coordinates, tail, margins.fine_spread),
        about_cell * margins.cell_radius,
        width * margins.slack,
        whole / 2,
    )


@kernel
def bar_for(kth_estimate: float, aim: Aim) -> float:
    """What a shot has to reach. Where points only stand in for a similarity, it is lower."""
    return max(kth_estimate - aim.slack * max(aim.ceiling - kth_estimate, 0.0), LOWEST)


@kernel
def _project(subspace: Subspace, count: int, work: Workspace) -> None:
    length = len(subspace.mean)
    unit, digit_sum = to_digits(work.point, length, work.digits)
    for axis in range(0, count, LANES):
        products = dot_lines(subspace.axes, axis * length, length // 4, work.digits)
        steps = load(subspace.steps, axis) * unit
        store(work.coordinates, axis, to_floats(products - BYTE_ZERO * digit_sum) * steps)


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
def _deviation(coordinates: Floats, tail: float, spread: Floats) -> float:
    size, variances = len(spread) - 1, filled(0.0)
    for i in range(0, size, LANES):
        variances = variances + load(coordinates, i) * load(coordinates, i) * load(spread, i)
    deviation: float = np.sqrt(total(variances) + tail * spread[size])
    return deviation
