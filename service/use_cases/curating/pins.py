"""An administrator's labels on stretches of videos."""

from collections.abc import Iterable

from sqlalchemy import Engine

from catalog.errors import InvalidInput, Refused
from catalog.hierarchy import Hierarchy
from catalog.ids import format_id
from catalog.shots import Pin
from catalog.videos import Video
from catalog.vocabulary import Event, Span
from service.store import pins, videos
from service.store.transactions import changing_content
from service.use_cases.actor import Actor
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
        video = videos.lock_video(connection, video.id)
        filer = models.filer(connection)
        known = label if isinstance(label, Event) else filer.stored.hierarchy.position(label)
        pin = Pin(span, known, present)
        _check_agrees(filer.stored.hierarchy, pin, pins.load_pins(connection, video.id))
        pin_id = pins.add_pin(connection, filer.stored, video.id, pin, actor.name)
        filer.refile(connection, video)
        actor.record(connection, "pin.add", **_described(pins.find_pin(connection, pin_id)))
    return pin_id


def remove_pin(engine: Engine, models: Models, actor: Actor, pin_id: int) -> None:
    with changing_content(engine) as connection:
        stored = pins.find_pin(connection, pin_id)
        videos.lock_known_video(connection, stored.video_id)
        pins.delete_pin(connection, pin_id)
        if video := videos.find_video(connection, stored.video_id):  # else it is absent or deleted
            models.filer(connection).refile(connection, video)
        actor.record(connection, "pin.remove", **_described(stored))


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
    engine: Engine, video_id: int | None, limit: int, before: int | None
) -> list[pins.StoredPin]:
    with engine.connect() as connection:
        return pins.latest_pins(connection, video_id, limit, before)
