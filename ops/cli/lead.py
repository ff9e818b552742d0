"""What a server's first process runs: the ports, the followers, the watchers and a worker."""

import pickle
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import fields, replace

from catalog.settings import Settings
from ops.cli.daemon import Daemon
from ops.first_admin import make_first_admin
from ops.followers import Follower, own_cores, process_count
from ops.listeners import Listening, serving_grpc, serving_http
from ops.owner_socket import serving_owner
from service.api.monitoring import sharing_metrics
from service.library import Library
from service.use_cases.mining.watching import Watcher
from service.use_cases.searching.text import warm_up_texts
from service.worker.worker import Worker


def lead(
    daemon: Daemon,
    library: Library,
    listening: Listening,
    watchers: Sequence[Watcher],
    started: Sequence[Follower],
    *,
    has_worker: bool,
) -> None:
    """Until it is interrupted."""
    settings = library.settings
    others = process_count(library.engine, settings) - 1
    followers = started[:others]
    for spare in started[others:]:
        spare.stop()
    core, *other_cores = own_cores(others + 1)
    listening = replace(listening, is_shared=others > 0, core=core)
    library.audit.has_siblings = others > 0
    daemon.announce(f"Loading {settings.data}. The first start also compiles the search.")
    with ExitStack() as stack, ExitStack() as first_to_stop:
        first_to_stop.callback(library.live.index.abandon_large_merges)
        first_to_stop.callback(listening.stopping.set)
        for follower, its_core in zip(followers, other_cores, strict=True):
            stack.push(follower)  # it ends before the library closes
            first_to_stop.callback(follower.stop)
            follower.follow(_orders(settings, replace(listening, core=its_core)))
        library.warm_up()
        stack.enter_context(sharing_metrics(library))
        address = stack.enter_context(serving_grpc(library, listening))
        url = stack.enter_context(serving_http(library, listening))
        stack.enter_context(serving_owner(library, announce=True))
        if made := make_first_admin(library.engine, settings.data, on_screen=daemon.is_on_screen):
            daemon.announce(made)
        for follower in followers:
            follower.wait_until_serving()
        daemon.announce(f"Serving gRPC on {address} and HTTP on {url}")
        daemon.start_decoder()
        if daemon.fetch_models(library):
            warm_up_texts(library.models, library.live.contents())
            library.meanings.warm_up()
        for watcher in watchers:
            stack.enter_context(watcher)
            daemon.announce(f"Watching {watcher.folder}")
        if has_worker:
            stack.enter_context(Worker(library))
        if daemon.is_on_screen:
            daemon.announce(f"Open {url} and sign in. Ctrl+C stops the server.")
        daemon.run(library)


def _orders(settings: Settings, listening: Listening) -> bytes:
    ports = {field.name: getattr(listening, field.name) for field in fields(listening)}
    del ports["stopping"]
    return pickle.dumps((settings, ports))
