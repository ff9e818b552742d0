"""Searches that need nothing but memory are answered on the loop: a thread would cost more."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import Engine

from catalog.revision import AsyncRevisionReader
from service.api.caller import Caller
from service.api.handlers.search import search_of, write_results
from service.api.lanes import READS
from service.use_cases.searching.lookups import Asked, look_up
from shotbase.v1.search_pb2 import SearchRequest, SearchResponse


class _Waiter(NamedTuple):
    caller: Caller
    request: SearchRequest
    outcome: asyncio.Future[SearchResponse | None]


class QuickSearches:
    """Those that had arrived when a read of the revision began share it, and descend together."""

    def __init__(self, engine: Engine) -> None:
        self._reader = AsyncRevisionReader(engine)
        self._waiting: list[_Waiter] = []
        self._answering: asyncio.Task[None] | None = None

    def answer(
        self, caller: Caller, request: SearchRequest
    ) -> asyncio.Future[SearchResponse | None]:
        """None if it needs a thread after all."""
        loop = asyncio.get_running_loop()
        if len(self._waiting) >= READS.running + READS.waiting:  # a read stalls, and clients retry
            self._waiting = [one for one in self._waiting if not one.outcome.cancelled()]
        self._waiting.append(_Waiter(caller, request, outcome := loop.create_future()))
        self._answering = self._answering or loop.create_task(self._answer_all())
        return outcome

    async def close(self) -> None:
        if answering := self._answering:
            answering.cancel()
            await asyncio.wait([answering])
        self._reader.close()

    async def _answer_all(self) -> None:
        while self._waiting:
            waiting, self._waiting = self._waiting, []
            with suppress(Exception):  # each then tries again alone, and tells the cause
                _answer(waiting, await self._reader.read())
            for waiter in waiting:
                if not waiter.outcome.done():
                    waiter.outcome.set_result(None)
        self._answering = None


def _answer(waiting: list[_Waiter], revision: int) -> None:
    asked, outcomes = [], []
    for caller, request, outcome in waiting:
        try:
            if not outcome.cancelled() and caller.recall(revision):
                asked.append(Asked(caller.scope, caller.actor, search_of(request)))
                outcomes.append(outcome)
        except Exception as error:  # noqa: BLE001 - such as a rate limit; its request raises it
            outcome.set_exception(error)
    for one, outcome, results in zip(asked, outcomes, look_up(asked, may_wait=False), strict=True):
        if results:
            outcome.set_result(write_results(one.scope, results, SearchResponse()))
