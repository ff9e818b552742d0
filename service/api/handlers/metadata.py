"""shotbase.v1.Metadata"""

from collections.abc import Mapping
from datetime import datetime

from catalog.errors import NotFound
from catalog.tables import decoded, encoding_of
from catalog.videos import Changes
from service.api.caller import Caller
from service.api.handlers.collections import effect_message
from service.api.handlers.messages import moment_of, video_messages
from service.use_cases.curating.air_times import Calendar
from service.use_cases.curating.metadata_sheet import read_sheet
from service.use_cases.curating.videos import change_metadata, rehearse_metadata
from shotbase.v1 import metadata_pb2 as pb
from shotbase.v1.collections_pb2 import MoveEffect
from shotbase.v1.types_pb2 import Video


def set_metadata(caller: Caller, request: pb.SetMetadataRequest) -> pb.SetMetadataResponse:
    changes: dict[str, str | datetime | None] = {
        name: getattr(request, name)
        for name in ("title", "collection", "channel")
        if request.HasField(name)
    }
    if request.HasField("air_time"):
        changes["air_time"] = moment_of(request, "air_time")
    elif request.clear_air_time:
        changes["air_time"] = None
    videos, effect = _apply(caller, request, {caller.scope.video(request.video).id: changes})
    return pb.SetMetadataResponse(video=videos[0] if videos else None, effect=effect)


def import_metadata(caller: Caller, request: pb.ImportMetadataRequest) -> pb.ImportMetadataResponse:
    name = request.file_name[:200] or "metadata"
    calendar = Calendar.of(request.date_order, request.time_zone)
    encoding = request.encoding or encoding_of(request.content, name)
    sheet = read_sheet(caller.scope, decoded(request.content, name, encoding), name, calendar)
    if sheet.unknown_videos and not request.skip_unknown:
        video, line = next(iter(sheet.unknown_videos.items()))
        raise NotFound(
            f'{name}:{line}: no video "{video[:200]}". Correct the row, or have it skipped. '
            "On the command line, --skip-unknown passes over it."
        )
    is_certain = request.encoding or encoding.lower().startswith(("ascii", "utf"))
    videos, effect = _apply(caller, request, sheet.changes)
    return pb.ImportMetadataResponse(
        assumed_encoding="" if is_certain else encoding,
        videos=videos,
        effect=effect,
        ignored_columns=sheet.ignored_columns,
        unknown_videos=list(sheet.unknown_videos),
    )


def _apply(
    caller: Caller,
    request: pb.SetMetadataRequest | pb.ImportMetadataRequest,
    changes: Mapping[int, Changes],
) -> tuple[list[Video], MoveEffect]:
    engine, before = caller.library.engine, caller.scope
    if request.dry_run:
        effect, scope = rehearse_metadata(engine, before, changes), before
    else:
        effect = change_metadata(engine, caller.actor, changes, lift_denies=request.lift_denies)
        scope = caller.anew().scope
    videos = filter(scope.shot_count, filter(None, map(scope.contents.videos.get, changes)))
    return video_messages(caller.library, scope, list(videos)), effect_message(before, effect)
