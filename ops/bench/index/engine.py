"""What the benchmark needs of a search engine."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeAlias

from catalog.arrays import Ints
from ops.bench.index.cases import Case

Setting: TypeAlias = dict[str, Any]
Ask: TypeAlias = Callable[[int], Ints]
"""Answers a case's query of that number with rows, in one call on one thread."""


class CannotIndex(Exception):
    """A peer refuses these vectors: they are too few to train on, say, or too long."""


class Engine(Protocol):
    name: str
    description: str

    @property
    def nbytes(self) -> int: ...

    def ladders(self) -> Sequence[Sequence[Setting]]:
        """The settings to sweep. Along each ladder, and from one to the next, the effort rises."""

    def asker(self, case: Case, setting: Setting) -> Ask:
        """Does once whatever a server could keep between one user's queries."""


def steps(first: int, last: int) -> list[int]:
    """Whole numbers about 15% apart."""
    values = [min(first, last)]
    while values[-1] < last:
        values.append(min(max(values[-1] + 1, round(values[-1] * 1.15)), last))
    return values
