"""`shotbase serve`"""

from pathlib import Path
from typing import Annotated

import typer

from ops.cli.output import say

_Port = Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")]


def serve(
    folder: Annotated[Path | None, typer.Argument(exists=True, help="Videos to mine.")] = None,
    grpc_port: _Port = 50051,
    http_port: _Port = 8080,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    tls_cert: Annotated[Path | None, typer.Option(help="A PEM chain, for both ports.")] = None,
    tls_key: Annotated[Path | None, typer.Option(help="Its PEM key.")] = None,
    behind_tls_proxy: Annotated[
        bool, typer.Option("--behind-tls-proxy", help="A proxy in front provides TLS.")
    ] = False,
) -> None:
    """Serve gRPC and HTTP, and mine FOLDER."""
    import signal
    from contextlib import suppress

    from acl.users import ensure_admin
    from catalog.settings import Settings
    from ops.cli.ingest import ingest_with_progress
    from ops.listeners import Listening, serving_grpc, serving_http
    from ops.owner_socket import serving_owner
    from ops.wiring import open_library

    listening = Listening(host, grpc_port, http_port, tls_cert, tls_key, behind_tls_proxy)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), open_library(Settings.from_environment()) as library:
        library.warm_up()
        with (
            serving_grpc(library, listening) as grpc_address,
            serving_http(library, listening) as url,
            serving_owner(library, announce=True),
        ):
            with library.engine.begin() as connection:
                if password := ensure_admin(connection):
                    say(f'Made the user "admin". Its password is shown only now: {password}')
            say(f"Serving gRPC on {grpc_address} and HTTP on {url}")
            if folder:
                ingest_with_progress(library, [folder])
                say(f"Mined {folder}. Still serving; stop with Ctrl+C.")
            while True:
                signal.pause()
