"""The pins' rows."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, delete, func, insert, select, update

from catalog.errors import NotFound
from catalog.schema.concepts import concepts
from catalog.schema.videos import pins, videos
from catalog.shots import Pin, Pins
from catalog.vocabulary import Event, Span
from service.store.hierarchy import StoredHierarchy


class StoredPin(NamedTuple):
    id: int
    video_id: int
    video_name: str
    pin: Pin
    concept: str | None  # its path, unless the label is an event
    author: str
    added: datetime
    by_manager: bool = False


def load_pins(
    connection: Connection, video_id: int | None = None, *, among: Collection[int] | None = None
) -> list[StoredPin]:
    """Of one video, of some or of all, oldest first."""
    return _read(
        connection, _pins_of(among if video_id is None else [video_id]).order_by(pins.c.id)
    )


def by_video(stored: Iterable[StoredPin]) -> Pins:
    pins_of = defaultdict(list)
    for one in stored:
        pins_of[one.video_id].append(one.pin)
    return dict(pins_of)


def latest_pins(
    connection: Connection, video_ids: Collection[int] | None, limit: int, before: int | None
) -> list[StoredPin]:
    """Of some videos, or of all."""
    query = _pins_of(video_ids).order_by(pins.c.id.desc()).limit(limit)
    return _read(connection, query if before is None else query.where(pins.c.id < before))


def add_pin(
    connection: Connection,
    stored: StoredHierarchy,
    video_id: int,
    pin: Pin,
    author: str,
    *,
    by_manager: bool = False,
) -> int:
    """A pin on the same label and range is changed, and keeps its id. Lock the video first."""
    label: dict[str, object] = (
        {"event": pin.label}
        if isinstance(pin.label, Event)
        else {"concept_id": int(stored.ids[pin.label])}
    )
    subject = {"video_id": video_id, **pin.span._asdict(), **label}
    known = connection.scalar(select(pins.c.id).filter_by(**subject))
    target = insert(pins).values(subject) if known is None else update(pins).filter_by(id=known)
    write = target.values(
        present=pin.present,
        author=author,
        by_manager=by_manager,
        added=func.now(),
        opens_start=None,
        opens_end=None,
    )
    return int(connection.execute(write.returning(pins.c.id)).scalar_one())


def find_pin(connection: Connection, pin_id: int) -> StoredPin:
    if found := _read(connection, _pins_of(None).where(pins.c.id == pin_id)):
        return found[0]
    raise NotFound(f"no pin {pin_id}")


def delete_pin(connection: Connection, pin_id: int) -> None:
    connection.execute(delete(pins).filter_by(id=pin_id))


def _pins_of(video_ids: Collection[int] | None) -> Select[Any]:
    named = pins.join(videos).outerjoin(concepts)
    query = select(pins, videos.c.name, concepts.c.position, concepts.c.path).select_from(named)
    return query if video_ids is None else query.where(pins.c.video_id.in_(video_ids))


def _read(connection: Connection, query: Select[Any]) -> list[StoredPin]:
    found = []
    for row in connection.execute(query):
        label = Event(row.event) if row.event else row.position
        narrower = None if row.opens_start is None else Span(row.opens_start, row.opens_end)
        pin = Pin(Span(row.start, row.end), label, row.present, narrower)
        found.append(
            StoredPin(
                row.id, row.video_id, row.name, pin, row.path, row.author, row.added, row.by_manager
            )
        )
    return found


def stretch_pins(connection: Connection, video_id: int, duration: float) -> None:
    """A video that is mined again may grow. Pins that reached its end then close the rest too."""
    old = select(videos.c.duration).filter_by(id=video_id).scalar_subquery()
    reaching = (
        update(pins).filter_by(video_id=video_id).where(pins.c.end >= old, pins.c.end < duration)
    )
    opens = {
        f"opens_{end}": func.coalesce(pins.c[f"opens_{end}"], pins.c[end]) for end in Span._fields
    }
    connection.execute(reaching.values(end=duration, **opens))
