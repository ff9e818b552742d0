"""From a call's path to its lane and its answer, and from a failure to a status."""

from collections.abc import Awaitable, Callable
from functools import cache
from operator import methodcaller
from time import perf_counter
from typing import Any

import grpc
from google.protobuf.message import Message

from catalog.errors import ShotbaseError
from service.api.calls import Failure, status_of
from service.api.grpc.exchange import Context, Exchange, Places
from service.api.lanes import Lane
from service.api.monitoring import count_request

_Handler = Any  # grpc.RpcMethodHandler is generic only in its stubs


class Routes(grpc.GenericRpcHandler):
    def __init__(self) -> None:
        self._places = cache(Places)
        self._handlers: dict[str, _Handler] = {}

    def add(
        self,
        path: str,
        name: str,
        lane: Lane,
        request_type: type[Message],
        respond: Callable[[Exchange], Awaitable[Any]],
        *,
        streams: bool,
    ) -> None:
        """Every call is taken as a stream of requests, so `respond` runs before a body is read."""
        places = self._places(lane)

        async def handle(_requests: object, context: Context) -> Any:
            start, status, exchange = perf_counter(), "CANCELLED", Exchange(context, places)
            try:
                with places:
                    response = await respond(exchange)
                status = "OK"
                return response
            except (Failure, ShotbaseError) as error:
                status, message = status_of(error), str(error)
            finally:
                count_request("grpc", name, status, perf_counter() - start)
            return await exchange.abort(status, message)

        kind: Any = (
            grpc.stream_stream_rpc_method_handler
            if streams
            else grpc.stream_unary_rpc_method_handler
        )
        codec = request_type.FromString, methodcaller("SerializeToString")
        self._handlers[path] = kind(handle, *codec)

    def service(self, handler_call_details: grpc.HandlerCallDetails) -> _Handler:
        return self._handlers.get(handler_call_details.method)
