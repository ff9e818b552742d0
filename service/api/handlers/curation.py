"""shotbase.v1.Curation"""

from dataclasses import asdict
from functools import partial

import numpy as np

from catalog.errors import InvalidInput
from catalog.hierarchy_file import example_name, format_hierarchy, parse_hierarchy
from catalog.ids import format_id
from catalog.spans import overlapped
from catalog.videos import Video
from catalog.vocabulary import Event, Level, Span, parse_event
from retrieval.concept_expression import filed_under
from service.api.caller import Caller
from service.api.handlers.messages import by_falling_id
from service.api.handlers.rules import impact_message
from service.store.pins import StoredPin
from service.use_cases.curating import hierarchy, pins, videos
from service.use_cases.curating.teaching import teach
from service.use_cases.viewing.listings import find_shots, shot_fields
from shotbase.v1 import curation_pb2 as pb

_PREVIEWED_SHOTS = 12


def get_hierarchy(caller: Caller, _request: pb.GetHierarchyRequest) -> pb.GetHierarchyResponse:
    stored = hierarchy.current_hierarchy(caller.library.engine)
    content, pictures = format_hierarchy(stored.hierarchy, stored.version)
    file = pb.HierarchyFile(content=content, examples=pictures)
    is_admin = caller.principal.is_admin  # a manager needs only names, and examples may be clinical
    response = pb.GetHierarchyResponse(version=stored.version, file=file if is_admin else {})
    for concept in stored.hierarchy.concepts:
        response.concepts.add(
            path=concept.path,
            is_tag=concept.is_tag,
            descriptions=concept.descriptions,
            examples=map(example_name, concept.examples) if is_admin else (),
        )
    return response


def apply_hierarchy(caller: Caller, request: pb.ApplyHierarchyRequest) -> pb.ApplyHierarchyResponse:
    file = request.file

    def load_example(name: str) -> bytes:
        if name not in file.examples:
            raise InvalidInput(f'the picture "{name}" was not sent with the hierarchy')
        return file.examples[name]

    parsed = parse_hierarchy(file.content, file.name or "hierarchy", load_example)
    based_on = request.based_on if request.HasField("based_on") else parsed.version
    previewed = parsed.hierarchy.position(request.preview) if request.preview else None
    library = caller.library
    change = hierarchy.apply_hierarchy(
        library.engine,
        library.models,
        library.live,
        caller.actor,
        parsed.hierarchy,
        parsed.renames,
        based_on=based_on,
        is_dry_run=request.dry_run,
    )
    response = hierarchy_change_message(caller, change)
    if previewed is not None:
        ids = change.shots.id[filed_under(parsed.hierarchy, change.shots, previewed)]
        some = ids[np.linspace(0, len(ids) - 1, min(len(ids), _PREVIEWED_SHOTS), dtype=int)]
        scope = caller.anew().scope
        rows = find_shots(scope, list(map(format_id, some.tolist())))
        response.MergeFrom(
            pb.ApplyHierarchyResponse(
                preview_count=len(ids), preview_shots=shot_fields(scope, rows)
            )
        )
    return response


def hierarchy_change_message(
    caller: Caller, change: hierarchy.HierarchyChange
) -> pb.ApplyHierarchyResponse:
    names = {video.id: video.name for video in caller.scope.contents.videos.values()}
    return pb.ApplyHierarchyResponse(
        version=change.version,
        added=change.added,
        removed=change.removed,
        refiled_shots=change.refiled_shots,
        impacts=map(partial(impact_message, names), change.impacts),
    )


def get_refiling(caller: Caller, request: pb.GetRefilingRequest) -> pb.GetRefilingResponse:
    status = hierarchy.refiling_status(caller.library.engine, of_dry_run=request.dry_run)
    return pb.GetRefilingResponse(stage=status.stage, progress=status.progress)


def cancel_refiling(
    caller: Caller, _request: pb.CancelRefilingRequest
) -> pb.CancelRefilingResponse:
    hierarchy.cancel_refiling(caller.library.engine, caller.actor)
    return pb.CancelRefilingResponse()


def train_concept(caller: Caller, request: pb.TrainConceptRequest) -> pb.TrainConceptResponse:
    library = caller.library
    training, present = teach(
        library.engine,
        library.models,
        library.live,
        caller.actor,
        request.concept,
        request.examples,
        request.counter_examples,
        adopt=request.adopt,
    )
    return pb.TrainConceptResponse(
        before=asdict(training.before),
        after=asdict(training.after),
        improved=training.improved,
        present_pictures=int(present.sum()),
        absent_pictures=int((~present).sum()),
    )


def add_pin(caller: Caller, request: pb.AddPinRequest) -> pb.AddPinResponse:
    pin = request.pin
    if not pin.WhichOneof("label"):
        raise InvalidInput("a pin needs a concept or an event")
    video, span = _pinned_range(caller, request)
    label = parse_event(pin.event) if pin.HasField("event") else pin.concept
    pin_id = pins.add_pin(
        caller.library.engine,
        caller.library.models,
        caller.actor,
        video,
        span,
        label,
        present=not pin.absent,
    )

    scope = caller.anew().scope
    pinned = scope.contents.videos.get(video.id)
    rows = scope.contents.rows_of(pinned) if pinned else slice(0, 0)
    is_shown = scope.view.allows(Level.FIND)[rows]  # the pin may have closed some to a manager
    touched = np.flatnonzero(
        overlapped(scope.contents.shots.subset(rows).spans(), [span]) & is_shown
    )
    return pb.AddPinResponse(pin_id=pin_id, shots=shot_fields(scope, rows.start + touched))


def list_pins(caller: Caller, request: pb.ListPinsRequest) -> pb.ListPinsResponse:
    video_ids = pins.pinnable_videos(scope) if (scope := caller.managers_scope) else None
    if request.video:
        video_ids = {caller.scope.whole_managed_video(request.video).id}
    load = partial(pins.list_pins, caller.library.engine, video_ids)
    found, token = by_falling_id(request, load, lambda pin: pin.id)
    return pb.ListPinsResponse(pins=map(_pin_message, found), next_page_token=token)


def remove_pin(caller: Caller, request: pb.RemovePinRequest) -> pb.RemovePinResponse:
    pins.remove_pin(
        caller.library.engine,
        caller.library.models,
        caller.actor,
        caller.managers_scope,
        request.pin_id,
    )
    return pb.RemovePinResponse()


def delete_video(caller: Caller, request: pb.DeleteVideoRequest) -> pb.DeleteVideoResponse:
    library, video = caller.library, caller.scope.whole_managed_video(request.video)
    videos.delete_video(library.files, library.settings, caller.actor, video.id)
    library.live.index.rebuild_soon()
    library.meanings.index.rebuild_soon()
    return pb.DeleteVideoResponse()


def hold_video(caller: Caller, request: pb.HoldVideoRequest) -> pb.HoldVideoResponse:
    videos.hold_video(caller.library.engine, caller.actor, caller.scope.video(request.video))
    return pb.HoldVideoResponse()


def release_video(caller: Caller, request: pb.ReleaseVideoRequest) -> pb.ReleaseVideoResponse:
    videos.release_video(caller.library.engine, caller.actor, caller.scope.video(request.video))
    return pb.ReleaseVideoResponse()


def _pin_message(stored: StoredPin) -> pb.Pin:
    label = stored.pin.label
    return pb.Pin(
        pin_id=stored.id,
        video=format_id(stored.video_id),
        video_name=stored.video_name,
        **stored.pin.span._asdict(),
        event=label if isinstance(label, Event) else None,
        concept=stored.concept,
        absent=not stored.pin.present,
        author=stored.author,
        added=stored.added,
    )


def _pinned_range(caller: Caller, request: pb.AddPinRequest) -> tuple[Video, Span]:
    scope, pin = caller.scope, request.pin
    if not request.shot_id:
        video = scope.whole_managed_video(pin.video)
        end = min(pin.end, video.facts.duration) if pin.HasField("end") else video.facts.duration
        return video, Span(pin.start, end)
    if pin.video or pin.start or pin.HasField("end"):
        raise InvalidInput("pin either a shot, or a range of a video")
    shots, row = scope.contents.shots, scope.shot(request.shot_id)
    span = Span(float(shots.start[row]), float(shots.end[row]))
    return scope.whole_managed_video(format_id(int(shots.video[row]))), span
