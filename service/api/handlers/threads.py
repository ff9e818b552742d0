"""shotbase.v1.Threads"""

from contextlib import suppress
from dataclasses import asdict
from typing import Any

import numpy as np

from catalog.errors import InvalidInput, NotFound, one_of
from retrieval.threads.windows import ThreadKind, along, window
from service.api.caller import Caller
from service.use_cases.viewing import threads
from service.use_cases.viewing.listings import shot_fields
from shotbase.v1 import threads_pb2 as pb

MAX_AROUND = 20
MAX_REACH = 1000


def get_neighbourhood(
    caller: Caller, request: pb.GetNeighbourhoodRequest
) -> pb.GetNeighbourhoodResponse:
    across, down = _count(request, "across", 4, MAX_AROUND), _count(request, "down", 3, MAX_AROUND)
    kind, row = _kind(request.kind), caller.scope.shot(request.shot_id)
    times, locate = (
        window(caller.library.threads.of(caller.scope, ThreadKind.TIME), row, across),
        caller.library.threads.of(caller.scope, kind),
    )
    if request.along:
        with suppress(NotFound):
            locate = along(locate, caller.scope.shot(request.along))
    columns = [window(locate, middle, down) for middle in times.rows.tolist()]
    rows = np.concatenate([times.rows, *(column.rows for column in columns)])
    shots = dict(zip(rows.tolist(), shot_fields(caller.scope, rows), strict=True))
    return pb.GetNeighbourhoodResponse(
        columns=[
            pb.Column(
                shot=shots[middle],
                before=[shots[row] for row in column.before.tolist()],
                after=[shots[row] for row in column.after.tolist()],
            )
            for middle, column in zip(times.rows.tolist(), columns, strict=True)
        ],
        centre=times.centre,
    )


def get_thread(caller: Caller, request: pb.GetThreadRequest) -> pb.GetThreadResponse:
    reach = _count(request, "reach", 10, MAX_REACH)
    kind, row = _kind(request.kind), caller.scope.shot(request.shot_id)
    rows, centre, offset, length = window(caller.library.threads.of(caller.scope, kind), row, reach)
    shots = shot_fields(caller.scope, rows)
    return pb.GetThreadResponse(shots=shots, centre=centre, offset=offset, length=length)


def configure_threads(
    caller: Caller, request: pb.ConfigureThreadsRequest
) -> pb.ConfigureThreadsResponse:
    caller.require_admin()
    changes = {field.name: value for field, value in request.changes.ListFields()}
    options = threads.configure_threads(caller.library.engine, caller.actor, changes)
    return pb.ConfigureThreadsResponse(settings=asdict(options))


def _kind(text: str) -> ThreadKind:
    return one_of("kind of thread", ThreadKind, text or ThreadKind.SEMANTIC)


def _count(request: Any, name: str, default: int, most: int) -> int:
    count: int = getattr(request, name) if request.HasField(name) else default
    if count > most:
        raise InvalidInput(f"{name} is {most:,} at most, not {count:,}")
    return count
