"""The private socket on which the command line reaches a server as the data folder's owner."""

import hashlib
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from catalog.settings import Settings
from ops.short_paths import short_path

if TYPE_CHECKING:
    from service.library import Library

_FOLDER = "sockets"  # within the data folder


def running_server(settings: Settings) -> str | None:
    """The gRPC address of a live server of this library, if it has one."""
    for path in (settings.data / _FOLDER).glob(f"{_announced_as(settings)}-*"):
        with suppress(OSError), socket.socket(socket.AF_UNIX) as probe:  # it may have been killed
            address = str(short_path(path.parent) / path.name)
            probe.connect(address)
            return f"unix:{address}"
    return None


@contextmanager
def serving_owner(library: "Library", *, announce: bool) -> Iterator[str]:
    """Yields the gRPC address. With `announce`, other commands find it by `running_server`."""
    from service.api.grpc.server import GrpcPort, grpc_server

    folder = library.settings.data / _FOLDER
    folder.mkdir(mode=0o700, exist_ok=True)
    folder.chmod(0o700)  # whoever reaches a socket is an admin, and a copy may have lost the mode
    kind = _announced_as(library.settings) if announce else "command"
    address = f"unix:{short_path(folder)}/{kind}-{secrets.token_hex(4)}"
    with grpc_server(library, GrpcPort(address, for_owner=True)):
        yield address


def _announced_as(settings: Settings) -> str:
    """One name per database, in case two share a data folder."""
    database = hashlib.sha256((settings.database_url or "").encode()).hexdigest()[:8]
    return f"server-{database}"
