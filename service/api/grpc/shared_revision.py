"""One read of the revision for all the requests that had arrived when it began."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

from sqlalchemy import Engine

from catalog.revision import AsyncRevisionReader

_T = TypeVar("_T")
_Waiter: TypeAlias = tuple[asyncio.Future[Any], Callable[[int], Any]]


class SharedRevision:
    """For the event loop. A request that arrives during a read waits for the next."""

    def __init__(self, engine: Engine) -> None:
        self._reader = AsyncRevisionReader(engine)
        self._waiting: list[_Waiter] = []
        self._reading: asyncio.Task[None] | None = None

    def answer(self, work: Callable[[int], _T]) -> asyncio.Future[_T | None]:
        """What `work` makes of the revision, or None if the database is away.

        The work of those who share a read runs in one stretch, while its code is in the cache.
        """
        loop = asyncio.get_running_loop()
        self._waiting.append((outcome := loop.create_future(), work))
        self._reading = self._reading or loop.create_task(self._answer_all())
        return outcome

    async def close(self) -> None:
        if reading := self._reading:
            reading.cancel()
            await asyncio.wait([reading])
        self._reader.close()

    async def _answer_all(self) -> None:
        while self._waiting:
            waiting, self._waiting = self._waiting, []
            try:
                revision = await self._reader.read()
            except Exception:  # noqa: BLE001 - each request reads it again, and tells the cause
                revision = None
            for outcome, work in waiting:
                if not outcome.cancelled():
                    try:
                        outcome.set_result(None if revision is None else work(revision))
                    except Exception as error:  # noqa: BLE001 - its request raises it
                        outcome.set_exception(error)
        self._reading = None
