"""What `serve` and `worker` share: the log, and running until a signal."""

import logging
import signal
import sys
import time
from contextlib import ExitStack

from threadpoolctl import threadpool_limits

from catalog.errors import ShotbaseError, Unavailable
from ops.cli.batches import show_all_jobs
from ops.cli.logs import start_logging
from ops.cli.output import counting_seconds, say
from ops.cli.signals import on_termination
from ops.memory import keep_memory_tidy, share_arenas
from ops.model_files import fetch_if_new
from service.library import Library
from service.use_cases.searching.decoders import DECODERS

_log = logging.getLogger(__name__)


def settle_in() -> None:
    """Once start-up is over. BLAS's threads spin after each product, on cores that others need."""
    threadpool_limits(1, "blas")
    keep_memory_tidy()


class Daemon:
    """Once it is made, SIGTERM and a closed terminal raise KeyboardInterrupt, as Ctrl+C does."""

    def __init__(self) -> None:
        share_arenas()
        self._logs_json = start_logging()
        self._is_starting, self._step = True, ExitStack()
        _log.setLevel(logging.INFO)  # scripts wait for the announcements, at any level
        on_termination(signal.default_int_handler)

    @property
    def is_on_screen(self) -> bool:
        """Whether announcements go to a person, and not to a log."""
        return sys.stderr.isatty() and not self._logs_json

    def announce(self, message: str) -> None:
        """During start-up, a terminal then counts the seconds until the next step."""
        if self._logs_json:
            _log.info(message)
            return
        self._step.close()
        say(message)
        if self._is_starting:
            self._step.enter_context(counting_seconds())

    def fetch_models(self, library: Library) -> bool:
        """Whether they are here. Much works without them, and whatever needs them tries again."""
        try:
            fetch_if_new(library.settings, library.models.served().name, self.announce)
        except Unavailable as error:
            _log.warning("mining and searches by text or picture will fail: %s", error)
            return False
        return True

    def start_decoder(self) -> None:
        """A busy machine may pass its time limit. Then the first search that needs it starts it."""
        try:
            DECODERS.warm_up()
        except ShotbaseError as error:
            _log.warning("the decoder of examples did not start: %s", error)

    def run(self, library: Library) -> None:
        """Until it is interrupted. A person is shown the progress of mining meanwhile."""
        self._is_starting = False
        self._step.close()
        settle_in()
        if not self._logs_json:
            show_all_jobs(library)
        self.wait()

    def wait(self) -> None:
        while True:
            time.sleep(0.5)  # briefly, since a signal that another thread takes ends no sleep
