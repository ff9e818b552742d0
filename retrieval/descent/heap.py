"""The k best so far, as a heap with the worst of them first. It starts full of the least value."""

from typing import Any

from numpy.typing import NDArray

from retrieval.descent.compiler import kernel


@kernel
def replace_worst(heap: NDArray[Any], size: int, value: Any) -> None:
    place, child = 0, 1
    while child < size:
        child += heap[min(child + 1, size - 1)] < heap[child]
        if heap[child] >= value:
            break
        heap[place] = heap[child]
        place, child = child, 2 * child + 1
    heap[place] = value


@kernel
def sort_best_first(heap: NDArray[Any], size: int) -> None:
    for last in range(size - 1, 0, -1):
        worst = heap[0]
        replace_worst(heap, last, heap[last])
        heap[last] = worst
