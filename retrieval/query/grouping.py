"""Only the best hit of each scene or video."""

from enum import StrEnum

import numpy as np

from catalog.arrays import Ints
from catalog.shot_table import NO_SCENE
from retrieval.query.query import Match, Query, first_of_video
from retrieval.ranking import Ranking

_GROWTH = 8


class Grouping(StrEnum):
    SCENE = "scene"
    VIDEO = "video"


class Grouped(Query):
    """Always exact: had the descent missed a group's best shot, the group would come twice."""

    def __init__(self, query: Query, grouping: Grouping) -> None:
        super().__init__(query.selection)
        self._query = query
        self._grouping = grouping

    def best(self, count: int, *, exact: bool) -> Ranking:
        depth = count * _GROWTH**2
        while True:
            hits = self._query.best(depth, exact=True)
            leaders = np.sort(np.unique(self._groups(hits.rows), return_index=True)[1])
            if len(leaders) >= count or len(hits.rows) < depth:
                return hits.take(leaders[:count])
            depth *= _GROWTH

    def explain(self, rows: Ints) -> list[Match]:
        sizes = np.bincount(self._groups(self.matching()))[self._groups(rows)].tolist()
        matches = zip(self._query.explain(rows), sizes, strict=True)
        return [match._replace(group_size=size) for match, size in matches]

    def matching(self) -> Ints:
        return self._query.matching()

    def _groups(self, rows: Ints) -> Ints:
        """A video has no more scenes than rows, so no two groups get the same number."""
        first = first_of_video(self.contents, rows)
        if self._grouping is Grouping.VIDEO:
            return first
        scene = self.contents.shots.scene[rows]
        return np.where(scene == NO_SCENE, len(self.contents.shots) + rows, first + scene)
