"""How commands reach the service: through the running server, or else in their own process."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from catalog.errors import ShotbaseError
from ops.cli.options import not_empty
from ops.cli.output import counting_seconds, say

if TYPE_CHECKING:
    from catalog.settings import Settings
    from service.library import Library
    from shotbase import Client

AsOption = Annotated[
    str, typer.Option("--as", metavar="USER", callback=not_empty, help="Apply this user's view.")
]


@contextmanager
def connect(as_user: str = "") -> Iterator["Client"]:
    """As the data folder's owner. A failed call becomes a `ShotbaseError` with its message."""
    import grpc

    from catalog.settings import Settings
    from ops.owner_socket import running_server, serving_owner
    from shotbase import Client

    settings = Settings.from_environment()
    with ExitStack() as stack:
        address = running_server(settings)
        if address is None:
            library = stack.enter_context(own_library(settings))
            address = stack.enter_context(serving_owner(library, announce=False))
        try:
            yield stack.enter_context(Client(address, as_user=as_user, timeout=None, retry=False))
        except grpc.RpcError as error:
            raise ShotbaseError(error.details()) from None


@contextmanager
def own_library(settings: "Settings", announce: Callable[[str], None] = say) -> Iterator["Library"]:
    """Opened in this process, which may first take a download or a migration."""
    from ops.postgres.connection import lacks_postgres
    from ops.wiring import open_library

    if lacks_postgres(settings):
        announce("Downloading PostgreSQL, from conda-forge (42 MB, once)")
    with ExitStack() as stack:
        with counting_seconds():
            library = stack.enter_context(open_library(settings))
        yield library
