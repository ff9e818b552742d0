"""shotbase.v1.Viewings"""

from functools import partial

from acl.viewings import Viewing
from catalog.ids import format_id
from service.api.caller import Caller
from service.api.handlers.messages import by_falling_id, moment_of, page_size
from service.use_cases.administering import audit_log
from service.use_cases.viewing.listings import in_collection, page_of
from shotbase.v1 import viewings_pb2 as pb


def list_viewings(caller: Caller, request: pb.ListViewingsRequest) -> pb.ListViewingsResponse:
    load = partial(
        audit_log.read_viewings,
        caller.library.engine,
        caller.actor,
        video=request.video,
        user=request.user,
        kind=request.kind,
        since=moment_of(request, "since"),
        until=moment_of(request, "until"),
    )
    found, token = by_falling_id(request, load, lambda named: named[0].id)
    messages = (_message(viewing, name) for viewing, name in found)
    return pb.ListViewingsResponse(viewings=messages, next_page_token=token)


def list_viewing_totals(
    caller: Caller, request: pb.ListViewingTotalsRequest
) -> pb.ListViewingTotalsResponse:
    managed = in_collection(caller.scope.managed_videos, request.collection)
    videos, token = page_of(managed, page_size(request.page_size), request.page_token)
    period = moment_of(request, "since"), moment_of(request, "until")
    engine = caller.library.engine
    totals = audit_log.viewing_totals(
        engine, caller.actor, caller.scope, videos, *period, is_first_page=not request.page_token
    )
    messages = (
        pb.ViewingTotals(
            video_id=format_id(video.id),
            video=video.name,
            title=video.metadata.title,
            collection=video.metadata.collection,
            **totals[video.id]._asdict(),
        )
        for video in videos
    )
    return pb.ListViewingTotalsResponse(totals=messages, next_page_token=token)


def _message(viewing: Viewing, video: str) -> pb.Viewing:
    return pb.Viewing(
        began=viewing.began,
        ended=viewing.ended,
        user=viewing.actor,
        full_name=viewing.full_name,
        kind="export" if viewing.format else "play",
        video_id=format_id(viewing.video_id),
        video=video,
        ranges=[span._asdict() for span in viewing.spans],
        seconds=round(sum(span.duration for span in viewing.spans), 3),
        format=viewing.format,
        link=viewing.link,
        as_user=viewing.as_user,
        address=viewing.address,
    )
