"""shotbase.v1.Library"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress

import numpy as np

from catalog.errors import InvalidInput, NotFound, one_of
from catalog.folding import fold
from catalog.hierarchy import ROOT
from catalog.ids import format_id
from catalog.videos import Video
from catalog.vocabulary import Level
from retrieval import browse as browsing
from retrieval.scope import Scope
from service.api.messages import shot_fields, video_message
from service.caller import Caller
from service.exports.download import Download
from service.exports.plans import plan_export
from service.media import serving
from service.media.addresses import playlist_path
from service.metadata.changes import one_line
from service.outlines.stored import stored_outline
from service.search.answers import answer
from shotbase.v1 import library_pb2 as pb
from shotbase.v1 import search_pb2

MAX_BATCH = 100
MAX_SHOTS = 1000
MAX_VIDEOS_PER_PAGE = 1000

_REPRESENTATIVES = 4
_STATES = ("ready", "partial", "held")

search = answer


def search_batch(
    caller: Caller, request: search_pb2.SearchBatchRequest
) -> search_pb2.SearchBatchResponse:
    if len(request.searches) > MAX_BATCH:
        raise InvalidInput(f"a batch holds {MAX_BATCH} searches at most")
    caller.count(max(len(request.searches) - 1, 0))
    return search_pb2.SearchBatchResponse(results=[search(caller, one) for one in request.searches])


def browse(caller: Caller, request: pb.BrowseRequest) -> pb.BrowseResponse:
    scope = caller.scope
    hierarchy = scope.contents.hierarchy
    position = hierarchy.position(request.concept) if request.concept else ROOT
    count = request.representatives if request.HasField("representatives") else _REPRESENTATIVES

    def message(node: browsing.Node) -> pb.Node:
        return pb.Node(
            concept="" if node.position == ROOT else hierarchy.concepts[node.position].path,
            event=node.event,
            shots=node.shots,
            representatives=shot_fields(scope, node.representatives),
        )

    branch = browsing.browse(scope, position, count)
    return pb.BrowseResponse(
        node=message(branch.node),
        children=map(message, branch.children),
        scene_nodes=map(message, branch.scene_nodes),
        tags=map(message, branch.tags),
    )


def list_videos(caller: Caller, request: pb.ListVideosRequest) -> pb.ListVideosResponse:
    scope = caller.scope
    size = min(request.page_size or MAX_VIDEOS_PER_PAGE, MAX_VIDEOS_PER_PAGE)
    wanted = _videos_matching(scope, request)
    name, _, video_id = request.page_token.rpartition("/")
    first = bisect_left(wanted, (name, video_id), key=lambda v: (v.name, format_id(v.id)))
    following = wanted[first + size : first + size + 1]
    return pb.ListVideosResponse(
        videos=[video_message(scope, video) for video in wanted[first : first + size]],
        next_page_token=next((f"{video.name}/{format_id(video.id)}" for video in following), ""),
        total=len(wanted),
    )


def _videos_matching(scope: Scope, request: pb.ListVideosRequest) -> Sequence[Video]:
    videos = scope.all_videos
    if request.state:
        state = one_of("state", _STATES, request.state)
        videos = [video for video in videos if video.state == state]
    if request.containing:
        part = fold(one_line("containing", request.containing))
        videos = [
            video
            for video in videos
            if part == format_id(video.id) or part in fold(f"{video.name}\n{video.metadata.title}")
        ]
    return videos


def get_video(caller: Caller, request: pb.GetVideoRequest) -> pb.GetVideoResponse:
    scope = caller.scope
    video = scope.video(request.video)
    outline = stored_outline(caller, video, scope.permitted(video, Level.FIND))
    return pb.GetVideoResponse(video=video_message(scope, video), outline=outline)


def get_shot(caller: Caller, request: pb.GetShotRequest) -> pb.GetShotResponse:
    scope = caller.scope
    return pb.GetShotResponse(shot=shot_fields(scope, np.array([scope.shot(request.shot_id)]))[0])


def get_shots(caller: Caller, request: pb.GetShotsRequest) -> pb.GetShotsResponse:
    if len(request.shot_ids) > MAX_SHOTS:
        raise InvalidInput(f"ask for {MAX_SHOTS:,} shots at most, not {len(request.shot_ids):,}")
    rows = []
    for shot_id in request.shot_ids:
        with suppress(NotFound):
            rows.append(caller.scope.shot(shot_id))
    return pb.GetShotsResponse(shots=shot_fields(caller.scope, np.array(rows, np.intp)))


def get_thumbnail(caller: Caller, request: pb.GetThumbnailRequest) -> pb.GetThumbnailResponse:
    position = request.position if request.HasField("position") else None
    jpeg = serving.thumbnail(caller, request.shot_id, request.width, position)
    return pb.GetThumbnailResponse(jpeg=jpeg)


def get_playback(caller: Caller, request: pb.GetPlaybackRequest) -> pb.GetPlaybackResponse:
    video, reel = serving.reel_of(caller, request.clip, Level.PLAY)
    return pb.GetPlaybackResponse(
        playlist=playlist_path(video, request.clip),
        spans=[piece.source._asdict() for piece in reel.pieces],
    )


def export(caller: Caller, request: pb.ExportRequest) -> Iterator[pb.ExportResponse]:
    plan = plan_export(caller, request)
    videos = len(np.unique(caller.scope.contents.shots.video[plan.rows]))
    summary = pb.ExportSummary(shots=len(plan.rows), videos=videos, shots_left_out=plan.left_out)
    yield pb.ExportResponse(summary=summary)
    with closing(Download(caller, plan)) as download:
        for piece in download:
            yield pb.ExportResponse(data=piece)
