"""A search's response, and its entry in the audit log."""

import json
from datetime import timedelta
from typing import Any

import numpy as np
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from acl.audit import MAX_TEXT, Entry
from retrieval.query.counts import count_shots
from retrieval.query.query import Match, Reason
from retrieval.scope import Scope
from retrieval.search import check_paging, page_of
from service.api.messages import shot_fields
from service.caller import Caller
from service.search.examples import MAX_MARKS
from service.search.queries import DEFAULT_HITS, PLAIN_FIELDS, plain_search, query_of
from shotbase.v1 import search_pb2 as pb

_SAME_SITTING = timedelta(minutes=1)
# Counts cover every concept, so the concept that a search chose makes no other question.
_BESIDE_THE_QUESTION = {"k", "page_token", "group_by", "counts", "only_counts", "concept", "hits"}


def answer(caller: Caller, request: pb.SearchRequest) -> pb.SearchResponse:
    asked = {  # as `_for_the_log` would, but faster
        field.name: f"{len(value)} bytes" if isinstance(value, bytes) else value
        for field, value in request.ListFields()
    }
    if request.only_counts:
        return _counts_answer(caller, request)
    if not PLAIN_FIELDS.issuperset(asked):
        return _composed_answer(caller, request)
    hits, next_token = plain_search(caller, request)
    caller.audit("search", **asked, hits=len(hits.rows))
    return pb.SearchResponse(
        hits=shot_fields(caller.scope, hits.rows, hits.scores),
        next_page_token=next_token,
        nodes_visited=hits.nodes_visited,
        shots_compared=hits.shots_compared,
    )


def audit_search(caller: Caller, request: pb.SearchRequest, hits: int) -> None:
    caller.audit("search", **_for_the_log(request), hits=hits)


def _counts_answer(caller: Caller, request: pb.SearchRequest) -> pb.SearchResponse:
    """Those of the search that the user has just made need no entry of their own."""
    counts = count_shots(caller.scope.contents, query_of(caller, request).matching())
    counting = caller.entry("search", **_for_the_log(request), hits=0)
    latest = caller.library.audit.latest(caller.actor, "search")
    is_recent = latest and counting.time - latest.time < _SAME_SITTING
    if not (latest and is_recent and _question(latest) == _question(counting)):
        caller.library.audit.add(counting)
    return pb.SearchResponse(counts=counts._asdict())


def _question(entry: Entry) -> tuple[str, dict[str, Any]]:
    asked = json.loads(entry.detail)
    return entry.address, {name: asked[name] for name in asked.keys() - _BESIDE_THE_QUESTION}


def _composed_answer(caller: Caller, request: pb.SearchRequest) -> pb.SearchResponse:
    scope, k = caller.scope, request.k or DEFAULT_HITS
    check_paging(k, request.page_token)
    query = query_of(caller, request)
    # Before the page, which can then use the scan that counting took.
    counts = count_shots(scope.contents, query.matching())._asdict() if request.counts else None
    hits, next_token = page_of(query, k, request.page_token, exact=request.exact)
    audit_search(caller, request, len(hits.rows))
    return pb.SearchResponse(
        hits=shot_fields(scope, hits.rows, hits.scores),
        next_page_token=next_token,
        nodes_visited=hits.nodes_visited,
        shots_compared=hits.shots_compared,
        matches=[_match_message(scope, match) for match in query.explain(hits.rows)],
        counts=counts,
    )


def _match_message(scope: Scope, match: Match) -> pb.HitMatch:
    return pb.HitMatch(
        reasons=map(_reason_message, match.reasons),
        moment=next((r.moment for r in match.reasons if r.moment is not None), None),
        group_size=match.group_size,
        followed_by=shot_fields(scope, np.array(match.followed_by, np.intp)),
    )


def _reason_message(reason: Reason) -> pb.HitReason:
    marks = [pb.TextRange(start=start, end=end) for start, end in reason.marks]
    return pb.HitReason(**{**reason._asdict(), "marks": marks})


def _for_the_log(value: Any) -> Any:
    """A request or a part of it as plain data, with files by their size alone.

    Texts and lists are cut, since a field that the search ignores may be of any length.
    """
    match value:
        case bytes():
            return f"{len(value)} bytes"
        case str():
            return value[:MAX_TEXT]
        case int() | float():
            return value
        case Timestamp():
            return value.ToJsonString()
        case Message():
            return {field.name: _for_the_log(part) for field, part in value.ListFields()}
    return [_for_the_log(item) for item in value[:MAX_MARKS]]
