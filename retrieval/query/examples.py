"""The shots most like any of some examples, or with no example the clearest cases."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from catalog.arrays import Ints
from indexer.tree.spaces import similarities
from retrieval.query.likest import Likest
from retrieval.query.query import Match, Query, Reason
from retrieval.ranking import Example, Ranking, best_of, rank
from retrieval.selection import Selection


class ByExamples(Query):
    """A shot scores by its nearest example: the mean of a cat and a car would resemble neither."""

    def __init__(self, selection: Selection, examples: Mapping[Reason, Example]) -> None:
        super().__init__(selection)
        self._examples = examples

    def best(self, count: int, *, exact: bool) -> Ranking:
        if not self._examples or (len(self._examples) == 1 and not exact):
            example = next(iter(self._examples.values()), None)
            return rank(self.selection, example, count)
        parts = [search.best(count, exact=exact) for search in self._searches]
        return best_of(self.contents, parts, count)

    @cached_property
    def _searches(self) -> list[Likest]:
        return [Likest(self.selection, example) for example in self._examples.values()]

    def explain(self, rows: Ints) -> list[Match]:
        if len(self._examples) < 2 or not len(rows):
            return [Match(tuple(self._examples))] * len(rows)
        reasons, examples = list(self._examples), list(self._examples.values())
        vectors = self.contents.vectors(rows, examples[0].space)
        likeness = [similarities(one.space, one.vector, vectors) for one in examples]
        return [Match((reasons[nearest],)) for nearest in np.argmax(likeness, axis=0)]

    def matching(self) -> Ints:
        return np.flatnonzero(self.selection.mask)
