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
from retrieval.descent.products import dot_nibbles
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
        return _scan(codes, SHORTEST_HEAD // 16, bitmap, count, query, threshold, kept, work)
    return _scan(codes, lines, bitmap, count, query, threshold, kept, work)


@kernel
def _scan(
    codes: Codes, lines: int, bitmap: Ints, count: int, query: PreparedQuery,
    threshold: float, kept: int, work: Workspace,
) -> int:  # fmt: skip
    step_unit, middle = query.unit * codes.step_unit, NIBBLE_ZERO * query.half_byte_sum
    bias_unit = query.mean_share * codes.bias_unit
    error_unit = query.coarse_margin * codes.error_unit
    compared = 0
    for i in range(min(CODE_BLOCKS_AHEAD, count)):
        _fetch(codes.blocks, lines, element(work.code_blocks, i))
    for i in range(count):
        ahead = min(i + CODE_BLOCKS_AHEAD, count - 1)
        _fetch(codes.blocks, lines, element(work.code_blocks, ahead))
        block = element(work.code_blocks, i)
        products, terms = _read_block(codes.blocks, lines, block, work.head_bytes)
        steps, biases = to_floats(terms >> 8 & 255) * step_unit, to_floats(terms >> 16) * bias_unit
        of_cell = element(work.block_products, i)
        estimates = (to_floats(products) - middle) * steps + (biases + of_cell)
        errors, permitted = to_floats(terms & 255), element(bitmap, block)
        passing = (estimates + errors * error_unit >= threshold) & permitted
        kept = _keep(passing, lane_numbers() + block * LANES, estimates, errors, kept, work)
        compared += count_bits(permitted)
    work.counts[CODES] += compared
    return kept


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
        work.scores[i] += (total(products) - middle) * unit * element(work.errors, i)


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
def _fetch(blocks: Bytes, lines: int, block: int) -> None:
    for line in range(lines + 1):
        prefetch(blocks, (block * (lines + 1) + line) * LINE)


@kernel
def _read_block(blocks: Bytes, lines: int, block: int, head: Ints) -> tuple[Lanes, Lanes]:
    """The products of the query's `head` with 16 codes, and the codes' terms."""
    start = block * (lines + 1) * LINE
    low = high = filled(0)
    for line in range(lines):
        packed = load(blocks, start + line * LINE)
        low = dot_nibbles(low, packed & _LOW_NIBBLES, load_word(head, 4 * line))
        high = dot_nibbles(high, packed >> 4 & _LOW_NIBBLES, load_word(head, 4 * (lines + line)))
    return low + high, load(blocks, start + lines * LINE)
