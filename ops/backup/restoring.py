"""Filling an empty library from a backup, in one transaction."""

import json
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import psycopg2
from sqlalchemy import Connection, exc, text

from acl.revocation import suspend_everyones
from catalog.database import OUTAGES, Lock, hold, lift_time_limit
from catalog.errors import InvalidInput, Refused
from catalog.settings import Settings
from catalog.storage.interface import storage_of
from catalog.storage.locations import Location
from migrations.upgrade import check_server, current_schema, known_schemas, migrate
from ops.backup.archive import (
    FORMAT,
    MANIFEST,
    TABLES,
    Manifest,
    copy_rows,
    library_tables,
    quoted,
    table_member,
)
from ops.postgres.connection import reach_database
from service.store.files import UPLOADS, is_content_hash
from service.store.job_requests import unquoted_path
from service.store.sources import move_uploads
from service.store.staging import passing_draft
from service.store.uploads import note_copied, upload_folder

_IS_UNUSED = """
    SELECT revision = 0 AND NOT EXISTS (SELECT FROM users) AND NOT EXISTS (SELECT FROM job_reports)
    FROM library FOR UPDATE
"""
_COUNTERS = """
    SELECT attname, pg_get_serial_sequence(:name, attname) FROM pg_attribute
    WHERE attrelid = CAST(:name AS regclass) AND attnum > 0 AND NOT attisdropped
"""


def restore(
    settings: Settings, backup: Path, *, take_over: bool = False, resume: bool = False
) -> Manifest:
    """The schema is built as the backup had it, filled, and then migrated to today's.

    Tokens and links come back suspended, unless the caller knows that it may `resume` them.
    """
    uploads = upload_folder(settings)
    if settings.storage and not take_over and storage_of(uploads).children(uploads):
        raise Refused(
            f"{uploads} holds uploads already, which the restored library could delete. "
            "Give it a SHOTBASE_STORAGE of its own. On the command line, add --take-over if "
            "it replaces the library that they belong to."
        )
    with _checked(backup) as (archive, manifest), reach_database(settings) as engine:
        try:
            with engine.begin() as connection:
                _fill(connection, archive, manifest)
                if not resume:
                    suspend_everyones(connection)
                for folder in (manifest.uploads, *manifest.prefixes):
                    move_uploads(connection, unquoted_path(folder), uploads)
                settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
                _unpack_uploads(connection, archive, uploads)
        except OUTAGES:
            raise
        except (exc.DBAPIError, psycopg2.Error) as error:
            cause = " ".join(str(getattr(error, "orig", error)).split())
            raise Refused(f"nothing was restored: {cause}") from error
    return manifest


@contextmanager
def _checked(backup: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    with ExitStack() as stack:
        try:
            archive = stack.enter_context(ZipFile(backup))
            said = json.loads(archive.read(MANIFEST))
            if said["format"] != FORMAT or said["schema"] not in known_schemas():
                raise Refused(f"{backup} is from a newer Shotbase. Upgrade Shotbase to restore it.")
            manifest = Manifest(**said)
            if member := archive.testzip():
                raise BadZipFile(f"{member} has changed since it was written")
        except (BadZipFile, EOFError, KeyError, TypeError, ValueError, zlib.error) as error:
            raise InvalidInput(f"{backup} is not a whole Shotbase backup: {error}") from error
        yield archive, manifest


def _fill(connection: Connection, archive: ZipFile, manifest: Manifest) -> None:
    check_server(connection)
    lift_time_limit(connection)
    hold(connection, Lock.SCHEMA)
    _require_empty(connection, manifest.schema)
    migrate(connection, manifest.schema)
    tables = library_tables(connection)
    held = {name for name in archive.namelist() if name.startswith(f"{TABLES}/")}
    if different := held ^ set(map(table_member, tables)):
        raise InvalidInput(f"the backup's tables are not those of its schema: {min(different)}")
    connection.exec_driver_sql(f"TRUNCATE {', '.join(quoted(connection, t) for t in tables)}")
    for table in tables:
        name = quoted(connection, table)
        # The queue's triggers would log every job as new.
        connection.exec_driver_sql(f"ALTER TABLE {name} DISABLE TRIGGER USER")
        with archive.open(table_member(table)) as member:
            copy_rows(connection, table, "FROM STDIN", member)
        connection.exec_driver_sql(f"ALTER TABLE {name} ENABLE TRIGGER USER")
        _resume_counters(connection, name)
        connection.exec_driver_sql(f"ANALYZE {name}")
    migrate(connection, known_schemas()[-1])


def _require_empty(connection: Connection, schema: str) -> None:
    """A library that a command merely opened counts as empty."""
    if not library_tables(connection):
        return
    is_newest = current_schema(connection) == schema == known_schemas()[-1]
    if not (is_newest and connection.scalar(text(_IS_UNUSED))):
        raise Refused(
            "the library is not empty, and a restore never overwrites. Point SHOTBASE_DATA at a "
            "new folder, or SHOTBASE_DATABASE_URL at a new database."
        )


def _resume_counters(connection: Connection, table: str) -> None:
    for column, sequence in connection.execute(text(_COUNTERS), {"name": table}).all():
        if sequence:
            resume = f"SELECT setval(:sequence, max({quoted(connection, column)})) FROM {table}"
            connection.execute(text(resume), {"sequence": sequence})


def _unpack_uploads(connection: Connection, archive: ZipFile, uploads: Location) -> None:
    """Folders are named by content, so a file that is there already is as good as a new one."""
    for member in archive.infolist():
        top, content, name = [*member.filename.split("/", 2), "", ""][:3]
        if top != UPLOADS or not is_content_hash(content) or "/" in name or not name.strip("."):
            continue
        target = uploads / content / name
        if storage_of(target).is_missing(target):
            with archive.open(member) as file, passing_draft(uploads) as draft:
                digest = draft.fill(iter(partial(file.read, 1 << 20), b""), member.file_size)
                draft.publish(target)
            if digest == content:  # then its first viewer need not wait for it to be read
                note_copied(connection, target)
