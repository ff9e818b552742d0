"""The scene nodes' hash tables: a shot's key is its nearest cell, and its bucket holds codes."""

from typing import NamedTuple

import numpy as np

from catalog.arrays import Bytes, Floats, Ints
from indexer.tree.kmeans import run_starts
from indexer.tree.layout import (
    FINE,
    LANES,
    LINE,
    NIBBLE_ZERO,
    TERMS,
    VACANT,
    Codes,
    aligned,
    aligned_empty,
    from_lines,
    to_lines,
)
from indexer.tree.projection import Projection
from indexer.tree.spaces import chunks, squared_lengths
from indexer.tree.tuning import UNCLIPPED


class DecodedCodes(NamedTuple):
    coarse: Floats  # (n, head / 2) offsets from the cell
    fine: Floats  # (n, FINE)
    biases: Floats
    errors: Floats  # the length of what the coarse code misses


def lanes_of_runs(lengths: Ints) -> tuple[Ints, Ints]:
    """Start each run in a fresh block. Gives each member's place, and each run's blocks."""
    block_counts = -(-lengths // LANES)
    shifts = LANES * run_starts(block_counts) - run_starts(lengths)
    return np.arange(lengths.sum()) + np.repeat(shifts, lengths), block_counts


def fill_buckets(
    projection: Projection, rows: Ints, sizes: Ints, cells: Floats
) -> tuple[Codes, tuple[Floats, Floats, Floats]]:
    """Code `rows`, which are in runs of `sizes`, by their offsets from the (runs, head) `cells`.

    Also returns the three spreads of `Margins`.
    """
    places, block_counts = lanes_of_runs(sizes)
    slots = np.full(LANES * block_counts.sum(), VACANT)
    slots[places] = rows
    owners = np.repeat(np.arange(len(cells)), LANES * block_counts)
    half = projection.head // 2
    cells = np.pad(cells, ((0, 0), (0, FINE - half)))

    def offsets(part: slice) -> list[Floats]:
        whole = projection.coordinates[slots[part]] - cells[owners[part]]
        whole[slots[part] == VACANT] = 0
        return np.hsplit(whole, [half])

    peaks, errors = np.empty(len(slots), np.float32), projection.residuals[slots]
    for part in chunks(len(slots)):
        coarse, fine = offsets(part)
        peaks[part] = np.abs(coarse).max(axis=1) / (NIBBLE_ZERO + 0.5)
        errors[part] += squared_lengths(fine) + half * peaks[part] ** 2 / 12  # of rounding
    terms = np.zeros(len(slots), TERMS)
    terms["step"], step_unit = _multiples(peaks, 255)
    terms["error"], error_unit = _multiples(np.sqrt(errors), 255)
    sample = slice(None, None, len(slots) // 2000 | 1)
    relative = np.abs(offsets(sample)[1]) / terms["error"][sample, None]
    fine_step = max(float(np.quantile(relative, UNCLIPPED)), 1e-10) / (NIBBLE_ZERO + 0.5)

    blocks = aligned_empty((len(slots) // LANES, half // 8 + 1, LINE), np.uint8)
    fine_codes = aligned_empty((len(slots), LINE), np.uint8)
    biases, squares = projection.biases[slots], np.zeros((2, half + FINE))
    for part in chunks(len(slots)):
        coarse, fine = offsets(part)
        packed, lost = _to_nibbles(coarse, terms["step"][part] * np.float32(step_unit))
        blocks[part.start // LANES : part.stop // LANES, :-1] = to_lines(packed)
        fine_codes[part], fine_lost = _to_nibbles(
            fine, terms["error"][part] * np.float32(fine_step)
        )
        # A query that gets to this cell resembles its centre, so that much of the loss is known.
        biases[part] += np.einsum("ij,ij->i", lost, cells[owners[part], :half])
        squares[0] += np.append(squared_lengths(coarse.T), squared_lengths(fine.T))
        squares[1] += np.append(squared_lengths(lost.T), squared_lengths(fine_lost.T))
    bias_unit = max(float(np.abs(biases).max()), 1e-20) / 32767
    terms["bias"] = np.rint(biases / bias_unit)
    blocks[:, -1] = terms.view(np.uint8).reshape(-1, LINE)

    units = error_unit, step_unit, bias_unit, fine_step
    about_cell, about_fine = squares
    about_coarse = np.append(about_fine[:half], about_cell[half:])
    residuals = float(projection.residuals.sum(dtype=np.float64))
    return Codes(blocks, fine_codes, aligned(slots, np.int32), *units), (
        projection.spread(about_cell, about_cell.sum() + residuals),
        projection.spread(about_coarse, about_coarse.sum() + residuals),
        projection.spread(about_fine, about_coarse.sum() + residuals),
    )


def decode(codes: Codes, slots: Ints) -> DecodedCodes:
    packed, last = np.hsplit(from_lines(codes.blocks, slots), [-TERMS.itemsize])
    terms = np.ascontiguousarray(last).view(TERMS).ravel()
    return DecodedCodes(
        coarse=_from_nibbles(packed, terms["step"] * codes.step_unit),
        fine=_from_nibbles(codes.fine[slots], terms["error"] * codes.fine_step),
        biases=terms["bias"] * codes.bias_unit,
        errors=terms["error"] * codes.error_unit,
    )


def _to_nibbles(values: Floats, steps: Floats) -> tuple[Bytes, Floats]:
    """Each row's first half in the low nibbles and its second in the high, and what is lost."""
    levels = np.clip(np.rint(values / steps[:, None] + NIBBLE_ZERO), 0, 15)
    low, high = np.hsplit(levels.astype(np.uint8), 2)
    return (low | high << 4).astype(np.uint8), values - (levels - NIBBLE_ZERO) * steps[:, None]


def _from_nibbles(packed: Bytes, steps: Floats) -> Floats:
    values: Floats = (np.hstack([packed & 15, packed >> 4]) - NIBBLE_ZERO) * steps[:, None]
    return values


def _multiples(values: Floats, largest: int) -> tuple[Floats, float]:
    """Round up to between 1 and `largest` times a unit."""
    unit = max(float(values.max()), 1e-10) / largest
    return np.clip(np.ceil(values / unit), 1, largest), unit
