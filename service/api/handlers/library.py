"""shotbase.v1.Library"""

from collections.abc import Generator, Iterator
from contextlib import closing
from urllib.parse import urlencode

import numpy as np

from catalog.errors import InvalidInput
from catalog.hierarchy import ROOT
from catalog.ids import format_id
from catalog.vocabulary import Level
from retrieval import browse as browsing
from service.api.caller import Caller
from service.api.handlers.messages import clip_of, optional, video_messages
from service.api.handlers.search import search_of, write_results
from service.use_cases.exporting import download as downloading
from service.use_cases.exporting.footage import Chunk
from service.use_cases.exporting.plans import Exporter, Plan
from service.use_cases.exporting.shot_lists import Pick
from service.use_cases.viewing import listings, playback
from service.use_cases.viewing.listings import shot_fields
from service.use_cases.viewing.outlines import watched_outline
from service.use_cases.viewing.transcripts import TrackChoice
from shotbase.v1 import library_pb2 as pb
from shotbase.v1 import search_pb2

MAX_BATCH = 100

_REPRESENTATIVES = 4


def search(caller: Caller, request: search_pb2.SearchRequest) -> search_pb2.SearchResponse:
    scope = caller.scope
    results = caller.library.searcher.search(scope, caller.actor, search_of(request))
    return write_results(scope, results, search_pb2.SearchResponse())


def search_batch(
    caller: Caller, request: search_pb2.SearchBatchRequest
) -> search_pb2.SearchBatchResponse:
    return _search_all(caller, request, counted=1)


def search_stream(
    caller: Caller, requests: Iterator[search_pb2.SearchBatchRequest]
) -> Iterator[search_pb2.SearchBatchResponse]:
    for request in requests:
        yield _search_all(caller.anew(), request, counted=0)


def _search_all(
    caller: Caller, request: search_pb2.SearchBatchRequest, counted: int
) -> search_pb2.SearchBatchResponse:
    if len(request.searches) > MAX_BATCH:
        raise InvalidInput(f"a batch holds {MAX_BATCH} searches at most")
    scope, searches = caller.scope, list(map(search_of, request.searches))
    caller.count(max(len(searches), 1) - counted)
    response = search_pb2.SearchBatchResponse()
    for results in caller.library.searcher.search_all(scope, caller.actor, searches):
        write_results(scope, results, response.results.add())
    return response


def browse(caller: Caller, request: pb.BrowseRequest) -> pb.BrowseResponse:
    scope = caller.scope
    hierarchy = scope.contents.hierarchy
    position = hierarchy.position(request.concept) if request.concept else ROOT
    count = request.representatives if request.HasField("representatives") else _REPRESENTATIVES

    def message(node: browsing.BrowsedNode) -> pb.Node:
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
    library, scope = caller.library, caller.scope
    wanted = listings.VideoFilter(*(getattr(request, f) for f in listings.VideoFilter._fields))
    videos, token, total = listings.list_videos(
        library.engine, library.settings, scope, wanted, request.page_size, request.page_token
    )
    messages = video_messages(library, scope, videos)
    return pb.ListVideosResponse(videos=messages, next_page_token=token, total=total)


def get_video(caller: Caller, request: pb.GetVideoRequest) -> pb.GetVideoResponse:
    scope = caller.scope
    video = scope.video(request.video)
    outline = watched_outline(caller.library.engine, scope, video)
    [message] = video_messages(caller.library, scope, [video])
    return pb.GetVideoResponse(video=message, outline=outline)


def get_shot(caller: Caller, request: pb.GetShotRequest) -> pb.GetShotResponse:
    scope = caller.scope
    return pb.GetShotResponse(shot=shot_fields(scope, np.array([scope.shot(request.shot_id)]))[0])


def get_shots(caller: Caller, request: pb.GetShotsRequest) -> pb.GetShotsResponse:
    rows = listings.find_shots(caller.scope, request.shot_ids)
    return pb.GetShotsResponse(shots=shot_fields(caller.scope, rows))


def get_thumbnail(caller: Caller, request: pb.GetThumbnailRequest) -> pb.GetThumbnailResponse:
    wanted = request.shot_id, request.width, optional(request, "position")
    jpeg = playback.thumbnail(caller.library.files, caller.scope, caller.actor, *wanted)
    return pb.GetThumbnailResponse(jpeg=jpeg)


def get_playback(caller: Caller, request: pb.GetPlaybackRequest) -> pb.GetPlaybackResponse:
    """The address grants nothing: each request to it is checked anew."""
    video, reel = playback.reel_of(
        caller.library.engine, caller.scope, clip_of(request.clip), Level.PLAY
    )
    limits = {key.name: value for key, value in request.clip.ListFields() if key.name != "video"}
    folder, query = f"/media/videos/{format_id(video.id)}", urlencode(limits)
    return pb.GetPlaybackResponse(
        playlist=f"{folder}/playlist.m3u8?{query}".rstrip("?"),
        master_playlist=f"{folder}/master.m3u8?{query}".rstrip("?"),
        spans=[piece.source._asdict() for piece in reel.pieces],
    )


def export(caller: Caller, request: pb.ExportRequest) -> Iterator[pb.ExportResponse]:
    plan = plan_export(caller, request)
    videos = len(np.unique(caller.scope.contents.shots.video[plan.rows]))
    summary = pb.ExportSummary(shots=len(plan.rows), videos=videos, shots_left_out=plan.left_out)
    yield pb.ExportResponse(summary=summary)
    with closing(download(caller, plan)) as chunks:
        for data, progress in chunks:
            yield pb.ExportResponse(data=data, progress=progress)


def plan_export(caller: Caller, request: pb.ExportRequest) -> Plan:
    library, kind, topic = caller.library, request.format or "mp4", request.topic or "1"
    exporter = Exporter(library.files, caller.scope, caller.actor)
    match request.WhichOneof("subject"):
        case "clip":
            return exporter.of_clip(clip_of(request.clip), kind)
        case "transcript":
            choice = TrackChoice(request.transcript.track, request.transcript.language)
            clip = clip_of(request.transcript.clip)
            return exporter.of_transcript(clip, choice, request.format or "srt")
        case "search":
            return exporter.of_search(library.searcher, search_of(request.search), kind, topic)
        case "basket":
            return exporter.of_basket(list(map(_pick_of, request.basket.picks)), kind, topic)
    raise InvalidInput("an export needs a clip, a transcript, a search or a basket")


def _pick_of(pick: pb.Basket.Pick) -> Pick:
    said = playback.window_of(pick.said.start, pick.said.end) if pick.HasField("said") else None
    return Pick(pick.shot_id, pick.thread, pick.picked, said)


def download(caller: Caller, plan: Plan) -> Generator[Chunk, None, None]:
    scratch = caller.library.settings.data
    return downloading.download(plan, caller.scope, lambda: caller.anew().scope, scratch)
