"""The selected shots most like one example, for a request that may ask for them several times."""

import math

import numpy as np

from retrieval.ranking import Example, Ranking, rank
from retrieval.selection import Selection

_SHARE_KEPT = 16  # sorting one shot in so many adds little to a scan, and mostly spares another
_FEW = 2000  # and so many cost next to nothing


class Likest:
    """Scores are the likeness times `scale`. Shots that score below `least` are no hits."""

    def __init__(
        self, selection: Selection, example: Example, scale: float = 1.0, least: float = -math.inf
    ) -> None:
        self._selection, self._example, self._scale, self._least = selection, example, scale, least
        self._scanned: Ranking | None = None
        self._has_all = False

    def best(self, count: int, *, exact: bool) -> Ranking:
        if not exact and self._scanned is None:
            found, is_cut = self._search(count, exact=False)
            # If the matches end on this page, only a scan can tell that none was missed.
            if not (is_cut and len(found.rows)):
                return found
        while self._scanned is None or not (self._has_all or count <= len(self._scanned.rows)):
            depth = self._depth(count)
            self._scanned, is_cut = self._search(depth, exact=True)
            self._has_all = is_cut or depth >= self._selection.size
        return self._scanned.take(slice(count))

    def _depth(self, count: int) -> int:
        cheap = max(self._selection.size // _SHARE_KEPT, _FEW)
        may_end_sooner = self._scanned is None and self._least > -math.inf
        return cheap if may_end_sooner else max(cheap, count)

    def _search(self, count: int, *, exact: bool) -> tuple[Ranking, bool]:
        """The hits among the nearest `count`, and whether any of those fell short."""
        near = rank(self._selection, self._example._replace(exact=exact), count)
        scores = near.scores.astype(np.float64) * self._scale
        hits = near._replace(scores=scores).take(scores >= self._least)
        return hits, len(hits.rows) < len(near.rows)
