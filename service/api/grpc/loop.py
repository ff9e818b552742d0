"""The one event loop of a process. gRPC's poller cannot serve several."""

import asyncio
import threading
from collections.abc import Coroutine
from functools import cache
from typing import Any, TypeVar

import uvloop

_T = TypeVar("_T")

_starting = threading.Lock()


def on_loop(work: Coroutine[Any, Any, _T]) -> _T:
    """For other threads, which wait for the result."""
    with _starting:
        loop = _loop()
    return asyncio.run_coroutine_threadsafe(work, loop).result()


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = uvloop.new_event_loop()
    threading.Thread(target=loop.run_forever, name="grpc", daemon=True).start()
    return loop
