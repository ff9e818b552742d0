"""The API as HTTP/JSON, by the Connect protocol, from the same handlers as gRPC."""

from collections.abc import Iterator
from typing import Any

from connectrpc.code import Code
from connectrpc.compat import google_protobuf_binary_codec
from connectrpc.errors import ConnectError
from connectrpc.method import IdempotencyLevel, MethodInfo, StreamType
from connectrpc.server import ConnectWSGIApplication, EndpointSync
from flask import g
from google.protobuf.message import Message

from service.api.calls import MAX_REQUEST_BYTES, Call, Failure
from service.api.http.json_messages import JsonCodec


class ConnectApi(ConnectWSGIApplication):
    """Runs within a Flask request, whose `g.caller` it answers."""

    def __init__(self, calls: list[Call]) -> None:
        super().__init__(
            endpoints={call.path: _endpoint(call) for call in calls},
            read_max_bytes=MAX_REQUEST_BYTES,
            codecs=[JsonCodec(), google_protobuf_binary_codec()],
        )

    @property
    def path(self) -> str:
        return "/"


def _endpoint(call: Call) -> Any:
    def answer(request: Message, _context: object) -> Message:
        try:
            response: Message = call.answer(g.caller, request)
        except Failure as failure:
            raise _error(failure) from None
        return response

    def stream(request: Message, _context: object) -> Iterator[Message]:
        return _relayed(call.stream(g.caller, request))

    streams = call.method.server_streaming
    method = MethodInfo(
        name=call.method.name,
        service_name=call.method.containing_service.full_name,
        input=call.request_type,
        output=call.response_type,
        idempotency_level=IdempotencyLevel.UNKNOWN,
        stream_type=StreamType.SERVER_STREAM if streams else StreamType.UNARY,
    )
    if streams:
        return EndpointSync.server_stream(method=method, function=stream)
    return EndpointSync.unary(method=method, function=answer)


def _relayed(responses: Iterator[Message]) -> Iterator[Message]:
    try:
        yield from responses
    except Failure as failure:
        raise _error(failure) from None


def _error(failure: Failure) -> ConnectError:
    return ConnectError(Code[failure.status], str(failure))
