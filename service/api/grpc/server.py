"""The gRPC adapter, with health and reflection."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any
from urllib.parse import unquote

import grpc

from service.api.caller import Caller, Claim
from service.api.calls import MAX_REQUEST_BYTES, SERVICES, Call, calls_of, failure
from service.api.grpc.exchange import Exchange
from service.api.grpc.loop import on_loop
from service.api.grpc.probes import add_health, add_reflection
from service.api.grpc.quick_searches import QuickSearches
from service.api.grpc.routes import Routes
from service.api.grpc.scheduling import starting_threads
from service.api.lanes import GRACE_SECONDS, lane_of
from service.api.monitoring import is_ready
from service.library import Library

# grpcio takes one new call of a server at each turn of the loop. With several on the port, the
# calls of many connections arrive in the same turn, and can be answered together.
_SERVERS = 16


@dataclass(frozen=True, slots=True)
class GrpcPort:
    address: str
    credentials: grpc.ServerCredentials | None = None
    is_shared: bool = False  # with the server's other processes
    core: int | None = None  # that the port's threads keep to, if it is shared
    for_owner: bool = False  # it asks for no token, so only the owner may reach it
    behind_proxy: bool = False
    stopping: threading.Event = field(default_factory=threading.Event)


@contextmanager
def grpc_server(library: Library, port: GrpcPort) -> Iterator[int]:
    """Yields the port's number. Raises RuntimeError if it cannot be had."""
    routes, quick = Routes(), QuickSearches(library.engine)
    for service in SERVICES:
        for call in calls_of(service):
            method = _Method(library, call, port, quick)
            respond = method.search if call.name == "Library.Search" else method.answer
            streams, lane = call.method.server_streaming, lane_of(call.name)
            routes.add(call.path, call.name, lane, call.request_type, respond, streams=streams)
    names = [service.full_name for service in SERVICES]
    add_health(routes, names, partial(is_ready, library, port.stopping))
    add_reflection(routes, names)
    servers: list[grpc.aio.Server] = []
    try:
        yield on_loop(_start_all(routes, port, servers))
    finally:
        on_loop(_stop(servers))
        on_loop(quick.close())


async def _start_all(routes: Routes, port: GrpcPort, servers: list[grpc.aio.Server]) -> int:
    with starting_threads(port.core) if port.is_shared else nullcontext():
        for _ in range(_SERVERS if port.is_shared else 1):
            server, number = await _start(routes, port)
            servers.append(server)
    return number


async def _start(routes: Routes, port: GrpcPort) -> tuple[grpc.aio.Server, int]:
    options = (
        ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
        ("grpc.enable_channelz", 0),
        ("grpc.so_reuseport", int(port.is_shared)),
    )
    server = grpc.aio.server(handlers=[routes], options=options)
    if port.credentials:
        number = server.add_secure_port(port.address, port.credentials)
    else:
        number = server.add_insecure_port(port.address)
    await server.start()
    return server, number


async def _stop(servers: list[grpc.aio.Server]) -> None:
    await asyncio.gather(*(server.stop(GRACE_SECONDS) for server in servers))


@dataclass(frozen=True, slots=True)
class _Method:
    library: Library
    call: Call
    port: GrpcPort
    quick: QuickSearches

    async def answer(self, exchange: Exchange) -> Any:
        call, caller = self.call, self._sender(exchange)
        if call.method.client_streaming:
            request = exchange.all_requests()
        else:
            caller, request = await self._accept(exchange, caller)
        if call.method.server_streaming:
            return await exchange.work(exchange.send_all, call.stream(caller, request))
        return await exchange.work(call.answer, caller, request)

    async def search(self, exchange: Exchange) -> Any:
        caller, request = await self._accept(exchange, self._sender(exchange))
        try:
            response = await self.quick.answer(caller, request)
        except Exception as error:
            raise await exchange.work(failure, caller, self.call.name, error) from error
        return response or await exchange.work(self.call.answer, caller, request)

    async def _accept(self, exchange: Exchange, caller: Caller) -> tuple[Caller, Any]:
        """A stranger is refused by the headers alone, so sends no body.

        The caller is then checked anew, or a request that was held back would be answered with
        rights that have since ended.
        """
        if not self.call.is_open_to(caller):
            await exchange.work(self.call.check_admission, caller)
            caller = caller.anew()
        return caller, await exchange.only_request()

    def _sender(self, exchange: Exchange) -> Caller:
        port, context = self.port, exchange.context
        peer = "" if port.for_owner else context.peer()
        headers = tuple(context.invocation_metadata() or ())
        caller = Caller(self.library, _claim(peer, headers, port.behind_proxy, port.for_owner))
        caller.is_awaited = exchange.is_awaited
        return caller


@lru_cache(1024)
def _claim(
    peer: str, metadata: tuple[tuple[str, Any], ...], behind_proxy: bool, for_owner: bool
) -> Claim:
    """A peer reads `ipv4:127.0.0.1:5000` or `ipv6:%5B::1%5D:5000`."""
    headers = dict(metadata)
    host = unquote(peer).partition(":")[2].rpartition(":")[0].strip("[]")
    if behind_proxy:  # it appends the address that it saw to whatever the client claimed
        host = headers.get("x-forwarded-for", "").rpartition(",")[2].strip() or host
    return Claim.from_headers(host, headers, is_owner=for_owner)
