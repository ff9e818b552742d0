"""A call's messages pass on the event loop, and its work runs on the threads of its lane."""

import asyncio
from collections.abc import Awaitable, Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext, suppress
from typing import Any, TypeAlias, TypeVar

import grpc
from google.protobuf.message import DecodeError

from catalog.errors import InvalidInput
from service.api.calls import Failure
from service.api.grpc.loop import on_loop
from service.api.grpc.scheduling import run_as_usual
from service.api.lanes import Lane

REQUEST_PATIENCE = 10.0  # seconds for the request of a call that has only one
STREAM_PATIENCE = 60.0  # and for each message of a stream, in either direction

Context: TypeAlias = "grpc.aio.ServicerContext[Any, Any]"

_MOST_ENDING = 64  # streams of one lane
_TOO_SLOW = "too slow"
_T = TypeVar("_T")


class Places:
    """Of one lane. Only the loop takes and leaves them, so they need no lock."""

    def __init__(self, lane: Lane) -> None:
        self.threads = ThreadPoolExecutor(lane.running, "grpc", run_as_usual)
        self._lane, self._free = lane, lane.running + lane.waiting
        self._ending = 0

    def __enter__(self) -> None:
        if not self._free or self._ending >= _MOST_ENDING:
            raise self._lane.overload()
        self._free -= 1

    def __exit__(self, *_: object) -> None:
        self._free += 1

    @contextmanager
    def ending(self) -> Iterator[None]:
        """A status waits behind a message that the client does not take, with no way to reset."""
        self._ending += 1
        try:
            yield
        finally:
            self._ending -= 1


class Exchange:
    def __init__(self, context: Context, places: Places) -> None:
        self.context, self._places = context, places
        self._is_gone = self._has_sent = False

    def is_awaited(self) -> bool:
        return not self._is_gone

    async def only_request(self) -> Any:
        request = await self._within(REQUEST_PATIENCE, self.context.read())
        if request is grpc.aio.EOF:
            raise InvalidInput("the call ended without a request that could be read")
        return request

    async def next_request(self) -> Any:
        """None after the last. gRPC tells a stream that was cut off in the same way."""
        request = await self._within(STREAM_PATIENCE, self.context.read())
        return None if request is grpc.aio.EOF else request

    async def send(self, response: object) -> None:
        if not self._has_sent:  # apart, or no status could follow a first write that stalls
            self._has_sent = True
            await self._within(STREAM_PATIENCE, self.context.send_initial_metadata(()))
        await self._within(STREAM_PATIENCE, self.context.write(response))

    async def abort(self, status: str, message: str) -> None:
        with self._places.ending() if self._has_sent else nullcontext():
            # Clients drop a status whose headers pass 8 KB, and a character may take 12 bytes.
            await self.context.abort(grpc.StatusCode[status], message[:600])

    async def work(self, function: Callable[..., _T], *arguments: object) -> _T:
        """If the client leaves meanwhile, the call keeps its place until the thread is free."""
        turn = self._places.threads.submit(function, *arguments)
        try:
            return await asyncio.wrap_future(turn)
        except asyncio.CancelledError:
            self._is_gone = True
            if not turn.cancel():
                with suppress(Exception):
                    await asyncio.wrap_future(turn)
            raise

    def all_requests(self) -> Iterator[Any]:
        """For the lane's thread."""
        while (request := on_loop(self.next_request())) is not None:
            yield request

    def send_all(self, responses: Generator[Any, None, None]) -> None:
        """For the lane's thread."""
        with closing(responses):
            for response in responses:
                on_loop(self.send(response))

    async def _within(self, seconds: float, transfer: Awaitable[_T]) -> _T:
        # `asyncio.timeout` does the same, but in Python, and this is on the path of every search.
        task = asyncio.current_task()
        assert task
        timer = task.get_loop().call_later(seconds, task.cancel, _TOO_SLOW)
        try:
            return await transfer
        except (asyncio.CancelledError, asyncio.InvalidStateError, grpc.aio.BaseError) as error:
            self._is_gone = True
            if isinstance(error, asyncio.CancelledError) and error.args != (_TOO_SLOW,):
                raise
            raise Failure("CANCELLED", "the client has left, or was silent for too long") from None
        except DecodeError:
            raise InvalidInput("the request is not a message of this call") from None
        finally:
            timer.cancel()
