"""Whole columns between NumPy and PostgreSQL, by binary COPY.

Within one copy every row has the same width, so the stream is a NumPy record array.
"""

import csv
import io
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pgvector.sqlalchemy import HALFVEC, VECTOR
from sqlalchemy import (
    BigInteger,
    Boolean,
    Connection,
    Double,
    Integer,
    LargeBinary,
    Select,
    SmallInteger,
    Table,
)

Columns: TypeAlias = dict[str, NDArray[Any]]

_HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
_TRAILER = b"\xff\xff"
_VECTOR_HEADER = 4  # bytes: the number of dimensions, then two that are unused
_ELEMENTS: dict[type, str] = {
    BigInteger: ">i8",
    Integer: ">i4",
    SmallInteger: ">i2",
    Double: ">f8",
    Boolean: "?",
    LargeBinary: "u1",
    VECTOR: ">f4",
    HALFVEC: ">f2",
}
_VECTORS = (VECTOR, HALFVEC)
_SEQUENCES = (LargeBinary, *_VECTORS)


def write_columns(connection: Connection, table: Table, values: Mapping[str, Any]) -> None:
    """Insert rows. Each value is a sequence with an item per row, or one scalar for all."""
    columns = [table.c[name] for name in values]
    arrays = list(map(np.asarray, values.values()))
    lengths = [array.shape[-1] if array.ndim == 2 else 1 for array in arrays]
    rows = np.zeros(max(len(a) for a in arrays if a.ndim), _layout(columns, lengths))
    rows["fields"] = len(columns)
    for index, (column, array) in enumerate(zip(columns, arrays, strict=True)):
        field = rows[f"f{index}"]
        field["size"], field["value"] = field.itemsize - 4, array
        if isinstance(column.type, _VECTORS):
            field["header"][:, 0] = lengths[index]
    names = ", ".join(f'"{name}"' for name in values)
    stream = copy_stream(rows)
    _copy(connection, f"COPY {table.name} ({names}) FROM STDIN (FORMAT binary)", stream)


def write_rows(
    connection: Connection, table: Table, names: Iterable[str], rows: Iterable[Iterable[object]]
) -> None:
    """Insert rows of texts and times, whose widths differ. None may hold a null."""
    csv.writer(stream := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(rows)
    stream.seek(0)
    _copy(connection, f"COPY {table.name} ({', '.join(names)}) FROM STDIN (FORMAT csv)", stream)


def copy_stream(rows: NDArray[Any]) -> io.BytesIO:
    """What a binary COPY reads, given rows that are already in its form."""
    return io.BytesIO(b"".join([_HEADER, rows.data, _TRAILER]))


def read_columns(connection: Connection, query: Select[*tuple[Any, ...]]) -> Columns:
    """The query's columns by name. It must yield no nulls."""
    sql = query.compile(connection, compile_kwargs={"literal_binds": True})
    columns, file = list(query.selected_columns), io.BytesIO()
    _copy(connection, f"COPY ({sql}) TO STDOUT (FORMAT binary)", file)
    stream = file.getbuffer()
    body = np.asarray(stream)[len(_HEADER) : -len(_TRAILER)]
    rows = body.view(_layout(columns, _lengths_in_first_row(columns, body)))
    result = {}
    for index, column in enumerate(columns):
        stored = rows[f"f{index}"]["value"]
        native = stored.byteswap(inplace=True).view(stored.dtype.newbyteorder("="))
        result[column.name] = native if isinstance(column.type, _VECTORS) else native.copy()
    return result


def _layout(columns: list[Any], lengths: list[int]) -> np.dtype[np.void]:
    fields: list[tuple[str, Any]] = [("fields", ">i2")]
    for index, (column, length) in enumerate(zip(columns, lengths, strict=True)):
        shape = (length,) if isinstance(column.type, _SEQUENCES) else ()
        header = [("header", ">i2", (2,))] if isinstance(column.type, _VECTORS) else []
        value = ("value", _ELEMENTS[type(column.type)], shape)
        fields.append((f"f{index}", [("size", ">i4"), *header, value]))
    return np.dtype(fields)


def _lengths_in_first_row(columns: list[Any], body: NDArray[np.uint8]) -> list[int]:
    lengths, offset = [], 2
    for column in columns:
        size = int.from_bytes(body[offset : offset + 4].tobytes())
        offset += 4 + size
        if isinstance(column.type, _VECTORS):
            size = max(size - _VECTOR_HEADER, 0) // np.dtype(_ELEMENTS[type(column.type)]).itemsize
        lengths.append(size)
    return lengths


def _copy(connection: Connection, statement: str, file: object) -> None:
    if not connection.in_transaction():
        connection.begin()
    cursor: Any = connection.connection.cursor()
    with cursor:
        cursor.copy_expert(statement, file)
