"""Many clients of gRPC, PostgreSQL or Redis in one loop, which costs far less than any server.

Each sends ready bytes, and reads a reply only far enough to see that it is whole and no error.
The usual client libraries cost as much as the searches, on the same cores.
"""

import selectors
import socket
import struct
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, takewhile
from time import perf_counter
from typing import Any

from catalog.errors import Unavailable

_PATIENCE = 60.0  # seconds

# HTTP/2 (RFC 9113): the kinds of frame, their flags, and a setting.
_DATA, _HEADERS, _RESET, _SETTINGS, _PING, _GO_AWAY, _WINDOW_UPDATE = 0, 1, 3, 4, 6, 7, 8
_END_STREAM = _ACK = 1
_END_HEADERS = 4
_INITIAL_WINDOW = 4
_FRAME = struct.Struct(">IBI")  # the length with the kind, the flags, and the stream
_WINDOW = 1 << 30


class Conversation(ABC):
    def __init__(self, connection: socket.socket) -> None:
        self.socket, self.received = connection, bytearray()

    def close(self) -> None:
        self.socket.close()

    def hears_answer(self) -> bool:
        """Waits for some bytes."""
        if not (data := self.socket.recv(1 << 16)):
            raise Unavailable("the server closed a connection")
        self.received += data
        return self._is_answered(self.received)

    @abstractmethod
    def request(self, number: int) -> bytes: ...

    @abstractmethod
    def _is_answered(self, received: bytearray) -> bool:
        """Removes what it has dealt with."""


def talk(one: Conversation, number: int) -> None:
    one.socket.sendall(one.request(number))
    while not one.hears_answer():
        pass


def for_seconds(seconds: float) -> Iterator[int]:
    deadline = perf_counter() + seconds
    return takewhile(lambda _: perf_counter() < deadline, count())


def drive(conversations: Sequence[Conversation], numbers: Iterable[int]) -> list[float]:
    """Each asks again as soon as it is answered. Returns the seconds of every call."""
    numbers, times, asked = iter(numbers), [], {}

    def ask(one: Conversation) -> None:
        if (number := next(numbers, None)) is not None:
            asked[one] = perf_counter()
            one.socket.sendall(one.request(number))

    with selectors.DefaultSelector() as waiting:
        for one in conversations:
            waiting.register(one.socket, selectors.EVENT_READ, one)
            ask(one)
        while asked:
            if not (ready := waiting.select(_PATIENCE)):
                raise Unavailable("the server does not answer")
            for key, _ in ready:
                if key.data.hears_answer():
                    times.append(perf_counter() - asked.pop(key.data))
                    ask(key.data)
    return times


class GrpcConversation(Conversation):
    """Unary calls of one method, with requests that fit in one frame of 16 KB."""

    def __init__(self, address: str, path: str, token: str, requests: Sequence[bytes]) -> None:
        host, _, port = address.rpartition(":")
        super().__init__(socket.create_connection((host, int(port))))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        window = _frame(_SETTINGS, 0, 0, struct.pack(">HI", _INITIAL_WINDOW, _WINDOW))
        window += _frame(_WINDOW_UPDATE, 0, 0, _WINDOW.to_bytes(4))
        self.socket.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + window)
        headers = {":method": "POST", ":scheme": "http", ":path": path, ":authority": address}
        headers |= {"content-type": "application/grpc", "te": "trailers"}
        headers["authorization"] = f"Bearer {token}"
        self._headers = b"".join(_header_blocks(headers))
        self._indexed = bytes(0x80 | 61 + back for back in range(len(headers), 0, -1))
        self._bodies = [b"\0" + len(request).to_bytes(4) + request for request in requests]
        self._stream, self._has_message = -1, False

    def request(self, number: int) -> bytes:
        self._stream, self._has_message = self._stream + 2, False
        headers, self._headers = self._headers, self._indexed
        body = _frame(_DATA, _END_STREAM, self._stream, self._bodies[number % len(self._bodies)])
        return _frame(_HEADERS, _END_HEADERS, self._stream, headers) + body

    def _is_answered(self, received: bytearray) -> bool:
        is_whole = False
        while len(received) >= _FRAME.size:
            head, flags, stream = _FRAME.unpack_from(received)
            kind, end = head & 0xFF, _FRAME.size + (head >> 8)
            if len(received) < end:
                break
            if kind == _DATA:
                self._has_message = True
            elif kind == _HEADERS and flags & _END_STREAM and self._has_message:
                is_whole = True
            elif kind in (_SETTINGS, _PING) and not flags & _ACK:
                echo = received[_FRAME.size : end] if kind == _PING else b""
                self.socket.sendall(_frame(kind, _ACK, 0, bytes(echo)))
            elif kind == _GO_AWAY or (
                stream == self._stream
                and not self._has_message
                and (kind == _RESET or (kind == _HEADERS and flags & _END_STREAM))
            ):
                raise Unavailable(f"the call failed: {bytes(received[:end])!r}")
            del received[:end]
        return is_whole


class PostgresConversation(Conversation):
    """Runs a prepared statement of one binary parameter, on a connection of psycopg2."""

    def __init__(self, connection: Any, statement: str, parameters: Sequence[bytes]) -> None:
        super().__init__(socket.fromfd(connection.fileno(), socket.AF_UNIX, socket.SOCK_STREAM))
        self._connection = connection  # which would end the session when it is collected
        named = b"\0" + statement.encode() + b"\0"
        self._requests = [
            _message(b"B", named + struct.pack(">hhhi", 1, 1, 1, len(one)) + one + b"\0\1\0\1")
            + _message(b"E", bytes(5))
            + _message(b"S", b"")
            for one in parameters
        ]

    def request(self, number: int) -> bytes:
        return self._requests[number % len(self._requests)]

    def _is_answered(self, received: bytearray) -> bool:
        if not received.startswith(b"Z\0\0\0\5", len(received) - 6):  # ReadyForQuery
            return False
        if b"SELECT " not in received[-24:]:  # the tag of CommandComplete
            raise Unavailable(f"the statement failed: {bytes(received)!r}")
        received.clear()
        return True


class RedisConversation(Conversation):
    """Commands whose reply is a number, or an array of `names`."""

    def __init__(
        self, connection: socket.socket, command: Callable[[int], Sequence[bytes]]
    ) -> None:
        super().__init__(connection)
        self._command = command
        self.names: list[bytearray] = []

    def request(self, number: int) -> bytes:
        words = self._command(number)
        return b"*%d\r\n" % len(words) + b"".join(b"$%d\r\n%b\r\n" % (len(w), w) for w in words)

    def _is_answered(self, received: bytearray) -> bool:
        if not received.endswith(b"\r\n"):
            return False
        if received.startswith(b"-"):
            raise Unavailable(f"the command failed: {bytes(received)!r}")
        head, *lines = received.split()
        if head.startswith(b"*") and len(lines) < 2 * int(head[1:]):
            return False
        self.names = lines[1::2]
        received.clear()
        return True


def _frame(kind: int, flags: int, stream: int, payload: bytes) -> bytes:
    return _FRAME.pack(len(payload) << 8 | kind, flags, stream) + payload


def _header_blocks(headers: dict[str, str]) -> Iterator[bytes]:
    """Each is added to the connection's table (RFC 7541, 6.2.1). None may pass 126 bytes."""
    for name, value in headers.items():
        yield bytes([0x40, len(name)]) + name.encode() + bytes([len(value)]) + value.encode()


def _message(kind: bytes, body: bytes) -> bytes:
    return kind + (len(body) + 4).to_bytes(4) + body
