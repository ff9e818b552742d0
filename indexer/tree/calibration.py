"""How wide to descend, measured with the library's own shots as queries.

The descent follows a centre, or re-scores a shot, when its estimate plus some standard deviations
(the *reach*) passes the k-th best estimate. The reach that each true neighbour needs can be worked
out without searching, and the default is a high quantile of those.
"""

from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, Ints, Mask
from catalog.vocabulary import Space
from indexer.tree.buckets import decode
from indexer.tree.layout import BYTE_ZERO, LANES, VACANT, Branches, Fans, Margins, from_lines
from indexer.tree.projection import Projection
from indexer.tree.spaces import biases, chunks, similarities, to_points

NEIGHBOURS = 10

_QUERIES = 384
_INNER_RECALL, _CELL_RECALL, _CODE_RECALL, _SLACK_RECALL = 0.996, 0.98, 0.992, 0.99
# A library of near-copies finds its own shots too easily to speak for queries from outside.
_LEAST_CENTRE_REACH, _LEAST_CODE_REACH = 3.5, 2.3


class _Trial(NamedTuple):
    row: int  # the query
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
    rows = random.permutation(len(vectors))[:_QUERIES]
    length = 128 if space is Space.SEMANTIC else 1024
    elsewhere = len(vectors) - np.bincount(concept)[concept[rows]]
    denied = (np.arange(len(rows)) % 3 == 0) & (elsewhere >= length)
    shortlists = _shortlists(space, vectors, concept, projection.mean, rows, denied, length)
    trials = []
    for row, shortlist, nearness in zip(rows, *shortlists, strict=True):
        query, listed = (np.asarray(vectors[i], np.float32) for i in (row, shortlist))
        best = np.argsort(-similarities(space, query, listed), kind="stable")[:NEIGHBOURS]
        trials.append(_Trial(row, shortlist, nearness, best))

    def enough(needs: list[Floats], recall: float) -> float:
        cases = (np.array(needs)[case] for case in (denied, ~denied) if case.any())
        return max(float(np.quantile(case, recall)) for case in cases)

    slack = enough([_slack_needed(projection, trial) for trial in trials], _SLACK_RECALL)
    slack = 0.0 if space is Space.SEMANTIC else max(slack, 0.0)
    paths = _Paths(branches)
    needs = (paths.reach_needed(projection, trial, slack) for trial in trials)
    inner, cell, code = map(list, zip(*needs, strict=True))
    return branches.margins._replace(
        inner_reach=max(enough(inner, _INNER_RECALL), _LEAST_CENTRE_REACH),
        cell_reach=max(enough(cell, _CELL_RECALL), _LEAST_CENTRE_REACH),
        code_reach=max(enough(code, _CODE_RECALL), _LEAST_CODE_REACH),
        slack=slack,
    )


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


def _ceiling(projection: Projection, row: int) -> float:
    """The nearness of a histogram's point to itself."""
    return -float(projection.biases[row])


def _slack_needed(projection: Projection, trial: _Trial) -> Floats:
    ceiling = _ceiling(projection, trial.row)
    distances = np.maximum(ceiling - trial.nearness, 1e-4 * abs(ceiling) + 1e-20)
    ratios: Floats = distances[trial.neighbours] / distances[NEIGHBOURS - 1]
    return ratios - 1


class _Paths:
    """Leads from a shot up to the root, and reckons on the way as the descent would."""

    def __init__(self, branches: Branches) -> None:
        _, self._fans, self._codes, self._margins = branches
        filled = np.flatnonzero(self._codes.rows != VACANT)
        self._slot_of_row = filled[np.argsort(self._codes.rows[filled])]
        self._cell_of_block = _owners(self._fans, self._fans.holds_cells)
        self._centre_of_fan = _owners(self._fans, ~self._fans.holds_cells)

    def reach_needed(
        self, projection: Projection, trial: _Trial, slack: float
    ) -> tuple[Floats, Floats, Floats]:
        """For each neighbour: to pass all its inner centres, its cell, and its code."""
        head, wanted = projection.heads[trial.row], trial.neighbours
        squares = np.append(head**2, projection.tails[trial.row])
        about_cell = np.sqrt(squares @ self._margins.cell_spread)
        about_code = np.sqrt(squares @ self._margins.code_spread)
        slots = self._slot_of_row[trial.shortlist]
        cells = self._cell_of_block[slots // LANES]
        residuals, bias, errors = decode(self._codes, slots)
        estimates = (self._positions(cells) + residuals) @ head + bias
        bar = np.sort(estimates)[-NEIGHBOURS]
        bar -= slack * max(_ceiling(projection, trial.row) - bar, 0)

        def for_centres(centres: Ints, size: int) -> Floats:
            means = self._positions(centres)[:, :size] @ head[:size] + self._fans.bias.flat[centres]
            return _deviations(bar - means, about_cell * self._fans.radius.flat[centres])

        inner, centres = np.zeros(NEIGHBOURS), cells[wanted]
        while (below_root := centres // LANES < self._fans.root).any():
            centres[below_root] = self._centre_of_fan[centres[below_root] // LANES]
            inner = np.maximum(inner, for_centres(centres, len(head) // 2))
        code = _deviations(bar - estimates[wanted], about_code * errors[wanted])
        return inner, for_centres(cells[wanted], len(head)), code

    def _positions(self, centres: Ints) -> Floats:
        levels = from_lines(self._fans.centres, centres).astype(np.float32)
        return (levels - BYTE_ZERO) * self._fans.step


def _deviations(gaps: Floats, deviations: Floats) -> Floats:
    return gaps / np.maximum(deviations, 1e-20)


def _owners(fans: Fans, of_kind: Mask) -> Ints:
    """The centre above each block, or each fan, given the fans that lead to such."""
    centres = np.flatnonzero(of_kind[:, None] & (fans.extent > 0))
    centres = centres[np.argsort(fans.first.flat[centres])]
    return np.repeat(centres, fans.extent.flat[centres])
