"""Where uploads are kept, each in a folder that its content hash names, and how far they are."""

from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, func, insert, select, update

from catalog import ids
from catalog.database import hold, take
from catalog.schema.jobs import resumable_uploads as rows
from catalog.settings import Settings
from catalog.storage.interface import storage_of
from catalog.storage.locations import Location
from service.store.drafts import ABANDONED_SECONDS
from service.store.files import UPLOADS, file_state, is_content_hash
from service.store.sources import GONE, confirm_source, source_at

_IS_LIVE = rows.c.touched > func.now() - timedelta(seconds=ABANDONED_SECONDS - 3600)  # as its draft


class Arrival(NamedTuple):
    """A resumable upload."""

    id: int
    size: int
    received: int = 0
    job_id: int | None = None


def local_uploads(settings: Settings) -> Path:
    return (settings.data / UPLOADS).resolve()


def upload_folder(settings: Settings) -> Location:
    """For new ones."""
    return settings.storage / UPLOADS if settings.storage else local_uploads(settings)


def upload_folders(settings: Settings) -> list[Location]:
    """Earlier uploads stay in the data folder until they are moved."""
    return list(dict.fromkeys([local_uploads(settings), upload_folder(settings)]))


def kept_files(folder: Location) -> Iterator[Location]:
    """Not those that are still arriving."""
    storage = storage_of(folder)
    for kept in storage.children(folder):
        if is_content_hash(kept.name):
            yield from storage.children(kept)


def hold_upload(connection: Connection, content_hash: str) -> None:
    """While the library's copy of this content is kept, moved or discarded."""
    hold(connection, ~ids.video_id(content_hash))


def take_upload(connection: Connection, content_hash: str) -> None:
    """The same for a `session`, since copying it may take minutes."""
    take(connection, ~ids.video_id(content_hash))


def note_copied(connection: Connection, path: Location) -> None:
    """The file is a checked copy of the one that its row was made for."""
    if (source := source_at(connection, path)) and source.state != GONE:
        confirm_source(connection, source._replace(state=file_state(path)))


def add_arrival(connection: Connection, arrival: Arrival, sender: str, said: object) -> None:
    connection.execute(insert(rows).values(**arrival._asdict(), sender=sender, said=said))


def count_arriving(connection: Connection, sender: str) -> int:
    counted = select(func.count()).where(rows.c.sender == sender, rows.c.job_id.is_(None), _IS_LIVE)
    return connection.execute(counted).scalar_one()


def claim_arrival(connection: Connection, upload_id: int, sender: str) -> tuple[Arrival, bool]:
    """And whether it is now locked for this transaction. It waits for no other."""
    columns = (rows.c[name] for name in Arrival._fields)
    query = select(*columns).filter_by(id=upload_id, sender=sender).where(_IS_LIVE)
    claimed = connection.execute(query.with_for_update(skip_locked=True)).first()
    if (row := claimed or connection.execute(query).first()) is None:
        raise ids.missing("upload", ids.format_id(upload_id))
    return Arrival(*row), claimed is not None


def said_of(connection: Connection, upload_id: int) -> Any:
    return connection.scalar(select(rows.c.said).filter_by(id=upload_id))


def save_arrival(connection: Connection, arrival: Arrival) -> None:
    emptied: dict[str, Any] = {"said": {}} if arrival.job_id else {}
    values = arrival._asdict() | emptied | {"touched": func.now()}
    connection.execute(update(rows).filter_by(id=arrival.id).values(values))


def delete_arrival(connection: Connection, upload_id: int, sender: str) -> None:
    """Once any part that is being written is stored."""
    if not connection.execute(delete(rows).filter_by(id=upload_id, sender=sender)).rowcount:
        raise ids.missing("upload", ids.format_id(upload_id))


def delete_stale_arrivals(connection: Connection) -> None:
    connection.execute(delete(rows).where(~_IS_LIVE))
