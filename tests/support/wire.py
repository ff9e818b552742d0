"""Any call by its name, over gRPC or as HTTP/JSON, with one kind of failure for both."""

import json
import pkgutil
import struct
from contextlib import ExitStack
from importlib import import_module

import grpc
import httpx
from google.protobuf import json_format
from google.protobuf.message_factory import GetMessageClass

import shotbase.v1

METHODS = {
    f"{service.name}.{method.name}": method
    for module in pkgutil.iter_modules(shotbase.v1.__path__)
    if module.name.endswith("_pb2")
    for service in import_module(f"shotbase.v1.{module.name}").DESCRIPTOR.services_by_name.values()
    for method in service.methods
}

_ENVELOPE = struct.Struct(">BI")  # of each message in a Connect stream: flags and length


class Refusal(Exception):
    def __init__(self, status, message):
        super().__init__(status, message)
        self.status, self.message = status, message


def bearer(token):
    return {"authorization": f"Bearer {token}"}


def outcome(ask, *arguments, **fields):
    """The name of the status with which `ask` ends."""
    try:
        ask(*arguments, **fields)
    except Refusal as refusal:
        return refusal.status
    return "OK"


class Wire(ExitStack):
    """Connections to the two ports of one server. A stream of replies comes as a list."""

    def __init__(self, address, url):
        super().__init__()
        own_connection = [("grpc.use_local_subchannel_pool", 1)]
        self._channel = self.enter_context(grpc.insecure_channel(address, own_connection))
        self.http = self.enter_context(httpx.Client(base_url=url, timeout=60, verify=False))

    def ways_to(self, name):
        """HTTP/JSON has no stream of requests."""
        return [self.over_grpc, *[self.over_http] * (not METHODS[name].client_streaming)]

    def over_grpc(self, headers, name, /, **fields):
        method, path, request, reply_type = _prepare(name, fields)
        kinds = (
            "stream" if s else "unary" for s in (method.client_streaming, method.server_streaming)
        )
        send = getattr(self._channel, "_".join(kinds))(
            path, type(request).SerializeToString, reply_type.FromString
        )
        sent = iter([request]) if method.client_streaming else request
        try:
            reply = send(sent, metadata=tuple(headers.items()))
            return list(reply) if method.server_streaming else reply
        except grpc.RpcError as error:
            raise Refusal(error.code().name, error.details()) from None

    def over_http(self, headers, name, /, **fields):
        method, path, request, reply_type = _prepare(name, fields)
        body, kind = json_format.MessageToJson(request).encode(), "application/json"
        if method.server_streaming:
            body, kind = _ENVELOPE.pack(0, len(body)) + body, "application/connect+json"
        sent = {**headers, "content-type": kind}
        content = _content(self.http.post(path, content=body, headers=sent))
        documents = _unwrapped(content) if method.server_streaming else [content]
        replies = [json_format.Parse(document, reply_type()) for document in documents]
        return replies if method.server_streaming else replies[0]

    def fetch(self, headers, path, method="GET"):
        return _content(self.http.request(method, path, headers=headers))


def _prepare(name, fields):
    method = METHODS[name]
    path = f"/{method.containing_service.full_name}/{method.name}"
    request = GetMessageClass(method.input_type)(**fields)
    return method, path, request, GetMessageClass(method.output_type)


def _content(response):
    if not response.is_error:
        return response.content
    if "json" not in response.headers.get("content-type", ""):
        raise Refusal(f"HTTP {response.status_code}", response.text)
    raise _refusal(response.json())


def _unwrapped(stream):
    documents = []
    while stream:
        end = _ENVELOPE.size + _ENVELOPE.unpack_from(stream)[1]
        documents.append(stream[_ENVELOPE.size : end])
        stream = stream[end:]
    if error := json.loads(documents.pop()).get("error"):
        raise _refusal(error)
    return documents


def _refusal(error):
    return Refusal(error["code"].upper(), error.get("message", ""))
