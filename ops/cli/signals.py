"""SIGTERM and a closed terminal, which would end Python with nothing cleaned up."""

import signal
from collections.abc import Callable
from types import FrameType
from typing import NoReturn


def on_termination(handler: Callable[[int, FrameType | None], object]) -> None:
    signal.signal(signal.SIGTERM, handler)
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # else it runs under nohup
        signal.signal(signal.SIGHUP, handler)


def unwind(number: int, _frame: FrameType | None) -> NoReturn:
    """Removes drafts and stops the embedded database. A second signal does not wait for that."""
    signal.signal(number, signal.SIG_DFL)
    raise SystemExit(128 + number)
