"""The shots that an export takes from many videos: the hits of a search, or a basket."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple, TypeAlias

import numpy as np

from catalog.arrays import Floats, Ints
from catalog.errors import InvalidInput, PermissionDenied
from catalog.vocabulary import Level, Span
from retrieval.contents import Contents
from retrieval.query.query import Match
from retrieval.scope import Scope
from service.use_cases.actor import Actor
from service.use_cases.searching.request import Search
from service.use_cases.searching.search import Searcher

Columns: TypeAlias = Mapping[str, Sequence[object]]


class ShotList(NamedTuple):
    rows: Ints
    spans: Floats  # (rows, 2): of each one's footage
    notes: Callable[[], Columns]  # why each is listed; worked out only for a spreadsheet
    left_out: int = 0


class Pick(NamedTuple):
    """A shot in a basket."""

    shot_id: str
    thread: str  # on which it was found
    picked: str  # when
    said: Span | None = None  # the time of the words by which it was found


class FormatLimits(NamedTuple):
    """What a format asks of its shots."""

    level: Level
    most_shots: int
    is_played: bool  # then hits go by time, or the parts of a take would be shuffled


def basket_shots(scope: Scope, picks: Sequence[Pick], limits: FormatLimits) -> ShotList:
    if not 0 < len(picks) <= limits.most_shots:
        raise InvalidInput(
            f"this format takes 1 to {limits.most_shots:,} shots, not {len(picks):,}"
        )
    if len({pick.shot_id for pick in picks}) < len(picks):
        raise InvalidInput("a basket holds each shot once")
    rows = np.array([scope.shot(pick.shot_id, limits.level) for pick in picks])
    notes = {"thread": [pick.thread for pick in picks], "picked": [pick.picked for pick in picks]}
    return ShotList(rows, _with_words(scope, rows, [pick.said for pick in picks]), lambda: notes)


def search_hits(
    searcher: Searcher, scope: Scope, actor: Actor, request: Search, limits: FormatLimits
) -> ShotList:
    if request.page_token:
        raise InvalidInput("an export has no pages; leave out the page token")
    if not request.k and (request.has_examples or request.loose):
        raise InvalidInput("a search that is loose or by example ranks every shot; give k")
    query = searcher.query(scope, actor, request)
    hits = query.best(request.k or limits.most_shots + 1, exact=request.exact or not request.k)
    actor.audit("search", **request.given(), hits=len(hits.rows))
    if not len(hits.rows):
        raise InvalidInput("nothing matches, so there is nothing to export")
    if len(hits.rows) > limits.most_shots:
        raise InvalidInput(
            f"this format takes {limits.most_shots:,} shots at most, and more match; "
            "narrow the search, or give k"
        )

    is_open = scope.view.allows(limits.level)[hits.rows]
    if limits.level is Level.EXPORT:  # a shot that is all transition may have no frame to show
        is_open &= scope.time(Level.EXPORT).touches(scope.contents.shots, hits.rows)
    if not is_open.any():
        raise PermissionDenied(f"your roles do not let you {limits.level.label} any of the hits")
    kept = hits.take(is_open)
    if limits.is_played:
        kept = kept.take(_order_of_airing(query.contents, kept.rows))

    matches = cache(partial(query.explain, kept.rows))

    def notes() -> Columns:
        scores = np.round(kept.scores.astype(float), 4).tolist()
        return {"score": scores, **_reasons(matches())}

    is_heard = limits.level is Level.EXPORT and request.text is not None
    spans = _with_words(scope, kept.rows, [match.said for match in matches()] if is_heard else [])
    return ShotList(kept.rows, spans, notes, len(hits.rows) - len(kept.rows))


def _with_words(scope: Scope, rows: Ints, said: Sequence[Span | None]) -> Floats:
    """The shots' times, lengthened where a sentence crosses a cut. A reel drops what is closed."""
    contents = scope.contents
    spans = contents.shots.subset(rows).spans().astype(float)
    for span, row, words in zip(spans, rows, said, strict=False):
        if words:
            duration = contents.videos[int(contents.shots.video[row])].facts.duration
            span[:] = min(span[0], words.start), max(span[1], min(words.end, duration))
    return spans


def _order_of_airing(contents: Contents, rows: Ints) -> Ints:
    """Videos without an air time come last, by name."""

    def place(row: int) -> tuple[float, str, int, int]:
        video = contents.videos[int(contents.shots.video[row])]
        aired = video.metadata.air_time
        return aired.timestamp() if aired else math.inf, video.name, video.id, row

    places = [place(row) for row in rows.tolist()]
    return np.array(sorted(range(len(rows)), key=places.__getitem__))


def _reasons(matches: Sequence[Match]) -> dict[str, list[str]]:
    reasons = [match.reasons for match in matches]
    return {
        "matched": [", ".join(dict.fromkeys(one.kind for one in some)) for some in reasons],
        "words": [" ".join(one.text for one in some if one.track_kind) for some in reasons],
    }
