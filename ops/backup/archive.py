"""The layout of a backup: a ZIP file of a manifest, each table's rows, and the uploaded videos.

Rows travel by COPY on Shotbase's own connection, since pg_dump may be absent, and refuses newer
servers. A backup holds no SQL, so restoring one runs none of its author's.
"""

from collections.abc import Sequence
from typing import IO, NamedTuple

from sqlalchemy import Connection, inspect

FORMAT = 1
MANIFEST = "shotbase-backup.json"
TABLES = "tables"


class Manifest(NamedTuple):
    format: int
    schema: str  # the revision that the tables have
    made: str
    uploads: str  # the folder that the rows name, percent-encoded
    prefixes: Sequence[str] = ()  # likewise, those in buckets whose uploads it holds


def table_member(table: str) -> str:
    return f"{TABLES}/{table}.copy"


def library_tables(connection: Connection) -> list[str]:
    """Each comes after those that it refers to."""
    names = (name for name, _ in inspect(connection).get_sorted_table_and_fkc_names())
    return [name for name in names if name and name != "alembic_version"]


def quoted(connection: Connection, table: str) -> str:
    return connection.dialect.identifier_preparer.quote(table)


def copy_rows(connection: Connection, table: str, direction: str, file: IO[bytes]) -> None:
    """`direction` is "TO STDOUT" or "FROM STDIN"."""
    cursor = connection.connection.cursor()
    cursor.copy_expert(
        f"COPY {quoted(connection, table)} {direction} (FORMAT binary)", file, 1 << 20
    )
    cursor.close()
