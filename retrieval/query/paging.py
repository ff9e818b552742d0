"""A page of hits, and the token that leads to the next.

The first page comes from the descent. Later pages follow the exact order from its start, leaving
out the first page's shots. So paging returns every shot once, even those that the descent missed,
and a token stays good while the library changes.
"""

import base64
import math
import struct
from typing import NamedTuple

import numpy as np

from catalog.arrays import Ints, Mask
from catalog.errors import InvalidInput
from catalog.shot_table import ShotTable
from retrieval.query.query import Query
from retrieval.ranking import Ranking

MAX_HITS = 1000

_POSITION = struct.Struct("<Idqd")
_LONGEST_TOKEN = 4 * math.ceil((_POSITION.size + 8 * MAX_HITS) / 3)


class PageOfHits(NamedTuple):
    hits: Ranking
    next_token: str


class _Cursor(NamedTuple):
    first_page: Ints  # shot ids
    served: int = 0  # since the first page
    score: float = math.inf  # this and what follows describe the last hit served
    video: int = 0
    start: float = 0.0

    def token(self) -> str:
        packed = _POSITION.pack(*self[1:]) + self.first_page.astype("<i8").tobytes()
        return base64.urlsafe_b64encode(packed).decode()

    def is_ahead(self, shots: ShotTable, ranking: Ranking) -> Mask:
        video, start = shots.video[ranking.rows], shots.start[ranking.rows]
        later = (video > self.video) | ((video == self.video) & (start > self.start))
        worse = (ranking.scores < self.score) | ((ranking.scores == self.score) & later)
        ahead: Mask = worse & ~np.isin(shots.id[ranking.rows], self.first_page)
        return ahead


def check_paging(k: int, token: str) -> None:
    """Before any work is spent on the query."""
    if not 1 <= k <= MAX_HITS:
        raise InvalidInput(f"k is from 1 to {MAX_HITS}, not {k}; use the page token for more")
    if token:
        _parse(token)


def first_depth(k: int) -> int:
    """One hit more than the first page holds tells whether there is another."""
    return k + 1


def page_of(query: Query, k: int, token: str = "", *, exact: bool = False) -> PageOfHits:
    if token:
        return _later_page(query, k, _parse(token))
    return first_page(query.contents.shots, query.best(first_depth(k), exact=exact), k)


def first_page(shots: ShotTable, found: Ranking, k: int) -> PageOfHits:
    hits = found.take(slice(k))
    return PageOfHits(hits, _Cursor(shots.id[hits.rows]).token() if len(found.rows) > k else "")


def _later_page(query: Query, k: int, cursor: _Cursor) -> PageOfHits:
    shots = query.contents.shots
    depth = len(cursor.first_page) + cursor.served + k + 1
    while True:
        ranking = query.best(depth, exact=True)
        ahead = np.flatnonzero(cursor.is_ahead(shots, ranking))
        if len(ahead) > k or len(ranking.rows) < depth:
            break
        depth *= 2  # better shots have arrived since the last page
    hits = ranking.take(ahead[:k])
    if len(ahead) <= k:
        return PageOfHits(hits, "")
    last, served = hits.rows[-1], min(cursor.served + k, query.selection.size)
    position = (served, hits.scores[-1], shots.video[last], shots.start[last])
    return PageOfHits(hits, _Cursor(cursor.first_page, *position).token())


def _parse(token: str) -> _Cursor:
    try:
        if len(token) > _LONGEST_TOKEN:
            raise ValueError
        packed = base64.urlsafe_b64decode(token)
        return _Cursor(
            np.frombuffer(packed, "<i8", offset=_POSITION.size), *_POSITION.unpack_from(packed)
        )
    except (ValueError, struct.error):
        raise InvalidInput("the page token is not one that a search returned") from None
