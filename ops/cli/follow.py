"""What a server's other processes run. `ops/followers.py` starts them."""

import os
import pickle
import signal
import sys
import threading
from contextlib import suppress

from ops.cli.daemon import Daemon, settle_in
from ops.listeners import Listening, serving_grpc, serving_http
from ops.model_files import missing_models
from ops.wiring import open_library
from service.api.monitoring import sharing_metrics
from service.use_cases.searching.text import warm_up_texts


def follow() -> None:
    settings, ports = pickle.load(sys.stdin.buffer)
    listening, daemon = Listening(**ports), Daemon()
    threading.Thread(target=_stop_with_the_leader, daemon=True).start()
    with open_library(settings) as library:
        library.audit.has_siblings = True
        library.warm_up()
        with (
            sharing_metrics(library),
            serving_grpc(library, listening),
            serving_http(library, listening),
        ):
            try:
                os.write(sys.stdout.fileno(), b"serving\n")
                daemon.start_decoder()
                if "text" not in missing_models(settings):  # the leader fetches it
                    warm_up_texts(library.models, library.live.contents())
                if "meaning" not in missing_models(settings):
                    library.meanings.warm_up()
                settle_in()
                daemon.wait()
            finally:
                signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a supervisor may send one too
                listening.stopping.set()
                library.live.index.abandon_large_merges()


def _stop_with_the_leader() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError, EOFError):
        follow()
