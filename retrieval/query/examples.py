"""The shots most like any of some examples, or with no example the clearest cases."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np

from catalog.arrays import Ints
from catalog.vocabulary import Space
from indexer.tree.spaces import similarities
from retrieval.query.likest import Likest
from retrieval.query.query import Match, Query, Reason
from retrieval.ranking import Example, Ranking, best_of, rank, rank_each
from retrieval.selection import Selection


class ByExamples(Query):
    """A shot scores by its nearest example: the mean of a cat and a car would resemble neither."""

    def __init__(self, selection: Selection, examples: Mapping[Reason, Example]) -> None:
        super().__init__(selection)
        self._examples = examples
        self._found: dict[int, Ranking] = {}  # by count

    @staticmethod
    def find_together(queries: Iterable[tuple["ByExamples", int]]) -> None:
        """Descends now for each query's `best(count)`. Each has one example and no options."""
        groups = defaultdict[tuple[Selection, Space, int], dict[ByExamples, Example]](dict)
        for query, count in queries:
            [example] = query._examples.values()
            groups[query.selection, example.space, count][query] = example
        for (selection, _, count), group in groups.items():
            rankings = rank_each(selection, list(group.values()), count)
            for query, ranking in zip(group, rankings, strict=True):
                query._found[count] = ranking

    def best(self, count: int, *, exact: bool) -> Ranking:
        if not self._examples or (len(self._examples) == 1 and not exact):
            example = next(iter(self._examples.values()), None)
            return self._found.get(count) or rank(self.selection, example, count)
        parts = [search.best(count, exact=exact) for search in self._searches]
        return best_of(self.contents, parts, count)

    @cached_property
    def _searches(self) -> list[Likest]:
        return [Likest(self.selection, example) for example in self._examples.values()]

    def explain(self, rows: Ints) -> list[Match]:
        if not self._examples or not len(rows):
            return [Match()] * len(rows)
        reasons, examples = list(self._examples), list(self._examples.values())
        vectors = np.array([self.contents.vector(row, examples[0].space) for row in rows])
        likeness = [similarities(one.space, one.vector, vectors) for one in examples]
        return [Match((reasons[nearest],)) for nearest in np.argmax(likeness, axis=0)]

    def matching(self) -> Ints:
        return np.flatnonzero(self.selection.mask)
