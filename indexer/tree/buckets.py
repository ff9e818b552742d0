"""The scene nodes' hash tables: a shot's key is its nearest cell, and its bucket holds codes."""

from dataclasses import dataclass

import numpy as np

from catalog.arrays import Floats, Ints
from indexer.tree.kmeans import run_starts
from indexer.tree.layout import (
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


@dataclass(frozen=True, slots=True)
class Buckets:
    codes: Codes
    cell_spread: Floats
    code_spread: Floats


def lanes_of_runs(lengths: Ints) -> tuple[Ints, Ints]:
    """Start each run in a fresh fan or block. Returns each member's place, and each run's extent."""
    extents = -(-lengths // LANES)
    shifts = LANES * run_starts(extents) - run_starts(lengths)
    return np.arange(lengths.sum()) + np.repeat(shifts, lengths), extents


def fill_buckets(projection: Projection, rows: Ints, sizes: Ints, cells: Floats) -> Buckets:
    """Code `rows`, which are in runs of `sizes`, by their offsets from the (runs, head) `cells`."""
    places, extents = lanes_of_runs(sizes)
    slots = np.full(LANES * extents.sum(), VACANT)
    slots[places] = rows
    owners = np.repeat(np.arange(len(cells)), LANES * extents)
    head = cells.shape[1]

    def residuals(part: slice) -> Floats:
        offsets: Floats = projection.heads[slots[part]] - cells[owners[part]]
        return offsets * (slots[part] != VACANT)[:, None]

    peaks = np.concatenate([np.abs(residuals(part)).max(axis=1) for part in chunks(len(slots))])
    terms = np.zeros(len(slots), TERMS)
    terms["step"], step_unit = _multiples(peaks / (NIBBLE_ZERO + 0.5), 255)

    blocks = aligned_empty((len(slots) // LANES, head // 8 + 1, LINE), np.uint8)
    errors, biases = projection.tails[slots], projection.biases[slots]
    about_cell, about_code = np.zeros((2, head))
    for part in chunks(len(slots)):
        exact, steps = residuals(part), terms["step"][part, None] * np.float32(step_unit)
        nibbles = np.clip(np.rint(exact / steps + NIBBLE_ZERO), 0, 15)
        lost = exact - (nibbles - NIBBLE_ZERO) * steps
        errors[part] += squared_lengths(lost)
        # A query that reaches this cell resembles its centre, so that much of the loss is known.
        biases[part] += np.einsum("ij,ij->i", lost, cells[owners[part]])
        about_cell += squared_lengths(exact.T)
        about_code += squared_lengths(lost.T)
        low, high = np.hsplit(nibbles.astype(np.uint8), 2)
        blocks[part.start // LANES : part.stop // LANES, :-1] = to_lines(low | high << 4)

    terms["error"], error_unit = _multiples(np.sqrt(errors), 255)
    bias_unit = max(float(np.abs(biases).max()), 1e-20) / 32767
    terms["bias"] = np.rint(biases / bias_unit)
    blocks[:, -1] = terms.view(np.uint8).reshape(-1, LINE)
    tails = float(projection.tails.sum())
    return Buckets(
        Codes(blocks, aligned(slots, np.int32), error_unit, step_unit, bias_unit),
        cell_spread=projection.spread(about_cell, tails),
        code_spread=projection.spread(about_code, tails),
    )


def decode(codes: Codes, slots: Ints) -> tuple[Floats, Floats, Floats]:
    """What the codes say: (n, head) residuals, (n,) biases and (n,) lengths of what they miss."""
    packed, last = np.hsplit(from_lines(codes.blocks, slots), [-TERMS.itemsize])
    terms = np.ascontiguousarray(last).view(TERMS).ravel()
    nibbles = np.hstack([packed & 15, packed >> 4])
    residuals = (nibbles - NIBBLE_ZERO) * (terms["step"] * codes.step_unit)[:, None]
    return residuals, terms["bias"] * codes.bias_unit, terms["error"] * codes.error_unit


def _multiples(values: Floats, largest: int) -> tuple[Floats, float]:
    """Round up to between 1 and `largest` times a unit."""
    unit = max(float(values.max()), 1e-10) / largest
    return np.clip(np.ceil(values / unit), 1, largest), unit
