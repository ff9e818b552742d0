"""A basket of picked shots as a file: a log in CSV, a TREC run, or the clips in a ZIP archive."""

import io
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import BinaryIO, NamedTuple
from zipfile import ZipFile

import numpy as np

from catalog.errors import InvalidInput, choose
from catalog.spreadsheets import csv_text
from catalog.vocabulary import Level
from service.api.messages import shot_fields
from service.caller import Caller
from service.exports import exported
from shotbase.v1.library_pb2 import Clip
from shotbase.v1.types_pb2 import Shot

_MOST_PICKS = {"csv": 1000, "trec": 1000, "zip": 100}
_COLUMNS = ("shot_id", "video", "start", "end", "concept", "event")


class Pick(NamedTuple):
    shot: str
    thread: str  # what led the user to it, such as "time", "visual" or "search"
    picked: str  # when


@contextmanager
def basket_file(caller: Caller, picks: Sequence[Pick], kind: str, topic: str) -> Iterator[BinaryIO]:
    kind = choose("format", {kind: kind for kind in _MOST_PICKS}, kind)
    if not 0 < len(picks) <= _MOST_PICKS[kind]:
        raise InvalidInput(f"a {kind} file takes 1 to {_MOST_PICKS[kind]} shots, not {len(picks)}")
    if len({pick.shot for pick in picks}) < len(picks):
        raise InvalidInput("a basket holds each shot once")
    shots = _shots(caller, picks, Level.EXPORT if kind == "zip" else Level.FIND)
    caller.audit("basket.export", format=kind, shots=len(shots))
    if kind != "zip":
        text = _log(picks, shots) if kind == "csv" else _trec_run(shots, topic)
        yield io.BytesIO(text.encode())
        return
    with tempfile.TemporaryFile(dir=caller.library.settings.data) as file:
        with ZipFile(file, "w") as archive:
            archive.writestr("picks.csv", _log(picks, shots))
            for rank, shot in enumerate(shots, 1):
                _add_clip(caller, archive, rank, shot)
        _shots(caller.anew(), picks, Level.EXPORT)  # the first clip may have closed meanwhile
        file.seek(0)
        yield file


def _shots(caller: Caller, picks: Sequence[Pick], level: Level) -> list[Shot]:
    rows = np.array([caller.scope.shot(pick.shot, level) for pick in picks])
    return [Shot(**fields) for fields in shot_fields(caller.scope, rows)]


def _log(picks: Sequence[Pick], shots: Sequence[Shot]) -> str:
    rows = (
        (rank, *(getattr(shot, column) for column in _COLUMNS), pick.thread, pick.picked)
        for rank, (pick, shot) in enumerate(zip(picks, shots, strict=True), 1)
    )
    return csv_text(("rank", *_COLUMNS, "thread", "picked"), rows)


def _trec_run(shots: Sequence[Shot], topic: str) -> str:
    """trec_eval ranks by the score, so that falls down the list."""
    if not re.fullmatch(r"[\w.-]{1,64}", topic):
        raise InvalidInput(f'a topic is one word, such as 149, not "{topic[:64]}"')
    return "".join(
        f"{topic} Q0 {shot.shot_id} {rank} {len(shots) + 1 - rank} shotbase\n"
        for rank, shot in enumerate(shots, 1)
    )


def _add_clip(caller: Caller, archive: ZipFile, rank: int, shot: Shot) -> None:
    clip = Clip(video=shot.video_id, start=shot.start, end=shot.end)
    with (
        exported(caller, clip, "mp4") as source,
        archive.open(f"{rank:03}-{shot.shot_id}.mp4", "w", force_zip64=True) as member,
    ):
        shutil.copyfileobj(source, member)
