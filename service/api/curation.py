"""shotbase.v1.Curation"""

from dataclasses import asdict

import numpy as np

from catalog.errors import InvalidInput
from catalog.hierarchy_file import format_hierarchy, parse_hierarchy
from catalog.ids import format_id
from catalog.videos import Video
from catalog.vocabulary import Event, Span, parse_event
from indexer.pins import overlapped
from service.admin.messages import impact_message
from service.admin.paging import last_id, page_size
from service.api.messages import shot_fields
from service.caller import Caller
from service.curation import hierarchy_change, video_changes
from service.curation.teaching import teach
from service.store import refiling_status
from service.store.hierarchy import load_hierarchy
from service.store.pins import StoredPin, latest_pins
from shotbase.v1 import curation_pb2 as pb


def get_hierarchy(caller: Caller, _request: pb.GetHierarchyRequest) -> pb.GetHierarchyResponse:
    with caller.library.engine.connect() as connection:
        stored = load_hierarchy(connection)
    content, pictures = format_hierarchy(stored.hierarchy, stored.version)
    file = pb.HierarchyFile(content=content, examples=pictures)
    response = pb.GetHierarchyResponse(version=stored.version, file=file)
    for concept in stored.hierarchy.concepts:
        response.concepts.add(
            path=concept.path, is_tag=concept.is_tag, descriptions=concept.descriptions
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
    change = hierarchy_change.apply_hierarchy(
        caller, parsed.hierarchy, parsed.renames, based_on=based_on, is_dry_run=request.dry_run
    )
    return pb.ApplyHierarchyResponse(
        version=change.version,
        added=change.added,
        removed=change.removed,
        refiled_shots=change.refiled_shots,
        impacts=map(impact_message, change.impacts),
    )


def get_refiling(caller: Caller, request: pb.GetRefilingRequest) -> pb.GetRefilingResponse:
    with caller.library.engine.connect() as connection:
        status = refiling_status.load_status(connection, of_dry_run=request.dry_run)
    if status is None:
        return pb.GetRefilingResponse()
    return pb.GetRefilingResponse(stage=status.stage, progress=status.fraction)


def cancel_refiling(
    caller: Caller, _request: pb.CancelRefilingRequest
) -> pb.CancelRefilingResponse:
    with caller.library.engine.begin() as connection:
        refiling_status.cancel(connection)
        caller.record(connection, "hierarchy.cancel")
    return pb.CancelRefilingResponse()


def train_concept(caller: Caller, request: pb.TrainConceptRequest) -> pb.TrainConceptResponse:
    training, present = teach(
        caller, request.concept, request.examples, request.counter_examples, adopt=request.adopt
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
    pin_id = video_changes.add_pin(caller, video, span, label, present=not pin.absent)

    scope = caller.anew().scope
    rows = scope.contents.rows_of(scope.video(format_id(video.id)))
    shots = scope.contents.shots.subset(rows)
    touched = np.flatnonzero(overlapped(shots.spans(), [span]))
    return pb.AddPinResponse(pin_id=pin_id, shots=shot_fields(scope, rows.start + touched))


def list_pins(caller: Caller, request: pb.ListPinsRequest) -> pb.ListPinsResponse:
    video_id = caller.scope.video(request.video).id if request.video else None
    size = page_size(request.page_size)
    with caller.library.engine.connect() as connection:
        found = latest_pins(connection, video_id, size + 1, last_id(request.page_token))
    return pb.ListPinsResponse(
        pins=map(_pin_message, found[:size]),
        next_page_token=str(found[size - 1].id) if len(found) > size else "",
    )


def remove_pin(caller: Caller, request: pb.RemovePinRequest) -> pb.RemovePinResponse:
    video_changes.remove_pin(caller, request.pin_id)
    return pb.RemovePinResponse()


def delete_video(caller: Caller, request: pb.DeleteVideoRequest) -> pb.DeleteVideoResponse:
    video_changes.delete_video(caller, caller.scope.video(request.video))
    return pb.DeleteVideoResponse()


def release_video(caller: Caller, request: pb.ReleaseVideoRequest) -> pb.ReleaseVideoResponse:
    video_changes.release_video(caller, caller.scope.video(request.video))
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
        video = scope.video(pin.video)
        end = min(pin.end, video.facts.duration) if pin.HasField("end") else video.facts.duration
        return video, Span(pin.start, end)
    if pin.video or pin.start or pin.HasField("end"):
        raise InvalidInput("pin either a shot, or a range of a video")
    shots, row = scope.contents.shots, scope.shot(request.shot_id)
    span = Span(float(shots.start[row]), float(shots.end[row]))
    return scope.contents.videos[int(shots.video[row])], span
