"""One timed call over gRPC, over HTTP, or as a command."""

import json
import shlex
import subprocess
from collections.abc import Mapping
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection
from time import perf_counter
from typing import Any, NamedTuple, Protocol
from urllib.parse import urljoin, urlsplit

import grpc
from google.protobuf import descriptor_pool, message_factory
from google.protobuf.json_format import ParseDict
from google.protobuf.message import Message

from benchmarks.features.feature import VIEWER, Call, Feature, filled
from catalog.errors import Unavailable
from catalog.settings import Settings
from ops.bench.server_process import command, environment
from ops.bench.stopwatch import seconds_of
from shotbase import Client


class Timed(NamedTuple):
    seconds: float
    items: int | None = None  # the length of the reply's longest list


class Timer(Protocol):
    def time(self, feature: Feature, arguments: Mapping[str, object]) -> Timed:
        """Raises `TimeoutError` past the limit, and `Unavailable` if the call fails."""


class Grpc:
    def __init__(self, clients: Mapping[str, Client], limit: float) -> None:
        self._clients, self._limit = clients, limit

    def time(self, feature: Feature, arguments: Mapping[str, object]) -> Timed:
        seconds, reply = self.ask(feature.user, filled(feature.call, arguments))
        lists = (getattr(reply, f.name) for f in reply.DESCRIPTOR.fields if f.is_repeated)
        return Timed(seconds, max(map(len, lists), default=None))

    def ask(self, user: str, call: Call) -> tuple[float, Message]:
        """The seconds that it took, and the reply, or the last message of a stream."""
        [(name, fields)] = call.items()
        service, _, method = name.partition(".")
        send = getattr(getattr(self._clients[user], service.lower()), method)
        described: Any = descriptor_pool.Default().FindMethodByName(f"shotbase.v1.{name}")
        request = ParseDict(fields, message_factory.GetMessageClass(described.input_type)())
        start = perf_counter()
        try:
            reply = send(request, timeout=self._limit)
            if described.server_streaming:
                *_, reply = reply
        except grpc.RpcError as error:
            if error.code() is grpc.StatusCode.DEADLINE_EXCEEDED:
                raise TimeoutError from error
            raise Unavailable(f"{error.code().name}: {error.details()}") from error
        return perf_counter() - start, reply


class Http:
    def __init__(self, url: str, tokens: Mapping[str, str], limit: float) -> None:
        self._host, self._tokens, self._limit = urlsplit(url).netloc, tokens, limit

    def time(self, feature: Feature, arguments: Mapping[str, object]) -> Timed:
        """On a connection that is already open."""
        headers = {"content-type": "application/json"}
        if token := self._tokens.get(feature.user):
            headers["authorization"] = f"Bearer {token}"
        if feature.get:
            address, body = filled(feature.get, arguments), None
        else:
            [(name, fields)] = filled(feature.call, arguments).items()
            address, body = f"/shotbase.v1.{name.replace('.', '/')}", json.dumps(fields).encode()
        with closing(HTTPConnection(self._host, timeout=self._limit)) as connection:
            connection.connect()
            return Timed(seconds_of(_fetch, connection, address, body, headers))


def _fetch(
    connection: HTTPConnection, address: str, body: bytes | None, headers: Mapping[str, str]
) -> None:
    """A playlist is followed to its first segment."""
    connection.request("POST" if body else "GET", address, body, headers)
    response = connection.getresponse()
    content = response.read()
    if response.status != HTTPStatus.OK:
        raise Unavailable(f"{response.status}: {content.decode(errors='replace')}")
    if address.endswith(".m3u8"):
        segment = next(line for line in content.decode().split() if not line.startswith("#"))
        _fetch(connection, urljoin(address, segment), None, headers)


class CommandLine:
    def __init__(self, settings: Settings, limit: float) -> None:
        self._environment, self._limit = environment(settings), limit

    def time(self, feature: Feature, arguments: Mapping[str, object]) -> Timed:
        words = filled(shlex.split(feature.command), arguments)
        if feature.user == VIEWER:
            words += ["--as", VIEWER]
        start = perf_counter()
        try:
            done = subprocess.run(
                command(*words), env=self._environment, capture_output=True, timeout=self._limit
            )
        except subprocess.TimeoutExpired as error:
            raise TimeoutError from error
        if done.returncode:
            raise Unavailable(done.stderr.decode(errors="replace").strip().rpartition("\n")[2])
        return Timed(perf_counter() - start)
