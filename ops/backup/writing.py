"""Making a backup, while servers and workers go on."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from sqlalchemy import Connection

from catalog.database import consistent_read, lift_time_limit
from catalog.errors import InvalidInput, Refused
from catalog.settings import Settings
from catalog.storage.locations import Location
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
from service.store.files import UPLOADS
from service.store.job_requests import quoted_path
from service.store.sources import present_paths, upload_prefixes
from service.store.uploads import kept_files, local_uploads

_CHUNK_BYTES = 8 << 20


def back_up(
    settings: Settings, target: Path, *, replace: bool = False, with_bucket: bool = True
) -> list[Location]:
    """Of one moment, and with no migration first. Returns the uploads that could not be found."""
    _check_target(target, replace)
    if not has_database(settings):
        raise Refused(f"{settings.data} holds no library. Is SHOTBASE_DATA right?")
    with (
        _whole_or_not_at_all(target) as file,
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive,
    ):
        with (
            reach_database(settings, standby_will_do=True) as engine,
            consistent_read(engine) as connection,
        ):
            lift_time_limit(connection)
            folders = _write_database(archive, connection, settings, with_bucket)
            named = {path for folder in folders for path in present_paths(connection, folder)}
        # An upload is stored before any row names it, so the files are listed second.
        missing = sorted(named - set(_write_uploads(archive, folders)), key=str)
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


def _write_database(
    archive: ZipFile, connection: Connection, settings: Settings, with_bucket: bool
) -> list[Location]:
    """Returns the folders of the uploads that belong with it."""
    schema = current_schema(connection)
    if schema is None:
        raise Refused("the database holds no library. Is SHOTBASE_DATABASE_URL right?")
    made = datetime.now(UTC).isoformat(timespec="seconds")
    uploads, prefixes = local_uploads(settings), []
    if with_bucket and "procrastinate_jobs" in library_tables(connection):
        prefixes = sorted(upload_prefixes(connection))
    manifest = Manifest(FORMAT, schema, made, quoted_path(uploads), [*map(quoted_path, prefixes)])
    archive.writestr(MANIFEST, json.dumps(manifest._asdict()))
    for table in library_tables(connection):
        with archive.open(table_member(table), "w", force_zip64=True) as member:
            copy_rows(connection, table, "TO STDOUT", member)
    return [uploads, *prefixes]


def _write_uploads(archive: ZipFile, folders: list[Location]) -> Iterator[Location]:
    written = set()  # one that is being moved lies in two places
    for path in chain.from_iterable(map(kept_files, folders)):
        name = f"{UPLOADS}/{path.parent.name}/{path.name}"
        with suppress(FileNotFoundError), path.open("rb") as file:  # or it has just been deleted
            if name not in written:
                with archive.open(ZipInfo(name), "w", force_zip64=True) as member:  # uncompressed
                    shutil.copyfileobj(file, member, _CHUNK_BYTES)
            written.add(name)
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
