"""What operators watch: readiness, and the metrics.

Labels come from closed sets, never from a request or the library. Requests are counted here,
because Prometheus's own Histogram takes locks, which cost several times as much.
"""

import math
import shutil
import threading
import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate, product

from prometheus_client import ProcessCollector, generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from catalog.database import OUTAGES
from service.api.tallies import Tally, added_up, others_tallies, save_tally
from service.library import Library
from service.use_cases.administering.jobs import job_counts
from service.use_cases.video_files import VideoFiles

BOUNDS = (0.0005, 0.002, 0.01, 0.05, 0.25, 1.0, 5.0, 30.0, math.inf)  # seconds

_SHARING_SECONDS = 1.0
_PROCESS = ProcessCollector(registry=None)
_TALLYING = threading.Lock()

# By port, call and status: the count within each of `BOUNDS`, then the sum of the seconds.
_requests: defaultdict[tuple[str, str, str], list[float]] = defaultdict(
    lambda: [0.0] * (len(BOUNDS) + 1)
)
_PROBING = threading.Semaphore(2)  # anyone may ask, and each reader takes a connection


def count_request(port: str, call: str, status: str, seconds: float) -> None:
    counts = _requests[port, call, status]
    counts[bisect_left(BOUNDS, seconds)] += 1
    counts[-1] += seconds


def exposition(library: Library) -> bytes:
    return generate_latest(_Server(library))


@contextmanager
def sharing_metrics(library: Library) -> Iterator[None]:
    """So that whichever process is asked can tell of all."""
    stop = threading.Event()

    def keep_sharing() -> None:
        while library.settings.metrics_token and not stop.wait(_SHARING_SECONDS):
            _own_tally(library)

    (thread := threading.Thread(target=keep_sharing, name="metrics", daemon=True)).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


class _Server(Collector):
    def __init__(self, library: Library) -> None:
        self._library = library

    def collect(self) -> Iterator[Metric]:
        library, shared = self._library, self._library.settings.shared
        tallies = [_own_tally(library), *(others_tallies(shared.folder) if shared else ())]
        yield from added_up(metric for tally in tallies for metric in tally.metrics)
        viewers = {viewer for tally in tallies for viewer in tally.viewers}
        yield GaugeMetricFamily(
            "shotbase_viewers", "Who fetched a segment in the last 30 s.", len(viewers)
        )
        yield from _database_metrics(library)
        yield from _disk_metrics(library)


def _own_tally(library: Library) -> Tally:
    """Also saved, or the next scrape could find less at another process."""
    with _TALLYING:
        metrics = [*_PROCESS.collect(), _request_metric(), *_media_metrics(library.files)]
        metrics.append(GaugeMetricFamily("shotbase_processes", "That answer requests.", 1))
        tally = Tally(metrics, library.files.usage.viewers(), time.monotonic())
        if shared := library.settings.shared:
            save_tally(tally, shared.folder)
    return tally


def _request_metric() -> Metric:
    histogram = HistogramMetricFamily(
        "shotbase_request_seconds", "Time to answer a request.", labels=["port", "call", "status"]
    )
    for labels, (*counts, seconds) in _requests.copy().items():
        buckets = zip(map(floatToGoString, BOUNDS), accumulate(counts), strict=True)
        histogram.add_metric(labels, list(buckets), seconds)
    return histogram


def _media_metrics(files: VideoFiles) -> Iterator[Metric]:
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


def _database_metrics(library: Library) -> Iterator[Metric]:
    try:
        counts = job_counts(library.engine)
    except OUTAGES:
        counts = {}
    yield GaugeMetricFamily("shotbase_database_up", "Whether it answers.", int(bool(counts)))
    jobs = GaugeMetricFamily("shotbase_jobs", "Jobs of the whole library.", labels=["state"])
    for state, count in counts.items():
        jobs.add_metric([state], count)
    yield jobs


def _disk_metrics(library: Library) -> Iterator[Metric]:
    files = library.files
    used = GaugeMetricFamily("shotbase_disk_used_bytes", "By a folder.", labels=["folder"])
    budget = GaugeMetricFamily("shotbase_disk_budget_bytes", "Of a folder.", labels=["folder"])
    for store in (files.cache, files.recordings, files.proxies):
        used.add_metric([store.folder.name], store.size())
        budget.add_metric([store.folder.name], store.budget)
    yield from (used, budget)
    free = shutil.disk_usage(library.settings.data).free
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
