"""A search's response, and its entry in the audit log."""

from typing import Any

import numpy as np
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from retrieval.query.counts import count_shots
from retrieval.query.query import Match, Reason
from retrieval.scope import Scope
from retrieval.search import check_paging, page_of
from service.api.messages import shot_fields
from service.caller import Caller
from service.search.queries import DEFAULT_HITS, PLAIN_FIELDS, plain_search, query_of
from shotbase.v1 import search_pb2 as pb


def answer(caller: Caller, request: pb.SearchRequest) -> pb.SearchResponse:
    asked = {  # as `_for_the_log` would, but faster
        field.name: f"{len(value)} bytes" if isinstance(value, bytes) else value
        for field, value in request.ListFields()
    }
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
    """A request or a part of it as plain data, with files by their size alone."""
    match value:
        case bytes():
            return f"{len(value)} bytes"
        case str() | int() | float():
            return value
        case Timestamp():
            return value.ToJsonString()
        case Message():
            return {field.name: _for_the_log(part) for field, part in value.ListFields()}
    return [_for_the_log(item) for item in value]
