"""How commands print: results to standard output, everything else to standard error."""

import json
import os
import re
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import compress
from typing import TYPE_CHECKING, Annotated

import typer

from catalog.vocabulary import Progress

if TYPE_CHECKING:
    from google.protobuf.message import Message

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]

# Controls, line breaks, changes of writing direction, and a file name's undecodable bytes.
# `str.isprintable` would also refuse no-break spaces, and the joiners that Persian is written with.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SECOND = 1.0


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2))


def print_message(message: "Message") -> None:
    from shotbase.documents import as_document

    print_json(as_document(message))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """A line for each row: in columns on a terminal, and else divided by tabs, as `cut` expects."""
    table = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    lines = _aligned(table) if sys.stdout.isatty() else map("\t".join, table)
    if title:
        print(printable(title))
    print("\n".join(lines), flush=True)  # before any remark on standard error


def print_filled_columns(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A table without the columns that are empty in every row."""
    rows = list(rows)
    filled = [any(row[at] != "" for row in rows) or not rows for at in range(len(header))]
    print_table(list(compress(header, filled)), (list(compress(row, filled)) for row in rows))


def _aligned(table: Sequence[Sequence[str]]) -> Iterator[str]:
    """rich's own tables take half a millisecond a row, and would fold an id in two."""
    from rich.cells import cell_len, set_cell_size

    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    rule = ["\N{BOX DRAWINGS LIGHT HORIZONTAL}" * width for width in widths]
    for row in (table[0], rule, *table[1:]):
        yield "  ".join(map(set_cell_size, row, widths)).rstrip()


def print_report(report: Mapping[str, Sequence[Mapping[str, object]]], as_json: bool) -> None:
    """A benchmark's rows, as one table under each title."""
    if as_json:
        print_json(report)
        return
    for title, rows in report.items():
        keys = list(dict.fromkeys(key for row in rows for key in row))
        cells = ([row.get(key, "") for key in keys] for row in rows)
        rounded = ([round(c, 4) if isinstance(c, float) else c for c in row] for row in cells)
        print_table([key.replace("_", " ") for key in keys], rounded, title=title)


def say(message: str) -> None:
    """One line on standard error."""
    print(printable(message), file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """Users' text, without the control characters that a terminal would obey."""
    return _UNSAFE.sub("\N{REPLACEMENT CHARACTER}", text)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),  # it moves while a job waits for a model
        progress.TimeRemainingColumn(),
    )
    console = Console(stderr=True)
    with progress.Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bars:
        task = bars.add_task(printable(label), total=1)
        yield lambda fraction: bars.update(task, completed=fraction)


@contextmanager
def counting_seconds() -> Iterator[None]:
    """For work that cannot tell its progress. On a terminal, whatever comes next overwrites it."""
    if not sys.stderr.isatty():
        yield
        return
    terminal, done = sys.stderr.fileno(), threading.Event()

    def show() -> None:
        seconds = 0
        while not done.wait(_SECOND):
            seconds += 1
            os.write(terminal, b"%4d s \r" % seconds)  # takes no lock, which an exit might need
        if seconds:
            os.write(terminal, b"       \r")

    counter = threading.Thread(target=show, name="seconds", daemon=True)
    counter.start()
    try:
        yield
    finally:
        done.set()
        counter.join()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


CLOCK_ROUNDING = 0.0501  # seconds; `clock` is never further off


def clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{hours}:{tenths / 10:04.1f}"
