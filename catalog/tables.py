"""Reading a table as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import NamedTuple, TypeAlias

import chardet

from catalog.errors import InvalidInput

MAX_TABLE_BYTES = 16 << 20

# In a few short cells one code page passes for another, so only the commonest is considered.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_DELIMITERS = ",;\t|"
_ROWS_ABOVE_HEADER = 50
_RESAVE = 'Save it as "CSV UTF-8", or give its --encoding, such as cp1250.'

Columns: TypeAlias = Mapping[str, Collection[str]]
"""The headings that each column may have: in lower case, with only letters and digits."""

_Records: TypeAlias = Iterator[tuple[int, list[str]]]  # each with the line on which it starts


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # by column, without the empty ones


class Table(NamedTuple):
    rows: list[Row]
    ignored_columns: list[str]


def encoding_of(content: bytes) -> str:
    found = chardet.detect(content, max_bytes=MAX_TABLE_BYTES, include_encodings=_ENCODINGS)
    return found["encoding"] or "utf-8"


def decoded(content: bytes, name: str, encoding: str = "") -> str:
    if len(content) > MAX_TABLE_BYTES:
        raise InvalidInput(f"{name}: it exceeds {MAX_TABLE_BYTES >> 20} MiB; split it")
    encoding = encoding or encoding_of(content)
    try:
        text = content.decode(encoding).removeprefix("\N{BYTE ORDER MARK}")
    except UnicodeError:
        raise InvalidInput(f"{name}: it is not {encoding} text. {_RESAVE}") from None
    except (LookupError, ValueError):
        raise InvalidInput(f'no encoding "{encoding[:200]}"') from None
    if "\0" in text:
        raise InvalidInput(f"{name}: it holds a NUL character, as text never does. {_RESAVE}")
    return text


def read_table(
    text: str, name: str, key: str, columns: Columns, *, key_suffices: bool = False
) -> Table:
    """The header is the first row that has the `key` column and, unless that suffices, another."""
    if found := _find_header(text, name, key, columns, fewest=1 if key_suffices else 2):
        return _table(name, *found)
    others = ", ".join(f'"{column}"' for column in columns if column != key)
    beside_it = "" if key_suffices else f" and any of {others}"
    raise InvalidInput(f'{name}: no header row with a column "{key}"{beside_it}')


def has_header(text: str, key: str, columns: Columns) -> bool:
    return _find_header(text, "", key, columns, fewest=2) is not None


def heading_key(cell: str) -> str:
    return re.sub(r"[\W_]+", "", cell.lower())


def _find_header(
    text: str, name: str, key: str, columns: Columns, fewest: int
) -> tuple[list[str], list[str | None], _Records] | None:
    """Its cells, the column that each stands for, and the records below it."""
    known = {heading: column for column, headings in columns.items() for heading in headings}
    for delimiter in _DELIMITERS:
        records = _records(text, name, delimiter)
        with suppress(InvalidInput):  # the quotes may belong to another delimiter
            for _, record in islice(records, _ROWS_ABOVE_HEADER):
                found = [known.get(heading_key(cell)) for cell in record]
                if key in found and len(set(filter(None, found))) >= fewest:
                    return record, found, records
    return None


def _records(text: str, name: str, delimiter: str) -> _Records:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for record in reader:
            yield line, [cell.strip() for cell in record]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InvalidInput(f"{name}:{line}: {error}; is a quote left open?") from None


def _table(name: str, header: list[str], columns: list[str | None], records: _Records) -> Table:
    for column in filter(None, columns):
        twins = [f'"{h}"' for h, c in zip(header, columns, strict=True) if c == column]
        if len(twins) > 1:
            raise InvalidInput(f"{name}: the columns {' and '.join(twins)} both give the {column}")
    rows = []
    for line, record in records:
        if any(record[len(header) :]):
            raise InvalidInput(f"{name}:{line}: more cells than headings; put quotes around text")
        cells = {c: cell for c, cell in zip(columns, record, strict=False) if c and cell}
        if cells and record != header:
            rows.append(Row(line, cells))
    return Table(rows, [h for h, column in zip(header, columns, strict=True) if h and not column])
