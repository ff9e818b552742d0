"""Scans the buckets of cells: estimates each shot from its code, and keeps the candidates."""

from catalog.arrays import Bytes, Ints
from indexer.tree.layout import LANES, LINE, NIBBLE_ZERO, SHORTEST_HEAD, Codes, NodeCentres
from retrieval.descent.lanes import (
    Lanes,
    count_bits,
    filled,
    kernel,
    lane_numbers,
    to_floats,
    total,
)
from retrieval.descent.memory import element, load, load_word, prefetch, store, store_chosen
from retrieval.descent.products import dot_nibbles, settled
from retrieval.descent.query import PreparedQuery
from retrieval.descent.top_k import first_lanes
from retrieval.descent.tuning import CODE_BLOCKS_AHEAD, FINE_CODES_AHEAD
from retrieval.descent.workspace import CODES, Workspace

_LOW_NIBBLES = 0x0F0F0F0F


@kernel
def list_blocks(nodes: NodeCentres, bitmap: Ints, cells: Ints, work: Workspace) -> int:
    """Put the cells' blocks with a permitted shot into `work.code_blocks`. Returns how many."""
    count = 0
    for cell in cells:
        first, left = element(nodes.first_block, cell), element(nodes.block_count, cell)
        while left > 0:
            chosen = (load(bitmap, first) > 0) & first_lanes(left)
            store_chosen(work.code_blocks, count, chosen, lane_numbers() + first)
            store(work.block_products, count, filled(element(work.products, cell)))
            count += count_bits(chosen)
            first, left = first + LANES, left - LANES
    return count


@kernel
def scan_blocks(
    codes: Codes, bitmap: Ints, count: int, query: PreparedQuery, threshold: float,
    kept: int, work: Workspace,
) -> int:  # fmt: skip
    """Add to the `kept` candidates each shot that may pass. Returns their new number."""
    lines = codes.blocks.shape[1] - 1
    if lines == SHORTEST_HEAD // 16:  # the usual length, which as a constant unrolls every loop
        _estimate(codes, SHORTEST_HEAD // 16, bitmap, count, query, threshold, work)
    else:
        _estimate(codes, lines, bitmap, count, query, threshold, work)
    # Picking out lanes costs AVX2 as much as estimating them, and most blocks have none to pick.
    left = 0
    for i in range(0, count, LANES):
        chosen = (load(work.passing, i) > 0) & first_lanes(count - i)
        store_chosen(work.places, left, chosen, lane_numbers() + i)
        left += count_bits(chosen)
    for i in work.places[:left]:
        block, estimates = element(work.code_blocks, i), load(work.contenders, i * LANES)
        errors = to_floats(load(codes.blocks, (block * (lines + 1) + lines) * LINE) & 255)
        slots = lane_numbers() + block * LANES
        kept = _keep(element(work.passing, i), slots, estimates, errors, kept, work)
    return kept


@kernel
def _estimate(
    codes: Codes, lines: int, bitmap: Ints, count: int, query: PreparedQuery, threshold: float,
    work: Workspace,
) -> None:  # fmt: skip
    """Write each listed block's estimates as contenders, and its lanes that may pass."""
    step_unit = query.unit * codes.step_unit / 256  # a step is read where it lies in its word
    middle, bias_unit = NIBBLE_ZERO * query.half_byte_sum, query.mean_share * codes.bias_unit
    error_unit = query.coarse_margin * codes.error_unit
    blocks, size, compared = codes.blocks, (lines + 1) * LINE, 0
    for block in work.code_blocks[: min(CODE_BLOCKS_AHEAD, count)]:
        for at in range(0, size, LINE):
            prefetch(blocks, block * size + at)
    for i in range(count):
        block = element(work.code_blocks, i)
        ahead = element(work.code_blocks, min(i + CODE_BLOCKS_AHEAD, count - 1))
        products, terms = _read_block(blocks, lines, block * size, ahead * size, work.head_bytes)
        steps, biases = to_floats(terms & 0xFF00) * step_unit, to_floats(terms >> 16) * bias_unit
        of_cell = element(work.block_products, i)
        estimates = (to_floats(products) - middle) * steps + (biases + of_cell)
        errors, permitted = to_floats(terms & 255), element(bitmap, block)
        store(work.contenders, i * LANES, estimates)
        work.passing[i] = (estimates + errors * error_unit >= threshold) & permitted
        compared += count_bits(permitted)
    work.counts[CODES] += compared


@kernel
def refine(codes: Codes, count: int, query: PreparedQuery, work: Workspace) -> None:
    """Add to each candidate's estimate what its fine code says."""
    low_bytes, high_bytes = load(work.fine_bytes, 0), load(work.fine_bytes, LINE)
    unit, middle = query.fine_unit * codes.fine_step, NIBBLE_ZERO * query.fine_byte_sum
    for i in range(min(FINE_CODES_AHEAD, count)):
        prefetch(codes.fine, element(work.candidates, i) * LINE)
    for i in range(count):
        prefetch(codes.fine, element(work.candidates, min(i + FINE_CODES_AHEAD, count - 1)) * LINE)
        packed = load(codes.fine, element(work.candidates, i) * LINE)
        products = dot_nibbles(filled(0), packed & _LOW_NIBBLES, low_bytes)
        products = dot_nibbles(products, packed >> 4 & _LOW_NIBBLES, high_bytes)
        work.scores[i] += (total(settled(products)) - middle) * unit * element(work.errors, i)


@kernel
def prune(threshold: float, error_unit: float, count: int, work: Workspace) -> int:
    """Keep only the candidates that may pass a threshold that has risen. Returns how many."""
    kept = 0
    for i in range(0, count, LANES):
        estimates, errors = load(work.scores, i), load(work.errors, i)
        passing = (estimates + errors * error_unit >= threshold) & first_lanes(count - i)
        kept = _keep(passing, load(work.candidates, i), estimates, errors, kept, work)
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
def _read_block(
    blocks: Bytes, lines: int, start: int, ahead: int, head: Ints
) -> tuple[Lanes, Lanes]:
    """The products of the query's `head` with 16 codes, and the codes' terms.

    Meanwhile it fetches the block that starts at the byte `ahead`.
    """
    low = high = filled(0)
    for line in range(lines):
        prefetch(blocks, ahead + line * LINE)
        packed = load(blocks, start + line * LINE)
        low = dot_nibbles(low, packed & _LOW_NIBBLES, load_word(head, 4 * line))
        high = dot_nibbles(high, packed >> 4 & _LOW_NIBBLES, load_word(head, 4 * (lines + line)))
    prefetch(blocks, ahead + lines * LINE)
    return settled(low) + settled(high), load(blocks, start + lines * LINE)
