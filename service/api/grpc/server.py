"""The gRPC adapter, with health and reflection."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any, NoReturn
from urllib.parse import unquote

import grpc
from google.protobuf.message import Message

from service.api.caller import Caller, Claim
from service.api.calls import MAX_REQUEST_BYTES, SERVICES, Call, Failure, calls_of, failure
from service.api.grpc.probes import add_health, add_reflection
from service.api.grpc.router import Router, all_requests, only_request
from service.api.lanes import lane_of
from service.api.monitoring import count_request, is_ready
from service.library import Library

_MOST_CALLS = 2000  # in all lanes, and waiting for their refusal
_PROMPT_SECONDS = 0.005
_OPTIONS = (
    ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
    ("grpc.so_reuseport", 0),  # else a stray second server would silently share the port
)


def grpc_server(
    library: Library,
    *,
    for_owner: bool = False,
    behind_proxy: bool = False,
    stopping: threading.Event | None = None,
) -> grpc.Server:
    """With no port yet. One `for_owner` asks for no token, so only the owner may reach it."""
    router, names = Router(), [service.full_name for service in SERVICES]
    refusing = ThreadPoolExecutor(2, "grpc-refusals")
    server = grpc.server(refusing, [router], options=_OPTIONS, maximum_concurrent_rpcs=_MOST_CALLS)
    for service in SERVICES:
        for call in calls_of(service):
            method = _Method(library, call, for_owner, behind_proxy)
            streams, lane = call.method.server_streaming, lane_of(call.name)
            respond = method.stream if streams else method.answer
            router.add(call.path, call.name, lane, call.request_type, respond, streams=streams)
    add_health(router, names, partial(is_ready, library, stopping or threading.Event()))
    add_reflection(router, names)
    return server


@dataclass(frozen=True, slots=True)
class _Method:
    library: Library
    call: Call
    for_owner: bool
    behind_proxy: bool

    def answer(self, requests: Iterator[Message], context: grpc.ServicerContext) -> Message:
        start = perf_counter()
        try:
            response: Message = self.call.answer(*self._accept(requests, context))
        except Failure as told:
            self._abort(context, told, start)
        count_request("grpc", self.call.name, "OK", perf_counter() - start)
        return response

    def stream(self, requests: Iterator[Message], context: grpc.ServicerContext) -> Iterator[Any]:
        start = perf_counter()
        try:
            yield from self.call.stream(*self._accept(requests, context))
        except Failure as told:
            self._abort(context, told, start)
        count_request("grpc", self.call.name, "OK", perf_counter() - start)

    def _accept(
        self, requests: Iterator[Message], context: grpc.ServicerContext
    ) -> tuple[Caller, object]:
        """A stranger is refused by the headers alone, so holds no thread and sends no body."""
        caller = self._sender(context)
        try:
            self.call.admit(caller)
            if self.call.method.client_streaming:
                return caller, all_requests(requests, context)
            admitted = perf_counter()
            request = only_request(requests, context)
        except Exception as error:
            raise failure(caller, self.call.name, error) from error
        # Or a request that was held back would be answered with rights that have since ended.
        return caller if perf_counter() - admitted < _PROMPT_SECONDS else caller.anew(), request

    def _sender(self, context: grpc.ServicerContext) -> Caller:
        headers: dict[str, Any] = dict(context.invocation_metadata())
        host = "" if self.for_owner else _host(context.peer())
        if self.behind_proxy:  # it appends the address that it saw to whatever the client claimed
            host = headers.get("x-forwarded-for", "").rpartition(",")[2].strip() or host
        caller = Caller(self.library, Claim.from_headers(host, headers, is_owner=self.for_owner))
        caller.is_awaited = context.is_active
        return caller

    def _abort(self, context: grpc.ServicerContext, told: Failure, start: float) -> NoReturn:
        status = told.status if context.is_active() else "CANCELLED"
        count_request("grpc", self.call.name, status, perf_counter() - start)
        # Clients drop a status whose headers pass 8 KB, and a character may take 12 bytes there.
        context.abort(grpc.StatusCode[told.status], str(told)[:600])


def _host(peer: str) -> str:
    """A peer reads `ipv4:127.0.0.1:5000` or `ipv6:%5B::1%5D:5000`."""
    return unquote(peer).partition(":")[2].rpartition(":")[0].strip("[]")
