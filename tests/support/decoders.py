"""Stand-ins for a decoder that misbehaves. A child process imports this, so it stays light."""

import multiprocessing
import os
import signal
import time

from catalog.errors import InvalidInput
from indexer.models import made_once

_kept = []


def behave(how, progress):
    match how:
        case "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        case "hang":
            time.sleep(600)
        case "spin":
            while True:
                pass
        case "refuse":
            raise InvalidInput("a.mp4: not a video")
        case "raise":
            raise IndexError("frame 7")
        case "lock":
            _kept.append(multiprocessing.RLock())
        case "plod":
            for _ in range(30):
                progress(0.5)
                time.sleep(0.1)
    return os.getpid(), os.nice(0)


def swell(size, _progress):
    _kept.append(b"x" * size)
    time.sleep(600)


def await_model(path, _progress):
    return made_once(path, lambda file: (time.sleep(3), file.write_text("mine"))).read_text()


def mine_as_named(_settings, _model, path, progress):
    """In place of `mine_with`: `crash.mp4` crashes, and so on."""
    return behave(path.stem, progress)
