"""Cheroot, set up so that silent or unwelcome clients cost it neither threads nor memory.

Cheroot has no setting for any of this, so its version is pinned, and each override has a test.
"""

import logging
import select
import socket
import ssl
from functools import partial
from typing import Any

from cheroot import wsgi
from cheroot.server import HTTPConnection
from cheroot.ssl.builtin import BuiltinSSLAdapter

from service.api.http.gate import IS_AWAITED
from service.api.lanes import GRACE_SECONDS, LANES

MAX_HEADER_BYTES = 64 << 10

_SPARE_THREADS = 24  # for probes and refusals when every lane is full
_MOST_DISCARDED_BYTES = 4 << 20
_HUNG_UP = getattr(select, "POLLRDHUP", 0)  # only Linux has it

_log = logging.getLogger(__name__)


class _Connection(HTTPConnection):
    def communicate(self) -> bool:
        if isinstance(self.socket, ssl.SSLSocket) and self.socket.version() is None:
            try:
                self.socket.do_handshake()
            except OSError:
                return False
        return bool(super().communicate())  # type: ignore[no-untyped-call]

    def close(self) -> None:
        """Cheroot leaves its writer to the collector, which tries to send what a client refused."""
        super().close()
        self.wfile.raw.close()


class _Gateway(wsgi.Gateway_10):
    def get_environ(self) -> Any:
        environ = super().get_environ()  # type: ignore[no-untyped-call]
        # To keep the connection, Cheroot would read all of an unread body into memory.
        is_long = int(environ.get("CONTENT_LENGTH") or 0) > _MOST_DISCARDED_BYTES
        if is_long or "HTTP_TRANSFER_ENCODING" in environ:
            self.req.close_connection = True
        return environ | {IS_AWAITED: partial(_is_open, self.req.conn.socket)}


class Tls(BuiltinSSLAdapter):
    """Leaves the handshake to a worker: on the accepting thread, one silent client stops all."""

    def wrap(self, sock: socket.socket) -> tuple[ssl.SSLSocket, dict[str, str]]:
        wrapped = self.context.wrap_socket(sock, server_side=True, do_handshake_on_connect=False)
        return wrapped, {"wsgi.url_scheme": "https", "HTTPS": "on"}


class HttpServer(wsgi.Server):
    ConnectionClass = _Connection
    keep_alive_conn_limit = 500
    max_request_header_size = MAX_HEADER_BYTES

    def __init__(self, address: tuple[str, int], app: Any) -> None:
        super().__init__(
            address,
            app,
            numthreads=sum(lane.running + lane.waiting for lane in LANES) + _SPARE_THREADS,
            request_queue_size=1024,
            shutdown_timeout=GRACE_SECONDS,
            accepted_queue_size=1024,
            accepted_queue_timeout=0,
        )
        self.gateway = _Gateway

    def process_conn(self, conn: HTTPConnection) -> None:
        """A new connection waits among the idle ones, without a thread, until it speaks."""
        if conn.last_used is None:
            self.put_conn(conn)
        else:
            super().process_conn(conn)

    def error_log(self, msg: str = "", level: int = logging.INFO, traceback: bool = False) -> None:
        _log.log(level, "%s", msg, exc_info=traceback)


def _is_open(connection: socket.socket) -> bool:
    hang_ups = select.poll()
    hang_ups.register(connection, _HUNG_UP)
    return not hang_ups.poll(0)
