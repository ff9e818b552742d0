"""A spreadsheet of video metadata."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import PureWindowsPath
from typing import NamedTuple

from catalog.blame import blaming
from catalog.errors import InvalidInput, NotFound
from catalog.tables import Row, read_table
from catalog.videos import Changes, Video, tidied
from retrieval.scope import Scope
from service.use_cases.curating.air_times import Calendar

_COLUMNS = {
    "video": ("video", "videoid", "videoname", "videofile", "file", "filename", "path"),
    "title": ("title",),
    "collection": ("collection",),
    "channel": ("channel",),
    "air_time": ("airtime", "airdate", "aired", "date"),
}


class Sheet(NamedTuple):
    changes: dict[int, Changes]  # by video id
    ignored_columns: list[str]
    unknown_videos: dict[str, int]  # the line of each name that the library lacks


def read_sheet(scope: Scope, text: str, name: str, calendar: Calendar) -> Sheet:
    table = read_table(text, name, "video", _COLUMNS)
    sheet = Sheet({}, table.ignored_columns, {})
    for row in table.rows:
        with blaming(f"{name}:{row.line}"):
            if "video" not in row.cells:
                raise InvalidInput("the row names no video")
            changes = tidied(dict(_changes(row, calendar)))
            if video := _video(scope, row.cells["video"]):
                sheet.changes[video.id] = _joined(sheet.changes.get(video.id, {}), changes)
            else:
                sheet.unknown_videos[row.cells["video"]] = row.line
    return sheet


def _changes(row: Row, calendar: Calendar) -> Iterator[tuple[str, str | datetime]]:
    for column, cell in row.cells.items():
        if column != "video":
            yield column, calendar.moment(cell) if column == "air_time" else cell


def _video(scope: Scope, cell: str) -> Video | None:
    """By id, name or path, with slashes of either kind."""
    for name in (cell, PureWindowsPath(cell).name):
        with suppress(NotFound):
            return scope.video(name)
    return None


def _joined(earlier: Changes, later: Changes) -> Changes:
    for field in earlier.keys() & later.keys():
        if earlier[field] != later[field]:
            raise InvalidInput(f"an earlier row gives this video another {field}")
    return {**earlier, **later}
