"""Scans the buckets of cells: estimates each shot from its code, and keeps the hopeful ones."""

from catalog.arrays import Bytes, Ints
from indexer.tree.layout import LANES, LINE, NIBBLE_ZERO, SHORTEST_HEAD, Codes, Fans
from retrieval.descent.aim import Aim
from retrieval.descent.compiler import kernel
from retrieval.descent.instructions import (
    count_bits,
    filled,
    lane_numbers,
    to_floats,
    total,
)
from retrieval.descent.lanes import Lanes
from retrieval.descent.memory import element, load, load_word, prefetch, store, store_chosen
from retrieval.descent.products import dot_nibbles
from retrieval.descent.selection import first_lanes
from retrieval.descent.workspace import CODES, Workspace

_AHEAD = 40  # blocks fetched from memory while one is scanned
_FINE_AHEAD = 96  # and fine codes
_LOW_NIBBLES = 0x0F0F0F0F


@kernel
def list_blocks(fans: Fans, open_slots: Ints, cells: Ints, work: Workspace) -> int:
    """Put the cells' blocks that hold a permitted shot into `work.blocks`. Returns how many."""
    count = 0
    for cell in cells:
        first, left = element(fans.first, cell), element(fans.extent, cell)
        while left > 0:
            chosen = (load(open_slots, first) > 0) & first_lanes(left)
            store_chosen(work.blocks, count, chosen, lane_numbers() + first)
            store(work.block_products, count, filled(element(work.products, cell)))
            count += count_bits(chosen)
            first, left = first + LANES, left - LANES
    return count


@kernel
def scan_blocks(
    codes: Codes, open_slots: Ints, count: int, aim: Aim, bar: float, kept: int, work: Workspace
) -> int:
    """Add to the `kept` candidates each shot that may pass the `bar`. Returns their new number."""
    lines = codes.blocks.shape[1] - 1
    if lines == SHORTEST_HEAD // 16:  # the usual length, which as a constant unrolls every loop
        return _scan(codes, SHORTEST_HEAD // 16, open_slots, count, aim, bar, kept, work)
    return _scan(codes, lines, open_slots, count, aim, bar, kept, work)


@kernel
def _scan(
    codes: Codes, lines: int, open_slots: Ints, count: int, aim: Aim, bar: float, kept: int,
    work: Workspace,
) -> int:  # fmt: skip
    step_unit, middle = aim.unit * codes.step_unit, NIBBLE_ZERO * aim.half_digit_sum
    bias_unit, error_unit = aim.likeness * codes.bias_unit, aim.coarse_reach * codes.error_unit
    compared = 0
    for i in range(min(_AHEAD, count)):
        _fetch(codes.blocks, lines, element(work.blocks, i))
    for i in range(count):
        _fetch(codes.blocks, lines, element(work.blocks, min(i + _AHEAD, count - 1)))
        block = element(work.blocks, i)
        products, terms = _read_block(codes.blocks, lines, block, work.head_digits)
        steps, biases = to_floats(terms >> 8 & 255) * step_unit, to_floats(terms >> 16) * bias_unit
        of_cell = element(work.block_products, i)
        estimates = (to_floats(products) - middle) * steps + (biases + of_cell)
        errors, permitted = to_floats(terms & 255), element(open_slots, block)
        hopeful = (estimates + errors * error_unit >= bar) & permitted
        kept = _keep(hopeful, lane_numbers() + block * LANES, estimates, errors, kept, work)
        compared += count_bits(permitted)
    work.tally[CODES] += compared
    return kept


@kernel
def refine(codes: Codes, count: int, aim: Aim, work: Workspace) -> None:
    """Add to each candidate's estimate what its fine code says."""
    low_digits, high_digits = load(work.fine_digits, 0), load(work.fine_digits, LINE)
    unit, middle = aim.fine_unit * codes.fine_step, NIBBLE_ZERO * aim.fine_digit_sum
    for i in range(min(_FINE_AHEAD, count)):
        prefetch(codes.fine, element(work.candidates, i) * LINE)
    for i in range(count):
        prefetch(codes.fine, element(work.candidates, min(i + _FINE_AHEAD, count - 1)) * LINE)
        packed = load(codes.fine, element(work.candidates, i) * LINE)
        products = dot_nibbles(filled(0), packed & _LOW_NIBBLES, low_digits)
        products = dot_nibbles(products, packed >> 4 & _LOW_NIBBLES, high_digits)
        work.scores[i] += (total(products) - middle) * unit * element(work.errors, i)


@kernel
def drop_hopeless(bar: float, error_unit: float, count: int, work: Workspace) -> int:
    """Keep only the candidates that may pass a bar that has risen. Returns how many."""
    kept = 0
    for i in range(0, count, LANES):
        estimates, errors = load(work.scores, i), load(work.errors, i)
        hopeful = (estimates + errors * error_unit >= bar) & first_lanes(count - i)
        kept = _keep(hopeful, load(work.candidates, i), estimates, errors, kept, work)
    return kept


@kernel
def _keep(
    chosen: int, slots: Lanes, estimates: Lanes, errors: Lanes, kept: int, work: Workspace
) -> int:
    store_chosen(work.candidates, kept, chosen, slots)
    store_chosen(work.scores, kept, chosen, estimates)
    store_chosen(work.errors, kept, chosen, errors)
    added: int = count_bits(chosen)
    return kept + added


@kernel
def _fetch(blocks: Bytes, lines: int, block: int) -> None:
    for line in range(lines + 1):
        prefetch(blocks, (block * (lines + 1) + line) * LINE)


@kernel
def _read_block(blocks: Bytes, lines: int, block: int, digits: Ints) -> tuple[Lanes, Lanes]:
    """The products of `digits` with 16 codes, and the codes' terms."""
    start = block * (lines + 1) * LINE
    low = high = filled(0)
    for line in range(lines):
        packed = load(blocks, start + line * LINE)
        low = dot_nibbles(low, packed & _LOW_NIBBLES, load_word(digits, 4 * line))
        high = dot_nibbles(high, packed >> 4 & _LOW_NIBBLES, load_word(digits, 4 * (lines + line)))
    return low + high, load(blocks, start + lines * LINE)
