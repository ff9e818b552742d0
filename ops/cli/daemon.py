"""What `serve` and `worker` share: the log, and running until a signal."""

import logging
import signal
import threading

from ops.cli.batches import show_all_jobs
from ops.cli.output import say
from ops.logs import start_logging
from service.library import Library

_log = logging.getLogger(__name__)


class Daemon:
    """Once it is made, SIGTERM raises KeyboardInterrupt, as Ctrl+C does."""

    def __init__(self) -> None:
        self._logs_json = start_logging()
        _log.setLevel(logging.INFO)  # scripts wait for the announcements, at any level
        signal.signal(signal.SIGTERM, signal.default_int_handler)

    def announce(self, message: str) -> None:
        if self._logs_json:
            _log.info(message)
        else:
            say(message)

    def run(self, library: Library) -> None:
        """Until it is interrupted. A person is shown the progress of mining meanwhile."""
        if not self._logs_json:
            show_all_jobs(library)
        # With a timeout, since a signal that another thread takes does not end a wait.
        while not threading.Event().wait(0.5):
            pass
