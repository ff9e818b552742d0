"""Scans the buckets of cells: estimates each shot from its code, and keeps the hopeful ones."""

from catalog.arrays import Bytes, Ints
from indexer.tree.layout import LANES, LINE, NIBBLE_ZERO, Codes, Fans
from retrieval.descent.aim import Aim
from retrieval.descent.compiler import kernel
from retrieval.descent.heap import replace_worst
from retrieval.descent.instructions import (
    compress,
    count_bits,
    dot_bytes,
    filled,
    lane_numbers,
    load,
    load_word,
    prefetch,
    store,
    to_floats,
)
from retrieval.descent.lanes import Lanes
from retrieval.descent.workspace import CODES, FOLLOWED, Workspace

_AHEAD = 8  # blocks fetched from memory while one is scanned
_LOW_NIBBLES = 0x0F0F0F0F


@kernel
def list_blocks(fans: Fans, open_slots: Ints, cells: int, work: Workspace) -> int:
    """Put the band's blocks that hold a permitted shot into `work.blocks`. Returns how many."""
    count = 0
    for place in range(cells):
        first = fans.first.flat[work.band[place]]
        for block in range(first, first + fans.extent.flat[work.band[place]]):
            work.blocks[count], work.block_owners[count] = block, place
            count += open_slots[block] != 0
    return count


@kernel
def scan_blocks(
    codes: Codes, open_slots: Ints, count: int, aim: Aim, k: int, bar: float, kept: int,
    work: Workspace,
) -> tuple[float, int]:  # fmt: skip
    """Add to the `kept` candidates each shot that may pass the `bar`, which rises on the way."""
    blocks, best = work.blocks, work.estimates
    step_unit, middle = aim.unit * codes.step_unit, NIBBLE_ZERO * aim.digit_sum
    bias_unit, error_unit = aim.likeness * codes.bias_unit, aim.code_reach * codes.error_unit
    compared, followed, last_owner = 0, 0, -1
    for i in range(min(_AHEAD, count)):
        _fetch(codes.blocks, blocks[i])
    for i in range(count):
        if i + _AHEAD < count:
            _fetch(codes.blocks, blocks[i + _AHEAD])
        block, owner = blocks[i], work.block_owners[i]
        if work.band_promises[owner] < bar:
            continue
        products, terms = _read_block(codes.blocks, block, work.head_digits)
        residuals = (to_floats(products) - middle) * (to_floats(terms >> 8 & 255) * step_unit)
        estimates = residuals + (
            to_floats(terms >> 16) * bias_unit + work.products[work.band[owner]]
        )
        hopes = estimates + to_floats(terms & 255) * error_unit
        permitted = open_slots[block]
        better = (estimates > best[0]) & permitted
        if better:
            store(work.hopes, kept, compress(better, estimates))
            for place in range(kept, kept + count_bits(better)):
                if work.hopes[place] > best[0]:
                    replace_worst(best, k, work.hopes[place])
            bar = _bar(best[0], aim)
        hopeful = (hopes >= bar) & permitted
        store(work.candidates, kept, compress(hopeful, lane_numbers() + block * LANES))
        store(work.hopes, kept, compress(hopeful, hopes))
        kept += count_bits(hopeful)
        compared += count_bits(permitted)
        followed += owner != last_owner
        last_owner = owner
    work.tally[CODES] += compared
    work.tally[FOLLOWED] += followed
    return bar, kept


@kernel
def shortlist(codes: Codes, bar: float, kept: int, work: Workspace) -> int:
    """Keep the candidates that pass the final bar, now as rows. Returns how many."""
    count = 0
    for i in range(0, kept, LANES):
        hopeful = (load(work.hopes, i) >= bar) & ((1 << min(kept - i, LANES)) - 1)
        store(work.candidates, count, compress(hopeful, load(work.candidates, i)))
        count += count_bits(hopeful)
    for i in range(count):
        work.candidates[i] = codes.rows[work.candidates[i]]
    return count


@kernel
def _bar(kth_best: float, aim: Aim) -> float:
    if aim.slack == 0:
        return kth_best
    return kth_best - aim.slack * max(aim.ceiling - kth_best, 0.0)


@kernel
def _fetch(blocks: Bytes, block: int) -> None:
    size = blocks.shape[1] * LINE
    for at in range(0, size, LINE):
        prefetch(blocks, block * size + at)


@kernel
def _read_block(blocks: Bytes, block: int, digits: Ints) -> tuple[Lanes, Lanes]:
    """The products of `digits` with 16 codes, and the codes' terms."""
    lines = blocks.shape[1] - 1
    start = block * (lines + 1) * LINE
    low = high = filled(0)
    for first in range(0, lines, 4):
        for line in range(4):
            packed, word = load(blocks, start + (first + line) * LINE), 4 * (first + line)
            low = dot_bytes(low, packed & _LOW_NIBBLES, load_word(digits, word))
            high = dot_bytes(high, packed >> 4 & _LOW_NIBBLES, load_word(digits, 4 * lines + word))
    return low + high, load(blocks, start + lines * LINE)
