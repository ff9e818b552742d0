"""Correcting the boxes of masks. A manager can uncover nothing that an admin's mask covers."""

from typing import NamedTuple

from sqlalchemy import Connection, Engine

from catalog.database import consistent_read
from catalog.errors import InvalidInput, NotFound, PermissionDenied, Refused, one_of
from catalog.ids import format_id
from catalog.masks import DETECTED, Box, MaskKind, boxes_within
from catalog.spans import clipped
from catalog.videos import Video
from catalog.vocabulary import Span
from indexer.masks.corrections import BoxTrack, Correction, with_clearings
from service.store import masks as store
from service.store.transactions import changing_content
from service.use_cases.actor import Actor
from service.use_cases.managing import closed_by_admins, lock_managed

MOST_BOXES = 40_000  # in one reply
MOST_CORRECTIONS = 5000  # of one video. Managers have their own, so admins always have room


class ShownTrack(NamedTuple):
    whole: BoxTrack
    shown: BoxTrack  # in the window
    cleared_by: int | None


def list_boxes(
    engine: Engine, video: Video, window: Span
) -> tuple[list[ShownTrack], list[Correction]]:
    """The tracks that meet a window, and all the corrections."""
    with consistent_read(engine) as connection:
        tracks = store.load_box_tracks(connection, video.id)
        corrections = store.load_corrections(connection, video.id)
    meeting = (track for track in tracks if clipped([track.span], window))
    shown = [
        ShownTrack(
            track,
            track._replace(boxes=boxes_within(track.boxes, [window])),
            clearing.id if clearing else None,
        )
        for track, clearing in with_clearings(meeting, corrections)
    ]
    if (count := sum(len(track.shown.boxes) for track in shown)) > MOST_BOXES:
        raise InvalidInput(f"that range has {count:,} boxes, over {MOST_BOXES:,}; ask for less")
    return shown, corrections


def draw_box(
    engine: Engine, actor: Actor, video: Video, kind: str, span: Span, box: Box
) -> Correction:
    duration = video.facts.duration
    if span.start >= duration:
        raise InvalidInput(
            f"the range starts at {span.start:g} s, but the video lasts {duration:g} s"
        )
    span = Span(span.start, min(span.end, duration))
    drawn = Correction(one_of("kind of box", DETECTED, kind), span, Box.of(box))
    with changing_content(engine) as connection:
        return _add(connection, actor, video, drawn)


def clear_track(engine: Engine, actor: Actor, video: Video, track_id: int) -> Correction:
    with changing_content(engine) as connection:
        for track in store.load_box_tracks(connection, video.id):
            if track.id == track_id:
                clearing = Correction(track.kind, track.span, track.extent, clears=True)
                return _add(connection, actor, video, clearing)
    raise NotFound(f"this video has no track {track_id}; it may have been mined again")


def remove_correction(engine: Engine, actor: Actor, video: Video, correction_id: int) -> None:
    with changing_content(engine) as connection:
        video = lock_managed(connection, authority := actor.authority(connection), video.id)
        correction = store.find_correction(connection, video.id, correction_id)
        if not (authority.is_admin or correction.by_manager):
            raise PermissionDenied("only an admin may remove an admin's correction")
        if not (authority.is_admin or correction.clears):
            _check_no_admins_mask(connection, video, correction.kind, correction.span)
        store.delete_correction(connection, video.id, correction_id)
        _record(connection, actor, "mask.remove", video, correction)


def _add(connection: Connection, actor: Actor, video: Video, new: Correction) -> Correction:
    video = lock_managed(connection, authority := actor.authority(connection), video.id)
    if new.clears and not authority.is_admin:
        _check_no_admins_mask(connection, video, new.kind, new.span)
    signed = new._replace(by_manager=not authority.is_admin, author=actor.author)
    made = store.load_corrections(connection, video.id)
    if sum(one.by_manager == signed.by_manager for one in made) >= MOST_CORRECTIONS:
        by = "managers" if signed.by_manager else "admins"
        raise Refused(f"a video may have {MOST_CORRECTIONS:,} corrections by {by} at most")
    added = store.add_correction(connection, video.id, signed)
    _record(connection, actor, "mask.clear" if new.clears else "mask.draw", video, added)
    return added


def _check_no_admins_mask(connection: Connection, video: Video, kind: MaskKind, span: Span) -> None:
    for rule, spans in closed_by_admins(connection, video, with_blends=True).items():
        if kind in rule.what and clipped(spans, span):
            raise PermissionDenied("only an admin may clear a box under an administrator's mask")


def _record(
    connection: Connection, actor: Actor, action: str, video: Video, one: Correction
) -> None:
    detail = {"correction": one.id, "kind": one.kind, "span": one.span, "box": one.box}
    actor.record(connection, action, video=format_id(video.id), name=video.name, **detail)
