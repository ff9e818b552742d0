"""The private socket on which the command line reaches a server as the data folder's owner."""

import hashlib
import os
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from catalog.settings import Settings

if TYPE_CHECKING:
    from service.library import Library

_GRACE_SECONDS = 5


def running_server(settings: Settings) -> str | None:
    """The gRPC address of a live server of this library, if it has one."""
    with suppress(OSError), socket.socket(socket.AF_UNIX) as probe:
        path = _link(settings).readlink()
        # After a crash and a restart of the machine, a stranger could have made that folder.
        if path.parent.lstat().st_uid == os.geteuid():
            probe.connect(str(path))
            return f"unix:{path}"
    return None


@contextmanager
def serving_owner(library: "Library", *, announce: bool) -> Iterator[str]:
    """Yields the gRPC address. With `announce`, other commands find it by `running_server`."""
    from service.grpc_server import grpc_server

    # A socket's path may hold only about 100 bytes, so it cannot live in the data folder.
    with tempfile.TemporaryDirectory(prefix="shotbase-", dir="/tmp") as private:
        path = Path(private, "owner")
        server = grpc_server(library, for_owner=True)
        server.add_insecure_port(f"unix:{path}")
        server.start()
        try:
            if announce:
                draft = library.settings.data / path.parent.name
                draft.symlink_to(path)
                draft.replace(_link(library.settings))
            yield f"unix:{path}"
        finally:
            server.stop(_GRACE_SECONDS).wait()


def _link(settings: Settings) -> Path:
    """One per database, in case two share a data folder."""
    database = hashlib.sha256((settings.database_url or "").encode()).hexdigest()[:8]
    return settings.data / f"server-{database}"
