"""What the processes of one server have counted, each in its own file, added up."""

import os
import pickle
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from prometheus_client.core import Metric

_ALIVE_SECONDS = 10.0  # since a process last saved its tally
_NAME = f"{os.getpid()}-{time.time_ns()}.tally"  # ids recur


class Tally(NamedTuple):
    metrics: list[Metric]
    viewers: set[tuple[str, int]]  # one viewer may reach several processes
    time: float


def save_tally(tally: Tally, folder: Path) -> None:
    with suppress(OSError):  # the last one stands
        (draft := (folder / _NAME).with_suffix(".draft")).write_bytes(pickle.dumps(tally))
        draft.replace(folder / _NAME)


def others_tallies(folder: Path) -> Iterator[Tally]:
    """A process that has died leaves its counters, which must never fall, and nothing else."""
    for path in folder.glob("*.tally"):
        if path.name != _NAME:
            tally: Tally = pickle.loads(path.read_bytes())
            if time.monotonic() - tally.time > _ALIVE_SECONDS:
                tally = Tally([m for m in tally.metrics if m.type != "gauge"], set(), tally.time)
            yield tally


def added_up(metrics: Iterable[Metric]) -> Iterator[Metric]:
    by_name = defaultdict[str, list[Metric]](list)
    for metric in metrics:
        by_name[metric.name].append(metric)
    for name, parts in by_name.items():
        values = defaultdict[tuple[str, tuple[tuple[str, str], ...]], list[float]](list)
        for sample in (sample for part in parts for sample in part.samples):
            values[sample.name, tuple(sample.labels.items())].append(sample.value)
        total = Metric(name, parts[0].documentation, parts[0].type)
        combine = min if name == "process_start_time_seconds" else sum
        for (sample_name, labels), each in values.items():
            total.add_sample(sample_name, dict(labels), combine(each))
        yield total
