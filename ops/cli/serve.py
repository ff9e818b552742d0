"""`shotbase serve`"""

from pathlib import Path
from typing import Annotated

import typer

from ops.cli.connection import own_library
from ops.cli.ingest import HoldFlag
from ops.cli.options import not_empty

app = typer.Typer()

_Port = Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")]


@app.command()
def serve(
    folders: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FOLDER]...",
            callback=not_empty,
            help="Videos to mine and watch. It may be s3://bucket/prefix.",
        ),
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
    processes: Annotated[
        int | None, typer.Option(min=1, max=256, help="That answer. By default, one a core.")
    ] = None,
) -> None:
    """Serve gRPC and HTTP, and mine and watch each FOLDER.

    The first start makes the user admin. `shotbase user set-password admin` replaces its password.
    """
    from contextlib import ExitStack, suppress
    from dataclasses import replace

    from catalog.settings import Settings
    from ops.followers import Follower, most_processes, sharing

    with suppress(KeyboardInterrupt), ExitStack() as stack:
        settings, shared = Settings.from_environment(), stack.enter_context(sharing())
        settings = replace(settings, shared=shared, processes=processes or settings.processes)
        followers = [
            stack.enter_context(Follower(shared)) for _ in range(1, most_processes(settings))
        ]

        # Only now, since these take most of a start, and each follower needs them too.
        from ops.cli.daemon import Daemon
        from ops.cli.lead import lead
        from ops.listeners import Listening
        from service.store.files import video_locations
        from service.use_cases.mining.watching import Watcher

        wanted = Listening(host, grpc_port, http_port, tls_cert, tls_key, behind_tls_proxy)
        listening = stack.enter_context(wanted.claimed())  # now, since loading may take a minute
        daemon = Daemon()
        library = stack.enter_context(own_library(settings, daemon.announce))
        watchers = [
            Watcher(library.engine, folder, hold=hold, names_collections=collections)
            for folder in video_locations(folders or [], settings)
        ]
        lead(daemon, library, listening, watchers, followers, has_worker=worker)
