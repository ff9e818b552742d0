"""Prometheus metrics. Labels come from closed sets, never from a request or the library."""

from collections.abc import Callable, Iterator
from functools import cache

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from catalog.database import OUTAGES
from catalog.errors import Unavailable
from service.library import Library
from service.store.jobs import count_jobs

_PROCESS = CollectorRegistry()
ProcessCollector(registry=_PROCESS)
_REQUESTS = Histogram(
    "shotbase_request_seconds",
    "Time to answer a request. Over gRPC it leaves out the wait for a thread.",
    ["port", "call", "status"],
    buckets=(0.0005, 0.002, 0.01, 0.05, 0.25, 1, 5, 30),
    registry=_PROCESS,
)


@cache
def timer(port: str, call: str, status: str) -> Callable[[float], None]:
    """Counts a request that took so many seconds."""
    return _REQUESTS.labels(port, call, status).observe


def exposition(library: Library) -> bytes:
    database = CollectorRegistry()
    database.register(_Database(library))
    return generate_latest(_PROCESS) + generate_latest(database)


class _Database(Collector):
    def __init__(self, library: Library) -> None:
        self._library = library

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            with self._library.engine.connect() as connection:
                counts = count_jobs(connection)
        except (*OUTAGES, Unavailable):
            counts = {}
        yield GaugeMetricFamily("shotbase_database_up", "Whether it answers.", int(bool(counts)))
        jobs = GaugeMetricFamily("shotbase_jobs", "Jobs of the whole library.", labels=["state"])
        for state, count in counts.items():
            jobs.add_metric([state], count)
        yield jobs
