"""`shotbase serve`"""

from pathlib import Path
from typing import Annotated

import typer

from ops.cli.ingest import HoldFlag

app = typer.Typer()

_Port = Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")]


@app.command()
def serve(
    folders: Annotated[
        list[Path] | None, typer.Argument(metavar="[FOLDER]...", help="Videos to mine and watch.")
    ] = None,
    hold: HoldFlag = False,
    collections: Annotated[
        bool | None,
        typer.Option(
            help="Subfolders name collections. By default, as the folder was last watched."
        ),
    ] = None,
    grpc_port: _Port = 50051,
    http_port: _Port = 8080,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    tls_cert: Annotated[Path | None, typer.Option(help="A PEM chain, for both ports.")] = None,
    tls_key: Annotated[Path | None, typer.Option(help="Its PEM key.")] = None,
    behind_tls_proxy: Annotated[
        bool, typer.Option("--behind-tls-proxy", help="A proxy in front provides TLS.")
    ] = False,
    worker: Annotated[bool, typer.Option(help="Also run mining jobs in this process.")] = True,
) -> None:
    """Serve gRPC and HTTP, and mine and watch each FOLDER.

    The first start makes the user admin. `shotbase user set-password admin` replaces its password.
    """
    from contextlib import ExitStack, suppress

    from catalog.settings import Settings
    from ops.cli.daemon import Daemon
    from ops.first_admin import make_first_admin
    from ops.listeners import Listening, serving_grpc, serving_http
    from ops.owner_socket import serving_owner
    from ops.postgres.connection import lacks_postgres
    from ops.wiring import open_library
    from service.use_cases.mining.watching import Watcher
    from service.use_cases.searching.decoders import DECODERS
    from service.use_cases.searching.text import warm_up_texts
    from service.worker.worker import Worker

    listening = Listening(host, grpc_port, http_port, tls_cert, tls_key, behind_tls_proxy)
    listening.check_ports()  # now, since loading the library may take a minute
    daemon, settings = Daemon(), Settings.from_environment()
    if lacks_postgres(settings):
        daemon.announce("Downloading PostgreSQL, from conda-forge (42 MB, once)")
    with suppress(KeyboardInterrupt), open_library(settings) as library:
        watchers = [
            Watcher(library.engine, folder, hold=hold, names_collections=collections)
            for folder in folders or []
        ]
        daemon.announce(f"Loading {settings.data}. The first start also compiles the search.")
        library.warm_up()
        DECODERS.warm_up()
        with (
            serving_grpc(library, listening) as grpc_address,
            serving_http(library, listening) as url,
            serving_owner(library, announce=True),
            ExitStack() as background,
        ):
            if made := make_first_admin(
                library.engine, settings.data, on_screen=daemon.is_on_screen
            ):
                daemon.announce(made)
            daemon.announce(f"Serving gRPC on {grpc_address} and HTTP on {url}")
            if daemon.fetch_models(library):
                warm_up_texts(library.models, library.live.contents())
            for watcher in watchers:
                background.enter_context(watcher)
                daemon.announce(f"Watching {watcher.folder}")
            if worker:
                background.enter_context(Worker(library))
            background.callback(listening.stopping.set)
            if daemon.is_on_screen:
                daemon.announce(f"Open {url} and sign in. Ctrl+C stops the server.")
            daemon.run(library)
