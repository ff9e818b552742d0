"""The commonest search: one vector or stored shot, a simple filter, and a short first page.

Such lookups need nothing but memory, and those with the same options descend together.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats
from catalog.errors import InvalidInput, NotFound
from catalog.vocabulary import Space
from indexer.tree.spaces import LARGEST_VALUE
from retrieval.query.paging import first_depth, first_page
from retrieval.query.query import Match, Reason
from retrieval.ranking import rank_each
from retrieval.scope import Scope
from service.use_cases.actor import Actor
from service.use_cases.searching.examples import given_vector
from service.use_cases.searching.request import Results, Search, wants_reasons

_FIELDS = {"vector", "shot_id", "space", "concept", "event", "video", "collection", "k"}
_MOST_HITS = 100


class Asked(NamedTuple):
    scope: Scope
    actor: Actor
    request: Search


def look_up(asked: Sequence[Asked], *, may_wait: bool) -> list[Results | None]:
    """None for each that has to be searched alone, which also tells what is wrong with it.

    Unless it `may_wait`, it takes no vector that could need a scan, works out no new selection,
    and does not wait for the audit log.
    """
    alike = defaultdict[tuple[Scope, object], list[int]](list)
    for place, (scope, _, request) in enumerate(asked):
        if request.vector is not None or request.shot_id is not None:
            alike[scope, request.options].append(place)
    found: list[Results | None] = [None] * len(asked)
    for places in alike.values():
        with suppress(InvalidInput, NotFound):
            group = [asked[place] for place in places]
            for place, results in zip(places, _together(group, may_wait), strict=False):
                found[place] = results
    return found


def _together(group: Sequence[Asked], may_wait: bool) -> Iterator[Results]:
    """For all of them, or for none."""
    scope, actor, first = group[0]
    given, k, log = first.given(), first.page_size, actor.log
    if not given.keys() <= _FIELDS or k > _MOST_HITS or (log.is_behind and not may_wait):
        return
    wanted, space = first.filter(scope), first.chosen_space()
    if not (selection := scope.select(wanted) if may_wait else scope.selected(wanted, space)):
        return
    vectors = _vectors(scope, [one.request for one in group], space)
    if not may_wait and _may_need_scan(group, vectors, space):
        return
    rankings = rank_each(selection, space, vectors, first_depth(k))
    add, is_explained = log.add if may_wait else log.add_at_once, wants_reasons(given)
    for (_, actor, request), ranking in zip(group, rankings, strict=True):
        hits, token = first_page(scope.contents.shots, ranking, k)
        add(actor.entry("search", **request.given(), hits=len(hits.rows)))
        if is_explained:
            match = Match((Reason("example", request.shot_id or "vector"),))
            yield Results(hits, token, [match] * len(hits.rows))
        else:
            yield Results(hits, token)


def _may_need_scan(group: Sequence[Asked], vectors: Floats, space: Space) -> bool:
    """A vector of next to nothing does. So does a made-up histogram with which all shots tie."""
    if space is not Space.SEMANTIC and any(one.request.vector is not None for one in group):
        return True
    return bool(np.abs(vectors).max(axis=1).min() <= 2 / LARGEST_VALUE)


def _vectors(scope: Scope, requests: Sequence[Search], space: Space) -> Floats:
    """Those of stored shots are read together, which takes hardly longer than reading one."""
    rows = [scope.shot(one.shot_id or "") for one in requests if one.vector is None]
    stored = iter(scope.contents.vectors(np.array(rows), space) if rows else ())
    return np.array(
        [
            next(stored) if one.vector is None else given_vector(scope, one.vector, space)
            for one in requests
        ]
    )
