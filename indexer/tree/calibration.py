"""How wide to descend, measured with the library's own shots as queries.

The descent follows a centre, or keeps a shot, when its estimate plus a *margin* of some standard
deviations passes the threshold. The margin that each true neighbour needs can be worked out without
searching, and the default is a high quantile of those.
"""

from typing import Any, NamedTuple

import numpy as np

from catalog.arrays import Floats, Ints, Mask
from catalog.vocabulary import Space
from indexer.tree.buckets import decode
from indexer.tree.layout import BYTE_ZERO, LANES, VACANT, Branches, Margins, NodeCentres, from_lines
from indexer.tree.projection import Projection
from indexer.tree.spaces import biases, chunks, similarities, to_points
from indexer.tree.tuning import (
    CALIBRATION_QUERIES,
    MARGIN_TARGETS,
    NEIGHBOURS,
    RADIUS_WEIGHT,
    SLACK_RECALL,
)


class _Trial(NamedTuple):
    row: int  # of the shot that is the query
    shortlist: Ints  # the rows of the nearest points, nearest first
    nearness: Floats
    neighbours: Ints  # the places in the shortlist of the truly most similar


def calibrate(
    space: Space,
    vectors: Floats,
    concept: Ints,
    projection: Projection,
    branches: Branches,
    random: np.random.Generator,
) -> Margins:
    """Margins that suffice with all permitted, and when the query's own concept is denied."""
    rows = random.permutation(len(vectors))[:CALIBRATION_QUERIES]
    length = 400 if space is Space.SEMANTIC else 1024
    elsewhere = len(vectors) - np.bincount(concept)[concept[rows]]
    denied = (np.arange(len(rows)) % 3 == 0) & (elsewhere >= length)
    shortlists = _shortlists(space, vectors, concept, projection.mean, rows, denied, length)
    trials = []
    for row, shortlist, nearness in zip(rows, *shortlists, strict=True):
        query, listed = (np.asarray(vectors[i], np.float32) for i in (row, shortlist))
        best = np.argsort(-similarities(space, query, listed), kind="stable")[:NEIGHBOURS]
        trials.append(_Trial(row, shortlist, nearness, best))

    def enough(needs: Floats, recall: float) -> float:
        cases = (needs[case] for case in (denied, ~denied) if case.any())
        return max(float(np.quantile(case, recall)) for case in cases)

    slack, in_slack = 0.0, np.ones((len(trials), NEIGHBOURS), np.bool_)
    if space is not Space.SEMANTIC:
        slacks = np.array([_slack_needed(projection, trial) for trial in trials])
        slack = max(enough(slacks, SLACK_RECALL), 0.0)
        in_slack = slacks <= slack  # the others are given up, and ask for no margin
    ancestors = _Ancestors(branches)
    needs = [ancestors.margins_needed(projection, trial, slack) for trial in trials]
    calibrated: dict[str, Any] = {
        name: max(enough(np.array([need[name] for need in needs]) * in_slack, recall), least)
        for name, (recall, least) in MARGIN_TARGETS.items()
    }
    return branches.margins._replace(slack=slack, **calibrated)


def _shortlists(
    space: Space, vectors: Floats, concept: Ints, mean: Floats, rows: Ints, denied: Mask, size: int
) -> tuple[Ints, Floats]:
    queries = to_points(space, vectors[rows]) - mean
    denied_concept = np.where(denied, concept[rows], -1)
    best = np.zeros((len(rows), size), np.intp)
    nearness = np.full(best.shape, -np.inf, np.float32)
    for part in chunks(len(vectors)):
        offsets = to_points(space, vectors[part]) - mean
        scores = queries @ offsets.T + biases(space, offsets, mean)
        passes = (scores > nearness[:, -1:]) & (concept[part] != denied_concept[:, None])
        for query in np.flatnonzero(passes.any(axis=1)):
            new = np.flatnonzero(passes[query])
            new = new[new + part.start != rows[query]]
            merged = np.append(nearness[query], scores[query, new])
            kept = np.argsort(-merged)[:size]
            best[query] = np.append(best[query], new + part.start)[kept]
            nearness[query] = merged[kept]
    return best, nearness


def _best_possible(projection: Projection, row: int) -> float:
    """The nearness of a histogram's point to itself."""
    return -float(projection.biases[row])


def _slack_needed(projection: Projection, trial: _Trial) -> Floats:
    best_possible = _best_possible(projection, trial.row)
    distances = np.maximum(best_possible - trial.nearness, 1e-4 * abs(best_possible) + 1e-20)
    ratios: Floats = distances[trial.neighbours] / distances[NEIGHBOURS - 1]
    return ratios - 1


class _Ancestors:
    """Leads from a shot up to the root, and reckons on the way as the descent would."""

    def __init__(self, branches: Branches) -> None:
        _, self._nodes, self._codes, self._margins = branches
        filled = np.flatnonzero(self._codes.rows != VACANT)
        self._slot_of_row = filled[np.argsort(self._codes.rows[filled])]
        self._cell_of_block = _owners(self._nodes, self._nodes.holds_cells)
        self._parent_of_block = _owners(self._nodes, ~self._nodes.holds_cells)

    def margins_needed(
        self, projection: Projection, trial: _Trial, slack: float
    ) -> dict[str, Floats]:
        """For each true neighbour, the least value of each margin that lets it pass."""
        point, wanted, head = projection.coordinates[trial.row], trial.neighbours, projection.head
        squares = np.append(point**2, projection.residuals[trial.row])
        best_possible, margins = _best_possible(projection, trial.row), self._margins

        def threshold(estimates: Floats) -> float:
            kth_best = float(np.sort(estimates)[-NEIGHBOURS])
            return kth_best - slack * max(best_possible - kth_best, 0)

        def deviations(gaps: Floats, spread: Floats, lengths: Floats) -> Floats:
            ratios: Floats = gaps / np.maximum(np.sqrt(squares @ spread) * lengths, 1e-20)
            return ratios

        slots = self._slot_of_row[trial.shortlist]
        cells, codes = self._cell_of_block[slots // LANES], decode(self._codes, slots)
        coarse = self._positions(cells) @ point[:head] + codes.biases
        coarse += codes.coarse @ point[: head // 2]
        fine = coarse + codes.fine @ point[head // 2 :]

        def for_centres(centres: Ints, size: int) -> Floats:
            """For a query like the shots, and for a far one."""
            means = self._positions(centres)[:, :size] @ point[:size]
            gaps = threshold(coarse) - means - self._nodes.bias.flat[centres]
            radii = self._nodes.radius.flat[centres]
            near_gaps = gaps - RADIUS_WEIGHT * radii**2
            return deviations(np.stack([near_gaps, gaps]), margins.cell_spread, radii)

        inner, centres = np.zeros((2, NEIGHBOURS)), cells[wanted]
        while (below_root := centres // LANES < self._nodes.root).any():
            centres[below_root] = self._parent_of_block[centres[below_root] // LANES]
            inner = np.maximum(inner, for_centres(centres, head // 2))
        cell, errors = for_centres(cells[wanted], head), codes.errors[wanted]
        return {
            "inner": inner[0],
            "cell": cell[0],
            "far_inner": inner[1],
            "far_cell": cell[1],
            "coarse": deviations(threshold(coarse) - coarse[wanted], margins.coarse_spread, errors),
            "fine": deviations(threshold(fine) - fine[wanted], margins.fine_spread, errors),
        }

    def _positions(self, centres: Ints) -> Floats:
        levels = from_lines(self._nodes.centres, centres).astype(np.float32)
        return (levels - BYTE_ZERO) * self._nodes.step


def _owners(nodes: NodeCentres, of_kind: Mask) -> Ints:
    """The centre above each block of codes, or of centres, given the blocks that lead to such."""
    centres = np.flatnonzero(of_kind[:, None] & (nodes.block_count > 0))
    centres = centres[np.argsort(nodes.first_block.flat[centres])]
    return np.repeat(centres, nodes.block_count.flat[centres])
