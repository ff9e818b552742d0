"""Searches and their results, to and from messages."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from catalog.errors import InvalidInput
from retrieval.query.query import Match, Reason
from retrieval.scope import Scope
from service.api.handlers.messages import moment_of
from service.api.handlers.packed_hits import packed_hits
from service.use_cases.searching.request import Results, Search, Then
from service.use_cases.viewing.listings import shot_fields
from shotbase.v1 import search_pb2 as pb

_LONGEST_LIST = 1000  # above every limit of a search; copying millions would hold up the event loop


def search_of(request: pb.SearchRequest) -> Search:
    given: dict[str, Any] = {
        field.name: _listed(field.name, value) if field.is_repeated else value
        for field, value in request.ListFields()
    }
    for name in ("aired_from", "aired_until"):
        if name in given:
            given[name] = moment_of(request, name)
    if "then" in given:
        given["then"] = Then(search_of(request.then.search), request.then.within)
    return Search(**given)


def _listed(name: str, values: Sequence[object]) -> tuple[object, ...]:
    if len(values) > _LONGEST_LIST:
        raise InvalidInput(
            f"{name} has {len(values):,} items, which is far more than a search takes"
        )
    return tuple(values)


def write_results(scope: Scope, results: Results, response: pb.SearchResponse) -> pb.SearchResponse:
    hits = results.hits
    response.MergeFromString(packed_hits(scope, hits.rows, hits.scores))
    response.next_page_token = results.next_token
    response.nodes_visited, response.shots_compared = hits.nodes_visited, hits.shots_compared
    if results.matches:
        response.matches.extend(_match_message(scope, match) for match in results.matches)
    if results.counts:
        response.counts.CopyFrom(pb.SearchCounts(**results.counts._asdict()))
    return response


def _match_message(scope: Scope, match: Match) -> pb.HitMatch:
    return pb.HitMatch(
        reasons=map(_reason_message, match.reasons),
        moment=next((r.moment for r in match.reasons if r.moment is not None), None),
        said=match.said and match.said._asdict(),
        group_size=match.group_size,
        followed_by=shot_fields(scope, np.array(match.followed_by, np.intp)),
    )


def _reason_message(reason: Reason) -> pb.HitReason:
    marks = [pb.TextRange(start=start, end=end) for start, end in reason.marks]
    return pb.HitReason(
        kind=reason.kind,
        text=reason.text,
        moment=reason.moment,
        track_kind=reason.track_kind,
        marks=marks,
    )
