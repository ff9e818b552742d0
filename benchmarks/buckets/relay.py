"""A line to a store on loopback that notes each request, and can be slow, broken or throttled."""

import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Literal, NamedTuple, Self, cast

from benchmarks.buckets.seaweed import HOST


class Request(NamedTuple):
    method: str
    target: str
    headers: dict[str, str]  # in lower case

    @property
    def reads_content(self) -> bool:
        return self.method == "GET" and "?" not in self.target


# No answer, half of the answer, one with another ETag, or a status with S3's code for it.
Trouble = Literal["drop", "cut", "other version"] | tuple[int, str] | None


class Relay(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, store_port: int) -> None:
        super().__init__((HOST, 0), _Handler)
        self.store_port, self.delay = store_port, 0.0
        self.requests: list[Request] = []
        self.trouble: Callable[[Request], Trouble] = lambda _: None

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_: object) -> None:
        pass

    def _pass_on(self) -> None:
        relay = cast(Relay, self.server)
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        relay.requests.append(request := Request(self.command, self.path, dict(headers)))
        time.sleep(relay.delay)
        trouble = relay.trouble(request)
        self.close_connection = trouble in ("drop", "cut")
        if isinstance(trouble, tuple):
            error = f"<Error><Code>{trouble[1]}</Code></Error>".encode()
            self._answer(trouble[0], {"Content-Length": str(len(error))}, error)
        elif trouble != "drop":
            headers.pop("expect", None)
            with closing(HTTPConnection(HOST, relay.store_port)) as store:
                store.request(self.command, self.path, body, headers)
                answer = store.getresponse()
                content, given = answer.read(), dict(answer.getheaders())
            if given.pop("Transfer-Encoding", None):
                given["Content-Length"] = str(len(content))
            if trouble == "other version":
                given = {k: '"another"' if k.lower() == "etag" else v for k, v in given.items()}
            self._answer(answer.status, given, content[: len(content) // (1 + (trouble == "cut"))])

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = _pass_on  # noqa: N815

    def _answer(self, status: int, headers: dict[str, str], content: bytes) -> None:
        self.send_response_only(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)
