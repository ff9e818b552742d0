"""From a search of any kind to its hits."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import Engine

from acl.audit import Entry
from catalog.errors import InvalidInput, one_of
from retrieval.descent.search import WIDEST
from retrieval.query.clip import ByClip
from retrieval.query.counts import count_shots
from retrieval.query.examples import ByExamples
from retrieval.query.grouping import Grouped, Grouping
from retrieval.query.paging import check_paging, page_of
from retrieval.query.query import Query
from retrieval.query.sequence import Followed
from retrieval.ranking import Ranking
from retrieval.scope import Scope
from retrieval.selection import Filter
from service.use_cases.actor import Actor
from service.use_cases.models import Models
from service.use_cases.searching.examples import Examples
from service.use_cases.searching.lookups import Asked, look_up
from service.use_cases.searching.meaning import Meanings
from service.use_cases.searching.request import Results, Search, wants_reasons
from service.use_cases.searching.text import text_query
from service.use_cases.video_files import VideoFiles

_NO_FILTER = Filter()
_SAME_SITTING = timedelta(minutes=1)
# Counts cover every concept, so the concept that a search chose makes no other question.
_BESIDE_THE_QUESTION = {"k", "page_token", "group_by", "counts", "only_counts", "concept", "hits"}


@dataclass(frozen=True, slots=True)
class Searcher:
    engine: Engine
    models: Models
    files: VideoFiles
    meanings: Meanings

    def search(self, scope: Scope, actor: Actor, request: Search) -> Results:
        check_paging(request.page_size, request.page_token)
        query, given, counts = self.query(scope, actor, request), request.given(), None
        if request.counts or request.only_counts:  # before the page, which can reuse its scan
            counts = count_shots(query.contents, query.matching())
        if request.only_counts:
            _audit_counting(actor, given)
            return Results(Ranking.empty(), counts=counts)
        hits, token = page_of(query, request.page_size, request.page_token, exact=request.exact)
        actor.audit("search", **given, hits=len(hits.rows))
        return Results(
            hits, token, query.explain(hits.rows) if wants_reasons(given) else (), counts
        )

    def search_all(
        self, scope: Scope, actor: Actor, requests: Sequence[Search]
    ) -> Iterator[Results]:
        found = look_up([Asked(scope, actor, request) for request in requests], may_wait=True)
        for request, results in zip(requests, found, strict=True):
            yield results or self.search(scope, actor, request)

    def query(self, scope: Scope, actor: Actor, request: Search) -> Query:
        grouping = one_of("grouping", Grouping, request.group_by) if request.group_by else None
        query = None
        for step in reversed(request.steps()):
            first = self._step(scope, actor, step)
            query = Followed(first, query, step.then.within) if query and step.then else first
        assert query
        return Grouped(query, grouping) if grouping else query

    def _step(self, scope: Scope, actor: Actor, request: Search) -> Query:
        wanted = request.filter(scope)
        _check_step(request, is_filtered=wanted != _NO_FILTER)
        examples, selection = Examples(scope, actor, self.models, request), scope.select(wanted)
        marks = None
        if request.right or request.wrong:
            marks, wrong = examples.marks()
            selection = selection.without(wrong)
        if request.text is not None:
            return text_query(
                self.engine, self.meanings, scope, actor.name, examples, request, selection, marks
            )
        if request.clip is not None:
            clip, probes = examples.clip(request.clip)
            return ByClip(scope, selection, clip, probes, self.files.decoding, actor.stop_if_gone)
        return ByExamples(selection, examples.all(marks))


def _check_step(request: Search, *, is_filtered: bool) -> None:
    kind = "text" if request.text is not None else "clip" if request.clip is not None else ""
    if kind and (request.shot_ids or request.images):
        raise InvalidInput(f"a search has either a {kind} or examples; mark shots right instead")
    if kind != "text" and (request.fields or request.loose):
        raise InvalidInput("fields and loose are for a search with a text")
    if not (kind or is_filtered or request.has_examples):
        raise InvalidInput("a search needs an example, a text, a clip or a filter")
    if not 0 <= request.width <= WIDEST:
        raise InvalidInput(f"the width is at most {WIDEST:g}, and not negative")


def _audit_counting(actor: Actor, given: dict[str, Any]) -> None:
    """Counting the hits of the search that the user has just made needs no entry of its own."""
    counting, latest = (
        actor.entry("search", **given, hits=0),
        actor.log.latest(actor.name, "search"),
    )
    is_recent = latest and counting.time - latest.time < _SAME_SITTING
    if not (latest and is_recent and _question(latest) == _question(counting)):
        actor.log.add(counting)


def _question(entry: Entry) -> tuple[str, dict[str, Any]]:
    asked = json.loads(entry.detail)
    return entry.address, {name: asked[name] for name in asked.keys() - _BESIDE_THE_QUESTION}
