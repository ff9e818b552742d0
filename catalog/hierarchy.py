"""The concept hierarchy: clusters, subclusters and tags."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from catalog.arrays import Mask
from catalog.errors import InvalidInput, unknown_name

UNSORTED = "unsorted"
ROOT = -1


@dataclass(frozen=True, slots=True)
class Concept:
    """A node named by its path, such as `medicine/surgery`, or a tag, which files nothing."""

    path: str
    descriptions: tuple[str, ...] = ()
    examples: tuple[bytes, ...] = ()  # picture files, as their bytes
    is_tag: bool = False

    @property
    def parent_path(self) -> str:
        return self.path.rpartition("/")[0]


class Hierarchy:
    """Concepts in an order that puts parents first, with `unsorted` among them.

    Arrays name a concept by its *position* in that order: it is the column of a concept vector.
    """

    def __init__(self, concepts: Iterable[Concept]) -> None:
        self.concepts = tuple(concepts)
        self._positions = {concept.path: i for i, concept in enumerate(self.concepts)}
        self.unsorted = self._positions[UNSORTED]
        self.is_tag = np.array([concept.is_tag for concept in self.concepts])
        self.parents = np.array(
            [self._positions.get(concept.parent_path, ROOT) for concept in self.concepts], np.int32
        )
        self._contains = np.eye(len(self), dtype=np.bool_)
        for position, parent in enumerate(self.parents):
            if parent != ROOT:
                self._contains[:, position] |= self._contains[:, parent]

    def __len__(self) -> int:
        return len(self.concepts)

    def __contains__(self, path: str) -> bool:
        return path in self._positions

    def position(self, path: str) -> int:
        """Where a concept or tag stands. Letter case and outer slashes do not matter."""
        try:
            return self._positions[path.strip().strip("/").lower()]
        except KeyError:
            raise InvalidInput(unknown_name("concept", path, self._positions)) from None

    def with_concept(self, concept: Concept) -> "Hierarchy":
        if concept.path in self:
            raise InvalidInput(f'"{concept.path}" is already a concept or tag')
        if parent := concept.parent_path:
            position = self.position(parent)
            if concept.is_tag or self.is_tag[position] or position == self.unsorted:
                raise InvalidInput(f'"{concept.path}": tags and "{UNSORTED}" stand alone')
        return Hierarchy([*self.concepts, concept])

    def subtree(self, position: int) -> Mask:
        """Over all positions: the concept itself and everything below it."""
        below: Mask = self._contains[position]
        return below

    def children(self, position: int) -> list[int]:
        """The positions directly below a concept, or below `ROOT`."""
        return [int(child) for child in np.flatnonzero(self.parents == position)]
