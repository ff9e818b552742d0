"""A list of shots as a spreadsheet, or as a run for trec_eval."""

import re
from collections.abc import Iterator

from catalog.arrays import Ints
from catalog.errors import InvalidInput
from catalog.ids import format_id
from catalog.spreadsheets import csv_text
from catalog.trec_runs import format_run
from retrieval.scope import Scope
from service.use_cases.exporting.shot_lists import Columns
from service.use_cases.viewing.listings import shot_fields

_HEADER = (
    *("number", "shot_id", "video", "title", "collection", "channel", "air_time"),
    *("start", "end", "duration", "concept", "event", "level"),
)


def spreadsheet(scope: Scope, rows: Ints, notes: Columns) -> bytes:
    """CSV with a byte order mark, without which Excel misreads every accent."""
    lines = zip(_cells(scope, rows), *notes.values(), strict=True)
    text = csv_text((*_HEADER, *notes), ((*cells, *noted) for cells, *noted in lines))
    return text.encode("utf-8-sig")


def trec_run(scope: Scope, rows: Ints, topic: str) -> bytes:
    if not re.fullmatch(r"[\w.-]{1,64}", topic):
        raise InvalidInput(f'a topic is one word, such as 149, not "{topic[:64]}"')
    shot_ids = list(map(format_id, scope.contents.shots.id[rows].tolist()))
    return format_run({topic: shot_ids}).encode()


def _cells(scope: Scope, rows: Ints) -> Iterator[list[object]]:
    video_ids = scope.contents.shots.video[rows].tolist()
    for index, shot in enumerate(shot_fields(scope, rows)):
        metadata = scope.contents.videos[video_ids[index]].metadata
        cells = shot | {
            "number": index + 1,
            "collection": metadata.collection,
            "channel": metadata.channel,
            "air_time": metadata.air_time.isoformat() if metadata.air_time else "",
            "duration": shot["end"] - shot["start"],
        }
        yield [round(c, 6) if isinstance(c, float) else c for c in map(cells.get, _HEADER)]
