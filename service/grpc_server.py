"""The gRPC adapter, with health and reflection."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NoReturn
from urllib.parse import unquote

import grpc
from google.protobuf.message import Message
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from service.api.calls import MAX_REQUEST_BYTES, SERVICES, Call, Failure, calls_of
from service.caller import Caller, Claim
from service.library import Library

_THREADS = 16
_OPTIONS = (
    ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
    ("grpc.so_reuseport", 0),  # else a stray second server would silently share the port
)


def grpc_server(library: Library, *, for_owner: bool = False) -> grpc.Server:
    """With no port yet. One `for_owner` asks for no token, so only the owner may reach it."""
    server = grpc.server(ThreadPoolExecutor(_THREADS, "grpc"), options=_OPTIONS)
    checks = health.HealthServicer()
    for service in SERVICES:
        handlers = {
            call.method.name: _handler(library, call, for_owner) for call in calls_of(service)
        }
        server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(service.full_name, handlers)]
        )
        checks.set(service.full_name, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    names = [service.full_name for service in SERVICES]
    reflection.enable_server_reflection(
        [*names, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    return server


def _handler(library: Library, call: Call, for_owner: bool) -> "grpc.RpcMethodHandler[Any, Any]":
    def caller(context: grpc.ServicerContext) -> Caller:
        headers = dict(context.invocation_metadata())
        host = "" if for_owner else _host(context.peer())
        return Caller(library, Claim.from_headers(host, headers, is_owner=for_owner))

    def answer(request: object, context: grpc.ServicerContext) -> Message:
        try:
            response: Message = call.answer(caller(context), request)
        except Failure as failure:
            _abort(context, failure)
        return response

    def stream(request: Message, context: grpc.ServicerContext) -> Iterator[Message]:
        try:
            yield from call.stream(caller(context), request)
        except Failure as failure:
            _abort(context, failure)

    codec = call.request_type.FromString, call.response_type.SerializeToString
    if call.method.server_streaming:
        return grpc.unary_stream_rpc_method_handler(stream, *codec)
    if call.method.client_streaming:
        return grpc.stream_unary_rpc_method_handler(answer, *codec)
    return grpc.unary_unary_rpc_method_handler(answer, *codec)


def _host(peer: str) -> str:
    """A peer reads `ipv4:127.0.0.1:5000` or `ipv6:%5B::1%5D:5000`."""
    return unquote(peer).partition(":")[2].rpartition(":")[0].strip("[]")


def _abort(context: grpc.ServicerContext, failure: Failure) -> NoReturn:
    # Clients drop a status whose headers pass 8 KB, and a character may take 12 bytes there.
    context.abort(grpc.StatusCode[failure.status], str(failure)[:600])
