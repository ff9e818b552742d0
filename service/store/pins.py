"""The pins' rows."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from catalog.errors import NotFound
from catalog.schema.concepts import concepts
from catalog.schema.videos import pins
from catalog.shots import Pin
from catalog.vocabulary import Event, Span
from service.store.hierarchy import StoredHierarchy


class StoredPin(NamedTuple):
    id: int
    video_id: int
    pin: Pin
    author: str
    added: datetime


def load_pins(connection: Connection, video_id: int | None = None) -> list[StoredPin]:
    """Of one video or of all, oldest first."""
    query = select(pins, concepts.c.position).outerjoin(concepts).order_by(pins.c.id)
    if video_id is not None:
        query = query.where(pins.c.video_id == video_id)
    loaded = []
    for row in connection.execute(query):
        label = Event(row.event) if row.event else row.position
        pin = Pin(Span(row.start, row.end), label, row.present)
        loaded.append(StoredPin(row.id, row.video_id, pin, row.author, row.added))
    return loaded


def add_pin(
    connection: Connection, stored: StoredHierarchy, video_id: int, pin: Pin, author: str
) -> int:
    label: dict[str, object] = (
        {"event": pin.label}
        if isinstance(pin.label, Event)
        else {"concept_id": int(stored.ids[pin.label])}
    )
    row = {"video_id": video_id, "present": pin.present, "author": author, **pin.span._asdict()}
    return int(connection.execute(insert(pins).returning(pins.c.id), row | label).scalar_one())


def pinned_video(connection: Connection, pin_id: int) -> int:
    video_id = connection.scalar(select(pins.c.video_id).filter_by(id=pin_id))
    if video_id is None:
        raise NotFound(f"no pin {pin_id}")
    return int(video_id)


def delete_pin(connection: Connection, pin_id: int) -> None:
    connection.execute(delete(pins).filter_by(id=pin_id))
