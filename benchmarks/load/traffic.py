"""Clients that ask without pause, and the record of how they were answered."""

import threading
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count, repeat
from random import Random
from time import perf_counter
from typing import NamedTuple

import grpc
import numpy as np

from ops.bench import Row
from shotbase import Client

_TEXTS = ("a surgeon at work", "a slide with a chart", "two people talking", "a river in a forest")
_SHARES = {
    "search by shot": 50,
    "search in a concept": 15,
    "search by text": 5,
    "browse": 10,
    "outline": 5,
    "thumbnail": 15,
}


class Subjects(NamedTuple):
    """What stays open to the clients, whatever the rule changes do."""

    shots: Sequence[str]
    videos: Sequence[str]
    concepts: Sequence[str]
    shots_with_frames: Sequence[str]
    new_texts: bool = False  # so that the text model runs for every search by text


class RequestTally:
    def __init__(self) -> None:
        self.errors: Counter[tuple[str, str]] = Counter()
        self._seconds: dict[str, array[float]] = defaultdict(lambda: array("f"))
        self._lock = threading.Lock()

    @contextmanager
    def timing(self, kind: str) -> Iterator[None]:
        start = perf_counter()
        try:
            yield
        except grpc.RpcError as error:
            with self._lock:
                self.errors[kind, f"{error.code().name}: {error.details()}"] += 1
        with self._lock:
            self._seconds[kind].append(perf_counter() - start)

    def rows(self) -> Iterator[Row]:
        for kind, seconds in sorted(self._seconds.items()):
            errors = sum(times for (failed, _), times in self.errors.items() if failed == kind)
            yield {"request": kind, "count": len(seconds), "errors": errors, **latencies(seconds)}


def latencies(seconds: Sequence[float]) -> dict[str, float]:
    median, slow = (np.percentile(seconds, [50, 99]) * 1e3).round(1).tolist()
    return {"p50_ms": median, "p99_ms": slow}


def keep_asking(
    client: Client, subjects: Subjects, seed: int, tally: RequestTally, stop: threading.Event
) -> None:
    random = Random(seed)
    pick = random.choice
    endings = (f" {number}" for number in count()) if subjects.new_texts else repeat("")
    asks: dict[str, Callable[[], object]] = {
        "search by shot": lambda: client.search(shot=pick(subjects.shots)),
        "search in a concept": lambda: client.search(
            shot=pick(subjects.shots), concept=pick(subjects.concepts)
        ),
        "search by text": lambda: client.search(pick(_TEXTS) + next(endings)),
        "browse": lambda: client.browse(pick(subjects.concepts)),
        "outline": lambda: client.video(pick(subjects.videos)),
        "thumbnail": lambda: client.thumbnail(pick(subjects.shots_with_frames)),
    }
    while not stop.is_set():
        [kind] = random.choices(list(_SHARES), list(_SHARES.values()))
        with tally.timing(kind):
            asks[kind]()
