"""What `/metrics` answers. Labels come from closed sets, never from a request or the library."""

from collections.abc import Iterator
from itertools import accumulate

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from catalog.database import OUTAGES
from service.library import Library
from service.store.jobs import count_jobs
from service.traffic.metrics import BOUNDS, request_counts


def exposition(library: Library) -> bytes:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_Requests())
    registry.register(_Database(library))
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
            with self._library.engine.connect() as connection:
                counts = count_jobs(connection)
        except OUTAGES:
            counts = {}
        yield GaugeMetricFamily("shotbase_database_up", "Whether it answers.", int(bool(counts)))
        jobs = GaugeMetricFamily("shotbase_jobs", "Jobs of the whole library.", labels=["state"])
        for state, count in counts.items():
            jobs.add_metric([state], count)
        yield jobs
