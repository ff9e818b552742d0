"""What operators watch: readiness, and the metrics.

Labels come from closed sets, never from a request or the library. Requests are counted here,
because Prometheus's own Histogram takes locks, which cost several times as much.
"""

import math
import shutil
import threading
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, product

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from catalog.database import OUTAGES
from service.library import Library
from service.use_cases.administering.jobs import job_counts

BOUNDS = (0.0005, 0.002, 0.01, 0.05, 0.25, 1.0, 5.0, 30.0, math.inf)  # seconds

_requests: defaultdict[tuple[str, str, str], list[float]] = defaultdict(
    lambda: [0.0] * (len(BOUNDS) + 1)
)
_PROBING = threading.Semaphore(2)  # anyone may ask, and each reader takes a connection


def count_request(port: str, call: str, status: str, seconds: float) -> None:
    counts = _requests[port, call, status]
    counts[bisect_left(BOUNDS, seconds)] += 1
    counts[-1] += seconds


def request_counts() -> dict[tuple[str, str, str], list[float]]:
    """By port, call and status: the count within each of `BOUNDS`, then the sum of the seconds."""
    return _requests.copy()


def exposition(library: Library) -> bytes:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_Requests())
    registry.register(_Database(library))
    registry.register(_Media(library))
    return generate_latest(registry)


class _Requests(Collector):
    def collect(self) -> Iterator[HistogramMetricFamily]:
        histogram = HistogramMetricFamily(
            "shotbase_request_seconds",
            "Time to answer a request. Over gRPC it leaves out the wait for a thread.",
            labels=["port", "call", "status"],
        )
        for labels, (*counts, seconds) in request_counts().items():
            buckets = zip(map(floatToGoString, BOUNDS), accumulate(counts), strict=True)
            histogram.add_metric(labels, list(buckets), seconds)
        yield histogram


class _Database(Collector):
    def __init__(self, library: Library) -> None:
        self._library = library

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            counts = job_counts(self._library.engine)
        except OUTAGES:
            counts = {}
        yield GaugeMetricFamily("shotbase_database_up", "Whether it answers.", int(bool(counts)))
        jobs = GaugeMetricFamily("shotbase_jobs", "Jobs of the whole library.", labels=["state"])
        for state, count in counts.items():
            jobs.add_metric([state], count)
        yield jobs


class _Media(Collector):
    def __init__(self, library: Library) -> None:
        self._files, self._data = library.files, library.settings.data

    def collect(self) -> Iterator[Metric]:
        files = self._files
        yield GaugeMetricFamily(
            "shotbase_viewers", "Who fetched a segment in the last 30 s.", files.usage.viewers()
        )
        seconds = CounterMetricFamily(
            "shotbase_media_seconds", "Pictures that were served.", labels=["use", "made"]
        )
        for labels in product(("playback", "export"), ("copied", "encoded")):
            seconds.add_metric(labels, files.usage.seconds[labels])
        yield seconds
        lookups = CounterMetricFamily(
            "shotbase_cache_lookups", "For encoded pieces and thumbnails.", labels=["outcome"]
        )
        for outcome in ("hit", "miss"):
            lookups.add_metric([outcome], files.cache.outcomes[outcome])
        yield lookups
        used = GaugeMetricFamily("shotbase_disk_used_bytes", "By a folder.", labels=["folder"])
        budget = GaugeMetricFamily("shotbase_disk_budget_bytes", "Of a folder.", labels=["folder"])
        for store in (files.cache, files.recordings, files.proxies):
            used.add_metric([store.folder.name], store.size())
            budget.add_metric([store.folder.name], store.budget)
        yield from (used, budget)
        free = shutil.disk_usage(self._data).free
        yield GaugeMetricFamily("shotbase_disk_free_bytes", "On the data folder's disk.", free)


def is_ready(library: Library, stopping: threading.Event) -> bool:
    """By the read with which every request begins."""
    if stopping.is_set():
        return False
    try:
        with _PROBING:
            library.revision.read()
    except OUTAGES:
        return False
    return True
