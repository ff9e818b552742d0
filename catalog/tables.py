"""Reading a table as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import islice, zip_longest
from typing import NamedTuple, TypeAlias

import chardet

from catalog.errors import InvalidInput

MAX_TABLE_BYTES = 16 << 20

# Unicode, and the code pages in which Excel saves plain "CSV". Each further one would add doubt.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1259))),
    *("gb18030", "big5hkscs"),
)
_COMMONEST = "Windows-1252"
_CLEAR_LEAD = 1.5  # in short sheets of 19 languages, no misreading led the next by so much
_SHOWN = 15  # characters on each side of a doubtful one
_DELIMITERS = ",;\t|"
_ROWS_ABOVE_HEADER = 50
_RESAVE = (
    'Save it as "CSV UTF-8", or give its encoding, such as Windows-1252. '
    "On the command line, use --encoding."
)

Columns: TypeAlias = Mapping[str, Collection[str]]
"""The headings that each column may have: in lower case, with only letters and digits."""

_Records: TypeAlias = Iterator[tuple[int, list[str]]]  # each with the line on which it starts


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # by column, without the empty ones


class Table(NamedTuple):
    rows: list[Row]
    ignored_columns: list[str]


def encoding_of(content: bytes, name: str) -> str:
    """In a few short cells one code page passes for another, so a close second is refused."""
    found = chardet.detect_all(
        content, ignore_threshold=True, max_bytes=MAX_TABLE_BYTES, include_encodings=_ENCODINGS
    )
    least = found[0]["confidence"] / _CLEAR_LEAD
    likely = [one["encoding"] or "utf-8" for one in found if one["confidence"] >= least]
    if is_partly_utf8(content, likely[0]):
        raise InvalidInput(f"{name}: it mixes UTF-8 with another encoding. {_RESAVE}")
    likely.sort(key=lambda encoding: encoding != _COMMONEST)
    for other in likely[1:]:
        _check_agreement(content, name, likely[0], other)
    return likely[0]


def decoded(content: bytes, name: str, encoding: str = "") -> str:
    if len(content) > MAX_TABLE_BYTES:
        raise InvalidInput(f"{name}: it exceeds {MAX_TABLE_BYTES >> 20} MiB; split it")
    encoding = encoding or encoding_of(content, name)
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


def is_partly_utf8(content: bytes, detected: str) -> bool:
    """As when two files were joined. The detected code page would garble the greater part."""
    if detected.lower().startswith("utf") or content.isascii():
        return False
    text = content.decode(errors="replace")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return 2 * text.count("\N{REPLACEMENT CHARACTER}") <= beyond_ascii


def _check_agreement(content: bytes, name: str, *encodings: str) -> None:
    texts = [content.decode(encoding, "replace") for encoding in encodings]
    if len(set(texts)) > 1:
        at = next(at for at, (one, other) in enumerate(zip_longest(*texts)) if one != other)
        readings = " or ".join(
            f"{text[max(at - _SHOWN, 0) : at + _SHOWN]!r} in {encoding}"
            for text, encoding in zip(texts, encodings, strict=True)
        )
        raise InvalidInput(f"{name}: it is not Unicode, and could read {readings}. {_RESAVE}")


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
