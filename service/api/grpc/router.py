"""gRPC calls in lanes, with a limit on how long a silent client may hold a thread."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, partial
from operator import methodcaller
from typing import Any, TypeVar

import grpc
from google.protobuf.message import Message

from catalog.errors import Conflict, InvalidInput
from service.api.lanes import Lane
from service.api.monitoring import count_request

REQUEST_PATIENCE = 10.0  # seconds for the request of a call that has only one
STREAM_PATIENCE = 60.0  # and for each message of a stream, in either direction

_T = TypeVar("_T")
_Handler = Any  # grpc.RpcMethodHandler is generic only in its stubs

_due: dict[grpc.ServicerContext, float] = {}


class _LanePool(ThreadPoolExecutor):
    def __init__(self, lane: Lane) -> None:
        super().__init__(lane.running, "grpc")
        self._room = lane.running + lane.waiting
        self._calls: set[Future[Any]] = set()

    def submit(self, function: Callable[..., _T], /, *arguments: Any, **named: Any) -> Future[_T]:
        call = super().submit(function, *arguments, **named)
        self._calls.add(call)
        call.add_done_callback(self._calls.remove)
        return call

    def is_full(self) -> bool:
        return len(self._calls) >= self._room


class Router(grpc.GenericRpcHandler):
    """Sends a call to its lane's threads, or to the server's own for a refusal if that is full."""

    def __init__(self) -> None:
        self._threads = cache(_LanePool)
        self._routes: dict[str, tuple[_LanePool, _Handler, _Handler]] = {}
        _start_cancelling()

    def add(
        self,
        path: str,
        name: str,
        lane: Lane,
        request_type: type[Message],
        respond: Callable[[Iterator[Any], grpc.ServicerContext], Any],
        *,
        streams: bool,
    ) -> None:
        """`respond` takes a stream even for one request, so it runs before the client speaks."""

        def stream(requests: Iterator[Any], context: grpc.ServicerContext) -> Iterator[Any]:
            return _sent(respond(requests, context), context)

        def refuse(_requests: object, context: grpc.ServicerContext) -> None:
            count_request("grpc", name, "RESOURCE_EXHAUSTED", 0)
            context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, str(lane.overload()))

        behaviour = partial(stream if streams else respond)  # which can take an attribute
        # gRPC has no stable way to give a call its own threads, so its version is pinned. To wait
        # for a lane on the threads of one shared pool makes a busy server's calls far dearer.
        vars(behaviour)["experimental_thread_pool"] = threads = self._threads(lane)
        codec = request_type.FromString, methodcaller("SerializeToString")
        kind: Any = (
            grpc.stream_stream_rpc_method_handler
            if streams
            else grpc.stream_unary_rpc_method_handler
        )
        refusal: _Handler = grpc.stream_unary_rpc_method_handler(refuse)
        self._routes[path] = threads, kind(behaviour, *codec), refusal

    def service(self, handler_call_details: grpc.HandlerCallDetails) -> _Handler:
        route = self._routes.get(handler_call_details.method)
        if route is None:
            return None
        threads, handler, refusal = route
        return refusal if threads.is_full() else handler


def only_request(requests: Iterator[_T], context: grpc.ServicerContext) -> _T:
    request = _receive(requests, context, REQUEST_PATIENCE)
    if request is None:
        raise InvalidInput("the call ended without a request that could be read")
    return request


def all_requests(requests: Iterator[_T], context: grpc.ServicerContext) -> Iterator[_T]:
    while (request := _receive(requests, context, STREAM_PATIENCE)) is not None:
        yield request
    if not context.is_active():
        raise _gone()


def _sent(responses: Iterator[_T], context: grpc.ServicerContext) -> Iterator[_T]:
    for response in responses:
        _due[context] = time.monotonic() + STREAM_PATIENCE
        try:
            yield response
        finally:
            del _due[context]


def _receive(requests: Iterator[_T], context: grpc.ServicerContext, patience: float) -> _T | None:
    _due[context] = time.monotonic() + patience
    try:
        return next(requests, None)
    except grpc.RpcError:
        raise _gone() from None
    finally:
        del _due[context]


def _gone() -> Conflict:
    return Conflict("the call was cancelled, or its deadline has passed")


@cache
def _start_cancelling() -> None:
    """One thread for the process, since a timer for each call would cost more than a search."""
    threading.Thread(target=_cancel_overdue, name="grpc-patience", daemon=True).start()


def _cancel_overdue() -> None:
    while True:
        time.sleep(1)
        now = time.monotonic()
        for context, due in _due.copy().items():
            if due < now:
                context.cancel()
