"""The gRPC and HTTP ports."""

import errno
import ipaddress
import re
import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import grpc
from werkzeug.middleware.proxy_fix import ProxyFix

from catalog.errors import InvalidInput, Unavailable
from ops.followers import CAN_SHARE_PORTS
from ops.http_server import HttpServer, Tls
from service.api.grpc.server import GrpcPort, grpc_server
from service.api.http.app import http_app
from service.api.http.gate import HttpGate
from service.library import Library

_EVERY_ADDRESS = {"0.0.0.0", "::"}


@dataclass(frozen=True, slots=True)
class Listening:
    """Where and how to listen. A port of 0 means any that is free."""

    host: str = "127.0.0.1"
    grpc_port: int = 0
    http_port: int = 0
    certificate: Path | None = None
    key: Path | None = None
    behind_tls_proxy: bool = False
    is_shared: bool = False  # between the processes of one server
    core: int | None = None  # of this process, among those
    stopping: threading.Event = field(default_factory=threading.Event)  # ends readiness

    def __post_init__(self) -> None:
        if bool(self.certificate) != bool(self.key):
            raise InvalidInput("TLS needs both --tls-cert and --tls-key")
        if self.certificate:
            _check_pair(self.certificate, self.key)
        elif not self.behind_tls_proxy and not _is_loopback(self.host):
            raise InvalidInput(
                f"passwords and video would reach {self.host} unencrypted. Give --tls-cert and "
                "--tls-key, or --behind-tls-proxy if a proxy provides TLS."
            )

    @contextmanager
    def claimed(self) -> Iterator["Listening"]:
        """With the ports' own numbers. Refuses those that cannot be had, with the cause."""
        if self.grpc_port and self.grpc_port == self.http_port:
            raise InvalidInput("--grpc-port and --http-port must differ")
        family, numbers = socket.AF_INET6 if ":" in self.host else socket.AF_INET, []
        with ExitStack() as claims:
            with ExitStack() as trials:
                for option, port in (
                    ("--grpc-port", self.grpc_port),
                    ("--http-port", self.http_port),
                ):
                    try:
                        trial = socket.create_server((self.host, port), family=family)
                        host, number, *_ = trials.enter_context(trial).getsockname()
                        if CAN_SHARE_PORTS:
                            claims.enter_context(_claim(host, number))
                    except OSError as error:
                        raise _cannot_listen(self.address(port), option, error) from error
                    numbers.append(number)
            yield replace(self, grpc_port=numbers[0], http_port=numbers[1])

    def address(self, port: int) -> str:
        return f"[{self.host}]:{port}" if ":" in self.host else f"{self.host}:{port}"


@contextmanager
def serving_grpc(library: Library, listening: Listening) -> Iterator[str]:
    """Yields the address."""
    credentials = None
    if listening.certificate and listening.key:
        pair = listening.key.read_bytes(), listening.certificate.read_bytes()
        credentials = grpc.ssl_server_credentials([pair])
    port = GrpcPort(
        listening.address(listening.grpc_port),
        credentials,
        listening.is_shared,
        listening.core,
        behind_proxy=listening.behind_tls_proxy,
        stopping=listening.stopping,
    )
    with ExitStack() as stack:
        try:
            number = stack.enter_context(grpc_server(library, port))
        except RuntimeError as error:
            raise _cannot_listen(port.address, "--grpc-port", error) from error
        yield listening.address(number)


@contextmanager
def serving_http(library: Library, listening: Listening) -> Iterator[str]:
    """Yields the URL."""
    app = http_app(library, tls=bool(listening.certificate) or listening.behind_tls_proxy)
    gate = HttpGate(app, library, listening.stopping)
    outermost = ProxyFix(gate) if listening.behind_tls_proxy else gate
    server = HttpServer((listening.host, listening.http_port), outermost)
    server.reuse_port = listening.is_shared
    if listening.certificate:
        server.ssl_adapter = Tls(str(listening.certificate), str(listening.key))
    try:
        server.prepare()
    except OSError as error:
        address = listening.address(listening.http_port)
        raise _cannot_listen(address, "--http-port", error) from error
    threading.Thread(target=server.serve, name="http", daemon=True).start()
    try:
        scheme = "https" if listening.certificate else "http"
        yield f"{scheme}://{listening.address(int(server.bind_addr[1]))}"
    finally:
        server.stop()


@contextmanager
def _claim(host: str, port: int) -> Iterator[None]:
    """A second server could join a shared port, but only one process can hold a socket's name."""
    prefix = f"shotbase-{port}-"
    with socket.socket(socket.AF_UNIX) as claim:
        claim.bind(f"\0{prefix}{host}")
        names = Path("/proc/self/net/unix").read_text("latin-1")
        hosts = set(re.findall(rf"@{prefix}(\S+)", names))
        if len(hosts) > 1 and hosts & _EVERY_ADDRESS:
            raise OSError(errno.EADDRINUSE, "claimed on an address that overlaps")
        yield


def _check_pair(certificate: Path, key: Path | None) -> None:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise InvalidInput(
            f"{certificate} and {key} are not a PEM certificate and its unencrypted key: "
            f"{error.strerror}"
        ) from error


def _is_loopback(host: str) -> bool:
    try:
        found = socket.getaddrinfo(host, None)
    except OSError as error:
        raise InvalidInput(f'cannot listen on "{host}": {error.strerror}') from error
    return all(ipaddress.ip_address(address[0]).is_loopback for *_, address in found)


def _cannot_listen(address: str, option: str, error: Exception) -> Unavailable:
    match getattr(error, "errno", None):
        case errno.EADDRINUSE:
            cause = "another program, perhaps Shotbase, has that port"
        case errno.EACCES:
            cause = "this account may not use that port"
        case None:  # the servers do not say
            cause = "the port cannot be had"
        case _:
            cause, option = "this machine has no such address", "--host"
    return Unavailable(f"cannot listen on {address}: {cause}. Choose another with {option}.")
