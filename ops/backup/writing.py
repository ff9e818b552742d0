"""Making a backup, while servers and workers go on."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from sqlalchemy import Connection

from catalog.database import consistent_read, lift_time_limit
from catalog.errors import InvalidInput, Refused
from catalog.settings import Settings
from migrations.upgrade import current_schema
from ops.backup.archive import (
    FORMAT,
    MANIFEST,
    Manifest,
    copy_rows,
    library_tables,
    table_member,
)
from ops.postgres.connection import has_database, reach_database
from service.store.drafts import sync
from service.store.sources import UPLOADS, present_paths


def back_up(settings: Settings, target: Path, *, replace: bool = False) -> list[Path]:
    """Of one moment, and with no migration first. Returns the uploads that could not be found."""
    _check_target(target, replace)
    if not has_database(settings):
        raise Refused(f"{settings.data} holds no library. Is SHOTBASE_DATA right?")
    uploads = (settings.data / UPLOADS).resolve()
    with (
        _whole_or_not_at_all(target) as file,
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive,
    ):
        with (
            reach_database(settings, standby_will_do=True) as engine,
            consistent_read(engine) as connection,
        ):
            lift_time_limit(connection)
            _write_database(archive, connection, uploads)
            named = present_paths(connection, uploads)
        # An upload is on disk before any row names it, so the files are listed second.
        missing = sorted(named - set(_write_uploads(archive, uploads)))
        if missing and target.exists():
            raise Refused(f"{missing[0]} is gone and {target} may hold it. Name a new file.")
        return missing


def _check_target(target: Path, replace: bool) -> None:
    if not target.parent.is_dir():
        raise InvalidInput(f"{target.parent}: no such folder")
    if target.exists() and not target.is_file():
        raise InvalidInput(f"{target}: not a regular file. Name one, such as library.zip.")
    if target.exists() and not replace:
        raise Refused(f"{target} exists. Give --replace to overwrite it.")


def _write_database(archive: ZipFile, connection: Connection, uploads: Path) -> None:
    schema = current_schema(connection)
    if schema is None:
        raise Refused("the database holds no library. Is SHOTBASE_DATABASE_URL right?")
    made = datetime.now(UTC).isoformat(timespec="seconds")
    manifest = Manifest(FORMAT, schema, made, quote(os.fsencode(uploads)))
    archive.writestr(MANIFEST, json.dumps(manifest._asdict()))
    for table in library_tables(connection):
        with archive.open(table_member(table), "w", force_zip64=True) as member:
            copy_rows(connection, table, "TO STDOUT", member)


def _write_uploads(archive: ZipFile, uploads: Path) -> Iterator[Path]:
    for path in uploads.glob("*/*"):
        if not path.parent.name.startswith("."):  # else it is still arriving
            with suppress(FileNotFoundError):  # its video has just been deleted
                archive.write(path, Path(UPLOADS, path.relative_to(uploads)), ZIP_STORED)
                yield path


@contextmanager
def _whole_or_not_at_all(target: Path) -> Iterator[IO[bytes]]:
    """A file that only its owner can read."""
    handle, draft = tempfile.mkstemp(prefix=".backup-", suffix=".partial", dir=target.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(file)
        Path(draft).replace(target)
        sync(target.parent)
    finally:
        Path(draft).unlink(missing_ok=True)
