"""Brings a query into a tree's subspace, and works out how uncertain its estimates will be."""

from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats
from indexer.structure.visual import COLOUR_BINS
from indexer.tree.layout import BYTE_ZERO, FINE, LANES, LINE, PROBES, Margins, Subspace
from indexer.tree.tuning import RADIUS_WEIGHT, TEXTURE_STRETCH
from retrieval.descent.lanes import filled, kernel, to_floats, total
from retrieval.descent.memory import load, store
from retrieval.descent.products import dot, dot_lines, quantise
from retrieval.descent.scoring import Scoring
from retrieval.descent.top_k import LOWEST
from retrieval.descent.tuning import FAR_WIDTH, NEAR_MEAN_SHARE, SHORT_MEAN
from retrieval.descent.workspace import Workspace


class PreparedQuery(NamedTuple):
    """A shot's estimate is `unit * (head bytes . its head) + mean_share * its bias`."""

    mean_share: float  # how much of the library's mean the query holds: 1 for a shot, 0 for a text
    unit: float
    byte_sum: int
    half_byte_sum: int  # over the first half of the head
    fine_unit: float
    fine_byte_sum: int
    radius_weight: float  # the score that a centre's squared radius may add
    inner_margin: float  # and one unit of its radius
    cell_margin: float
    coarse_margin: float  # and one unit of a shot's error
    fine_margin: float
    deviation: float  # of the scores in a typical cell
    slack: float
    best_possible: float  # the estimate of a histogram equal to the query
    base: float  # added to an estimate, it gives the same in any tree
    unseen: float  # what the axes miss of the query, and so of a near-copy's estimate


@kernel
def prepare_query(
    subspace: Subspace, margins: Margins, scoring: int, width: float, work: Workspace
) -> PreparedQuery:
    """Also writes the query's coordinates, as bytes, into the workspace."""
    length, axes = len(subspace.mean), len(subspace.steps) - PROBES
    coordinates, half = work.coordinates, axes - FINE
    mean_share, base = _to_offset(work.query, scoring, subspace.mean, work.point)
    whole = dot(work.point, work.point, length)
    is_far = mean_share <= NEAR_MEAN_SHARE  # texts point mostly where no two pictures differ
    _project(subspace, axes + PROBES if is_far else axes, work)
    unseen = max(whole - dot(coordinates, coordinates, axes), 0)
    residual = dot(coordinates[axes:], coordinates[axes:], PROBES) if is_far else unseen
    unit, byte_sum = quantise(coordinates, 2 * half, work.head_bytes)
    fine_unit, fine_byte_sum = quantise(coordinates[half:], FINE, work.fine_bytes)

    near, far = width * mean_share, width * (1 - mean_share) * FAR_WIDTH
    about_cell = _deviation(coordinates, residual, margins.cell_spread)
    return PreparedQuery(
        mean_share,
        unit,
        byte_sum,
        work.head_bytes[:half].sum(),
        fine_unit,
        fine_byte_sum,
        near * RADIUS_WEIGHT,
        (near * margins.inner + far * margins.far_inner) * about_cell,
        (near * margins.cell + far * margins.far_cell) * about_cell,
        (near + far) * margins.coarse * _deviation(coordinates, residual, margins.coarse_spread),
        (near + far) * margins.fine * _deviation(coordinates, residual, margins.fine_spread),
        about_cell * margins.cell_radius,
        width * margins.slack,
        whole / 2,
        base if scoring == Scoring.COSINE else -whole / 2,
        unseen,
    )


@kernel
def threshold_for(kth_estimate: float, query: PreparedQuery) -> float:
    """What a shot has to reach. Where points only stand in for a similarity, it is lower."""
    return max(kth_estimate - query.slack * max(query.best_possible - kth_estimate, 0.0), LOWEST)


@kernel
def _project(subspace: Subspace, count: int, work: Workspace) -> None:
    length = len(subspace.mean)
    unit, byte_sum = quantise(work.point, length, work.query_bytes)
    for axis in range(0, count, LANES):
        products = dot_lines(subspace.axes, axis * length, length // 4, work.query_bytes)
        steps = load(subspace.steps, axis) * unit
        store(work.coordinates, axis, to_floats(products - BYTE_ZERO * byte_sum) * steps)


@kernel
def _to_offset(query: Floats, scoring: int, mean: Floats, offset: Floats) -> tuple[float, float]:
    """Write the query's point, less its share of the mean.

    Returns that share, and an embedding's product with the mean.
    """
    length = len(mean)
    if scoring == Scoring.COSINE:
        scale = 1 / np.sqrt(dot(query, query, length))
        overlap, whole = scale * dot(query, mean, length), dot(mean, mean, length)
        mean_share: float = min(max((overlap + SHORT_MEAN) / (whole + SHORT_MEAN), 0.0), 1.0)
        for i in range(0, length, LANES):
            store(offset, i, load(query, i) * scale - load(mean, i) * mean_share)
        return mean_share, overlap
    for i in range(length):
        offset[i] = np.sqrt(max(query[i], np.float32(0))) - mean[i]
    if scoring == Scoring.ST_SIM:
        for i in range(COLOUR_BINS, COLOUR_BINS + LINE):
            offset[i] = TEXTURE_STRETCH * query[i] - mean[i]
    return 1.0, 0.0


@kernel
def _deviation(coordinates: Floats, residual: float, spread: Floats) -> float:
    size, variances = len(spread) - 1, filled(0.0)
    for i in range(0, size, LANES):
        variances = variances + load(coordinates, i) * load(coordinates, i) * load(spread, i)
    deviation: float = np.sqrt(total(variances) + residual * spread[size])
    return deviation
