"""People's labels on stretches of videos. A manager's can only add to what a shot may show."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, nullcontext

import numpy as np
from sqlalchemy import Connection, Engine

from acl.authority import Authority
from catalog.errors import InvalidInput, NotFound, PermissionDenied, Refused
from catalog.hierarchy import Hierarchy
from catalog.ids import format_id
from catalog.shots import Pin
from catalog.spans import covered
from catalog.videos import Video
from catalog.vocabulary import Event, Span
from retrieval.scope import Scope
from service.store import pins, videos
from service.store.segments import load_shot_table
from service.store.transactions import changing_content
from service.use_cases.actor import Actor
from service.use_cases.managing import closed_by_admins, lock_managed
from service.use_cases.models import Models


def add_pin(
    engine: Engine,
    models: Models,
    actor: Actor,
    video: Video,
    span: Span,
    label: Event | str,
    present: bool,
) -> int:
    """A label that is not an event is a concept's path. The video is re-filed at once."""
    if not 0 <= span.start < min(span.end, video.facts.duration):
        raise InvalidInput(
            f"the range from {span.start:g} to {span.end:g} s holds nothing of "
            f'"{video.name}", which lasts {video.facts.duration:g} s'
        )
    with changing_content(engine) as connection:
        video = lock_managed(connection, authority := actor.authority(connection), video.id)
        filer = models.filer(connection)
        known = label if isinstance(label, Event) else filer.stored.hierarchy.position(label)
        pin = Pin(span, known, present)
        others, hierarchy = pins.load_pins(connection, video.id), filer.stored.hierarchy
        _check_agrees(hierarchy, pin, others)
        by_manager = not authority.is_admin
        with (
            _only_adding(connection, hierarchy, video, pin, others) if by_manager else nullcontext()
        ):
            pin_id = pins.add_pin(
                connection, filer.stored, video.id, pin, actor.author, by_manager=by_manager
            )
            filer.refile(connection, video)
        actor.record(connection, "pin.add", **_described(pins.find_pin(connection, pin_id)))
    return pin_id


def remove_pin(
    engine: Engine, models: Models, actor: Actor, scope: Scope | None, pin_id: int
) -> None:
    """`scope` is a manager's."""
    with changing_content(engine) as connection:
        authority, stored = actor.authority(connection), pins.find_pin(connection, pin_id)
        if scope and stored.video_id not in pinnable_videos(scope):
            raise NotFound(f"no pin {pin_id}")
        videos.lock_known_video(connection, stored.video_id)
        with (
            nullcontext() if authority.is_admin else _opening_nothing(connection, authority, stored)
        ):
            pins.delete_pin(connection, pin_id)
            if video := videos.find_video(connection, stored.video_id):  # else absent or deleted
                models.filer(connection).refile(connection, video)
        actor.record(connection, "pin.remove", **_described(stored))


def pinnable_videos(scope: Scope) -> set[int]:
    """A manager's videos that hide nothing from them, since a pin tells what its range shows."""
    return {video.id for video in scope.managed_videos if scope.shows_whole(video)}


@contextmanager
def _only_adding(
    connection: Connection,
    hierarchy: Hierarchy,
    video: Video,
    new: Pin,
    others: Iterable[pins.StoredPin],
) -> Iterator[None]:
    """A deny that an administrator writes later must find all that it would have found."""
    replaced = (old for old in others if (old.pin.label, old.pin.span) == (new.label, new.span))
    if not new.present or not all(old.by_manager for old in replaced):
        raise PermissionDenied("only an admin may pin a label as absent, or replace an admin's pin")
    before = load_shot_table(connection, hierarchy, [video])
    yield
    after = load_shot_table(connection, hierarchy, [video])
    for name in ("possible_concepts", "possible_events"):
        if (getattr(before, name) & ~getattr(after, name)).any():
            raise PermissionDenied("this pin would rule out another label, which only an admin may")


@contextmanager
def _opening_nothing(
    connection: Connection, authority: Authority, stored: pins.StoredPin
) -> Iterator[None]:
    video = lock_managed(connection, authority, stored.video_id)
    if not pins.find_pin(connection, stored.id).by_manager:
        raise PermissionDenied("only an admin may remove an admin's pin")
    before = closed_by_admins(connection, video)
    yield
    after = closed_by_admins(connection, video)
    for rule, spans in before.items():
        if spans and not covered(np.array(spans), after.get(rule, [])).all():
            raise PermissionDenied("an administrator's deny rests on this pin")


def _check_agrees(hierarchy: Hierarchy, new: Pin, others: Iterable[pins.StoredPin]) -> None:
    """One of the same label and range is no contradiction: the new pin replaces it."""
    for other in others:
        old = other.pin
        if old.present == new.present or (old.label, old.span) == (new.label, new.span):
            continue
        present, absent = (new.label, old.label) if new.present else (old.label, new.label)
        if isinstance(present, Event) or isinstance(absent, Event):
            is_excluded = present is absent
        else:
            is_excluded = bool(hierarchy.subtree(absent)[present])
        if is_excluded and old.span.start < new.span.end and new.span.start < old.span.end:
            raise Refused(
                f"pin {other.id} says that {other.concept or old.label} is "
                f"{'present' if old.present else 'absent'} from {old.span.start:g} to "
                f"{old.span.end:g} s. Remove it first, or choose a range outside it."
            )


def _described(stored: pins.StoredPin) -> dict[str, object]:
    return {
        "pin": stored.id,
        "video": format_id(stored.video_id),
        "name": stored.video_name,
        "span": stored.pin.span,
        "label": stored.concept or stored.pin.label,
        "present": stored.pin.present,
    }


def list_pins(
    engine: Engine, video_ids: Collection[int] | None, limit: int, before: int | None
) -> list[pins.StoredPin]:
    with engine.connect() as connection:
        return pins.latest_pins(connection, video_ids, limit, before)
