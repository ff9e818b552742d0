"""The filters of a request."""

from catalog.errors import InvalidInput
from catalog.vocabulary import parse_event
from retrieval.scope import Scope
from retrieval.selection import Details, Filter
from service.admin.messages import moment_of
from service.metadata.changes import one_line
from shotbase.v1.search_pb2 import SearchRequest


def filter_of(scope: Scope, request: SearchRequest, details: Details | None = None) -> Filter:
    return Filter(
        request.concept,
        parse_event(request.event) if request.event else None,
        scope.video(request.video).id if request.video else None,
        details,
    )


def details_of(request: SearchRequest) -> Details | None:
    details = Details(
        one_line("collection", request.collection),
        one_line("channel", request.channel),
        moment_of(request, "aired_from"),
        moment_of(request, "aired_until"),
        request.min_duration if request.HasField("min_duration") else None,
        request.max_duration if request.HasField("max_duration") else None,
    )
    if details.aired_from and details.aired_until and details.aired_from >= details.aired_until:
        raise InvalidInput("aired_until must be later than aired_from; it is left out itself")
    shortest, longest = details.min_duration or 0, details.max_duration
    if not 0 <= shortest <= (shortest if longest is None else longest):
        raise InvalidInput("durations are seconds from 0 up, and the least cannot exceed the most")
    return None if details == Details() else details
