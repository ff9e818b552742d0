"""One timed call over gRPC, over HTTP, or as a command."""

import json
import shlex
import struct
import subprocess
from collections.abc import Mapping
from contextlib import closing, suppress
from http import HTTPStatus
from http.client import HTTPConnection
from time import perf_counter
from typing import Any, NamedTuple, Protocol
from urllib.parse import urlencode, urljoin, urlsplit

import grpc
from google.protobuf.json_format import ParseDict
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from benchmarks.features.feature import ADMIN, METHODS, NOBODY, Arguments, Feature, filled
from catalog.errors import Unavailable
from catalog.settings import Settings
from ops.bench.server_process import command, environment
from shotbase import Client

_FRAME = struct.Struct(">?I")  # of a Connect stream: whether it is the last, and its length


class Timed(NamedTuple):
    seconds: float
    items: int | None = None  # the length of the reply's longest list


class Failed(Unavailable):
    """A call's error, and how long it took to come."""

    def __init__(self, message: str, start: float) -> None:
        super().__init__(message)
        self.seconds = perf_counter() - start


class Timer(Protocol):
    def time(self, feature: Feature, arguments: Arguments) -> Timed:
        """Raises `TimeoutError` past the limit, and `Unavailable` if the call fails."""


class Grpc:
    def __init__(self, clients: Mapping[str, Client], limit: float) -> None:
        self._clients, self._limit = clients, limit

    def time(self, feature: Feature, arguments: Arguments) -> Timed:
        [(name, fields)] = filled(feature.call, arguments).items()
        seconds, reply = self.ask(feature.user, name, fields)
        lists = (getattr(reply, f.name) for f in reply.DESCRIPTOR.fields if f.is_repeated)
        return Timed(seconds, max(map(len, lists), default=None))

    def ask(self, user: str, name: str, fields: Any) -> tuple[float, Message]:
        """The seconds that it took, and the reply, or the last message of a stream."""
        method, (service, _, verb) = METHODS[name], name.partition(".")
        send = getattr(getattr(self._clients[user], service.lower()), verb)
        kind = GetMessageClass(method.input_type)
        if method.client_streaming:
            request: object = iter([ParseDict(one, kind()) for one in fields])
        else:
            request = ParseDict(fields, kind())
        start = perf_counter()
        try:
            reply = send(request, timeout=self._limit)
            if method.server_streaming:
                *_, reply = reply
        except grpc.RpcError as error:
            if error.code() is grpc.StatusCode.DEADLINE_EXCEEDED:
                raise TimeoutError from error
            raise Failed(f"{error.code().name}: {error.details()}", start) from error
        return perf_counter() - start, reply


class Http:
    def __init__(self, url: str, tokens: Mapping[str, str], limit: float) -> None:
        self._host, self._tokens, self._limit = urlsplit(url).netloc, tokens, limit

    def time(self, feature: Feature, arguments: Arguments) -> Timed:
        """On a connection that is already open."""
        address, body, kind = _request(feature, arguments)
        headers = {"content-type": kind}
        if token := self._tokens.get(feature.user):
            headers["authorization"] = f"Bearer {token}"
        with closing(HTTPConnection(self._host, timeout=self._limit)) as connection:
            connection.connect()
            start = perf_counter()
            if error := _fetch(connection, address, body, headers):
                raise Failed(error, start)
            return Timed(perf_counter() - start)


def _request(feature: Feature, arguments: Arguments) -> tuple[str, bytes | None, str]:
    """Its address, its body and the body's type."""
    if feature.get:
        form = urlencode(filled(feature.form, arguments)).encode()
        return filled(feature.get, arguments), form or None, "application/x-www-form-urlencoded"
    [(name, fields)] = filled(feature.call, arguments).items()
    address, body = f"/shotbase.v1.{name.replace('.', '/')}", json.dumps(fields).encode()
    if METHODS[name].server_streaming:
        return address, _FRAME.pack(False, len(body)) + body, "application/connect+json"
    return address, body, "application/json"


def _fetch(
    connection: HTTPConnection, address: str, body: bytes | None, headers: Mapping[str, str]
) -> str:
    """Its error, if it has one. A playlist is followed to its first segment."""
    with suppress(ConnectionError):  # a refusal may come before all is sent
        connection.request("POST" if body else "GET", address, body, headers)
    response = connection.getresponse()
    content = response.read()
    if response.status != HTTPStatus.OK:
        return f"{response.status}: {content.decode(errors='replace')}"
    if urlsplit(address).path.endswith(".m3u8"):
        segment = next(line for line in content.decode().split() if not line.startswith("#"))
        return _fetch(connection, urljoin(address, segment), None, headers)
    return _error_of_stream(content) if "connect" in headers["content-type"] else ""


def _error_of_stream(content: bytes) -> str:
    place, is_last = 0, False
    while not is_last:
        is_last, length = _FRAME.unpack_from(content, place)
        place += _FRAME.size + length
    return str(json.loads(content[place - length :]).get("error", ""))


class CommandLine:
    def __init__(self, settings: Settings, limit: float) -> None:
        self._environment, self._limit = environment(settings), limit

    def time(self, feature: Feature, arguments: Arguments) -> Timed:
        words = filled(shlex.split(feature.command), arguments)
        if feature.user not in (ADMIN, NOBODY):
            words += ["--as", feature.user]
        start = perf_counter()
        try:
            done = subprocess.run(
                command(*words), env=self._environment, capture_output=True, timeout=self._limit
            )
        except subprocess.TimeoutExpired as error:
            raise TimeoutError from error
        if done.returncode:
            raise Failed(done.stderr.decode(errors="replace").strip().rpartition("\n")[2], start)
        return Timed(perf_counter() - start)
