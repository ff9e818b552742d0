"""shotbase.v1.Library"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from catalog.errors import InvalidInput
from catalog.hierarchy import ROOT
from catalog.ids import format_id
from catalog.vocabulary import Level
from retrieval import browse as browsing
from service import media
from service.api.messages import shot_fields, video_message
from service.caller import Caller
from service.exports import exported
from service.media_addresses import playlist_path
from service.outlines import stored_outline
from service.search.answers import answer
from shotbase.v1 import library_pb2 as pb
from shotbase.v1 import search_pb2

MAX_BATCH = 100
MAX_VIDEOS_PER_PAGE = 1000

_REPRESENTATIVES = 4
_CHUNK_BYTES = 1 << 20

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
    name, _, video_id = request.page_token.rpartition("/")
    found = list(islice(scope.videos(start=(name, video_id)), size + 1))
    return pb.ListVideosResponse(
        videos=[video_message(scope, video) for video in found[:size]],
        next_page_token=f"{found[-1].name}/{format_id(found[-1].id)}" if len(found) > size else "",
    )


def get_video(caller: Caller, request: pb.GetVideoRequest) -> pb.GetVideoResponse:
    scope = caller.scope
    video = scope.video(request.video)
    outline = stored_outline(caller, video, scope.permitted(video, Level.FIND))
    return pb.GetVideoResponse(video=video_message(scope, video), outline=outline)


def get_shot(caller: Caller, request: pb.GetShotRequest) -> pb.GetShotResponse:
    scope = caller.scope
    return pb.GetShotResponse(shot=shot_fields(scope, np.array([scope.shot(request.shot_id)]))[0])


def get_thumbnail(caller: Caller, request: pb.GetThumbnailRequest) -> pb.GetThumbnailResponse:
    position = request.position if request.HasField("position") else None
    jpeg = media.thumbnail(caller, request.shot_id, request.width, position)
    return pb.GetThumbnailResponse(jpeg=jpeg)


def get_playback(caller: Caller, request: pb.GetPlaybackRequest) -> pb.GetPlaybackResponse:
    video, reel = media.reel_of(caller, request.clip, Level.PLAY)
    return pb.GetPlaybackResponse(
        playlist=playlist_path(video, request.clip),
        spans=[piece.source._asdict() for piece in reel.pieces],
    )


def export(caller: Caller, request: pb.ExportRequest) -> Iterator[pb.ExportResponse]:
    with exported(caller, request.clip, request.format or "mp4") as file:
        while data := file.read(_CHUNK_BYTES):
            yield pb.ExportResponse(data=data)
