"""shotbase.v1.Masks"""

from collections.abc import Iterable

from catalog.masks import Box
from catalog.videos import Video
from catalog.vocabulary import Level
from indexer.masks.corrections import Correction
from service.api.caller import Caller
from service.api.handlers.messages import optional
from service.use_cases.curating import masks
from service.use_cases.viewing.playback import window_of
from shotbase.v1 import masks_pb2 as pb


def list_boxes(caller: Caller, request: pb.ListBoxesRequest) -> pb.ListBoxesResponse:
    video, window = (
        _video(caller, request.video),
        window_of(request.start, optional(request, "end")),
    )
    tracks, corrections = masks.list_boxes(caller.library.engine, video, window)
    return pb.ListBoxesResponse(
        examined=sorted(video.examined),
        tracks=[
            pb.MaskTrack(
                track_id=whole.id,
                kind=whole.kind,
                extent=_box_message([*whole.span, *whole.extent]),
                boxes=map(_box_message, shown.boxes.tolist()),
                cleared_by=cleared_by,
            )
            for whole, shown, cleared_by in tracks
        ],
        corrections=map(_correction_message, corrections),
    )


def draw_box(caller: Caller, request: pb.DrawBoxRequest) -> pb.MaskCorrection:
    video, given = _video(caller, request.video), request.box
    span = window_of(given.start, optional(given, "end"))
    box = Box(given.left, given.top, given.right, given.bottom)
    return _correction_message(
        masks.draw_box(caller.library.engine, caller.actor, video, request.kind, span, box)
    )


def clear_track(caller: Caller, request: pb.ClearTrackRequest) -> pb.MaskCorrection:
    video = _video(caller, request.video)
    return _correction_message(
        masks.clear_track(caller.library.engine, caller.actor, video, request.track_id)
    )


def remove_correction(
    caller: Caller, request: pb.RemoveCorrectionRequest
) -> pb.RemoveCorrectionResponse:
    video = _video(caller, request.video)
    masks.remove_correction(caller.library.engine, caller.actor, video, request.correction_id)
    return pb.RemoveCorrectionResponse()


def _video(caller: Caller, name: str) -> Video:
    caller.require_manager()
    return caller.scope.whole_managed_video(name, Level.PLAY)


def _box_message(values: Iterable[float]) -> pb.TimedBox:
    start, end, left, top, right, bottom = values
    return pb.TimedBox(start=start, end=end, left=left, top=top, right=right, bottom=bottom)


def _correction_message(one: Correction) -> pb.MaskCorrection:
    return pb.MaskCorrection(
        correction_id=one.id,
        kind=one.kind,
        box=_box_message([*one.span, *one.box]),
        clears=one.clears,
        author=one.author,
    )
