"""The centres that a descent has rated and not yet followed."""

from catalog.arrays import Ints
from indexer.tree.layout import BYTE_ZERO, LANES, LINE, Fans
from retrieval.descent.aim import Aim
from retrieval.descent.arithmetic import dot_lines
from retrieval.descent.compiler import kernel
from retrieval.descent.instructions import (
    count_bits,
    filled,
    lane_numbers,
    largest,
    to_floats,
    where,
)
from retrieval.descent.lanes import larger
from retrieval.descent.memory import element, load, prefetch, store, store_chosen
from retrieval.descent.selection import NOTHING
from retrieval.descent.workspace import Workspace


@kernel
def rate(fans: Fans, fan: int, open_lanes: int, aim: Aim, work: Workspace) -> None:
    """Note the promise of each centre in a fan. Inner centres use half the head's dimensions."""
    lines = fans.centres.shape[1]
    if fans.holds_cells[fan]:
        used, digit_sum, reach = lines, aim.digit_sum, aim.cell_reach
    else:
        used, digit_sum, reach = lines // 2, aim.half_digit_sum, aim.inner_reach
    sums = dot_lines(fans.centres, fan * lines * LINE, used, work.head_digits)
    products = to_floats(sums - BYTE_ZERO * digit_sum) * (aim.unit * fans.step)
    at = fan * LANES
    radii = load(fans.radius, at)
    promises = products + load(fans.bias, at) * aim.likeness + radii * (radii * aim.bulge + reach)
    prefetch(fans.first, at)
    prefetch(fans.extent, at)
    store(work.products, at, products)
    store(work.promises, at, where(open_lanes, promises, filled(NOTHING)))


@kernel
def fetch_fans_below(fans: Fans, centre: int) -> None:
    first, size = element(fans.first, centre), fans.centres.shape[1] * LINE
    for fan in range(first, first + element(fans.extent, centre)):
        for at in range(0, size, LINE):
            prefetch(fans.centres, fan * size + at)
        prefetch(fans.bias, fan * LANES)
        prefetch(fans.radius, fan * LANES)


@kernel
def take_band(frontier: Ints, level: float, work: Workspace) -> tuple[int, float]:
    """Move the centres that promise at least `level` from these fans into `work.band`.

    Returns how many they are, and the best promise that is left.
    """
    taken, best = 0, filled(NOTHING)
    for fan in frontier:
        at = fan * LANES
        promises = load(work.promises, at)
        chosen = promises >= level
        store_chosen(work.band, taken, chosen, lane_numbers() + at)
        taken += count_bits(chosen)
        left = where(chosen, filled(NOTHING), promises)
        store(work.promises, at, left)
        best = larger(left, best)
    return taken, largest(best)
