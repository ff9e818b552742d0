"""A search and its results as plain values, under the names that the API gives them."""

import math
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from acl.audit import MAX_TEXT
from catalog.errors import InvalidInput, one_of
from catalog.videos import one_line
from catalog.vocabulary import Space, parse_event
from retrieval.query.counts import Counts
from retrieval.query.query import Match
from retrieval.ranking import Ranking
from retrieval.scope import Scope
from retrieval.selection import Details, Filter

DEFAULT_HITS = 10
MAX_STEPS = 4
MAX_WITHIN = 24 * 3600  # seconds
MAX_MARKS = 100

_PLAIN = {"vector", "shot_id", "image", "space", "metric", "concept", "event", "video"}
_PLAIN |= {"k", "page_token", "exact", "width"}


class Then(NamedTuple):
    search: "Search"
    within: float  # seconds


class Search(NamedTuple):
    """At most one of the first five is given."""

    shot_id: str | None = None
    image: bytes | None = None
    vector: bytes | None = None
    text: str | None = None
    clip: bytes | None = None
    shot_ids: Sequence[str] = ()
    images: Sequence[bytes] = ()
    space: str = ""
    fields: Sequence[str] = ()
    loose: bool = False
    right: Sequence[str] = ()
    wrong: Sequence[str] = ()

    concept: str = ""
    event: str = ""
    video: str = ""
    collection: str = ""
    channel: str = ""
    aired_from: datetime | None = None
    aired_until: datetime | None = None
    min_duration: float | None = None
    max_duration: float | None = None

    then: Then | None = None
    group_by: str = ""
    counts: bool = False
    only_counts: bool = False
    k: int = 0
    page_token: str = ""
    exact: bool = False
    width: float = 0.0
    metric: str = ""

    @property
    def page_size(self) -> int:
        return self.k or DEFAULT_HITS

    @property
    def has_examples(self) -> bool:
        """Then its hits only grow less alike, and never end before the selected shots do."""
        one = (self.shot_id, self.image, self.vector) != (None, None, None)
        return one or any((self.shot_ids, self.images, self.right))

    @property
    def options(self) -> tuple[object, ...]:
        """All but the first five."""
        return self[5:]

    def given(self) -> dict[str, Any]:
        """For the audit log: what is not left out, with files by their size alone."""
        values = zip(self._fields, self, _LEFT_OUT, strict=True)
        return {name: _logged(value) for name, value, default in values if value is not default}

    def steps(self) -> list["Search"]:
        steps = [self]
        while then := steps[-1].then:
            later = then.search
            if len(steps) == MAX_STEPS:
                raise InvalidInput(f"a sequence has {MAX_STEPS} steps at most")
            if not 0 <= then.within <= MAX_WITHIN:
                raise InvalidInput(
                    f"within is from 0 to {MAX_WITHIN:,} seconds, not {then.within:g}"
                )
            if any((later.k, later.page_token, later.group_by, later.counts, later.only_counts)):
                raise InvalidInput(
                    "k, paging, grouping and counts belong to a sequence's first step"
                )
            steps.append(later)
        return steps

    def chosen_space(self) -> Space:
        return one_of("space", Space, self.space) if self.space else Space.SEMANTIC

    def filter(self, scope: Scope) -> Filter:
        return Filter(
            self.concept,
            parse_event(self.event) if self.event else None,
            scope.video(self.video).id if self.video else None,
            self._details(),
        )

    def _details(self) -> Details | None:
        since, until = self.aired_from, self.aired_until
        shortest, longest = self.min_duration, self.max_duration
        if (self.collection, self.channel, since, until, shortest, longest) == _NO_DETAILS:
            return None
        if since and until and since >= until:
            raise InvalidInput("aired_until must be later than aired_from; it is left out itself")
        if not 0 <= (shortest or 0) <= (math.inf if longest is None else longest):
            raise InvalidInput(
                "durations are seconds from 0 up, and the least cannot exceed the most"
            )
        names = one_line("collection", self.collection), one_line("channel", self.channel)
        return Details(*names, since, until, shortest, longest)


class Results(NamedTuple):
    hits: Ranking
    next_token: str = ""
    matches: Sequence[Match] = ()
    counts: Counts | None = None


def wants_reasons(given: dict[str, Any]) -> bool:
    return not given.keys() <= _PLAIN


_LEFT_OUT = Search()
_NO_DETAILS = Details()


def _logged(value: Any) -> Any:
    """Texts and lists are cut, since a field that the search ignores may be of any length."""
    match value:
        case bytes():
            return f"{len(value)} bytes"
        case str():
            return value[:MAX_TEXT]
        case int() | float():
            return value
        case datetime():
            return value.isoformat().replace("+00:00", "Z")
        case Then():
            return {"search": value.search.given(), "within": value.within}
    return [_logged(item) for item in value[:MAX_MARKS]]
