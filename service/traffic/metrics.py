"""Counting requests. Prometheus's own Histogram takes locks, which cost several times as much."""

import math
from bisect import bisect_left
from collections import defaultdict

BOUNDS = (0.0005, 0.002, 0.01, 0.05, 0.25, 1.0, 5.0, 30.0, math.inf)  # seconds

_requests: defaultdict[tuple[str, str, str], list[float]] = defaultdict(
    lambda: [0.0] * (len(BOUNDS) + 1)
)


def count_request(port: str, call: str, status: str, seconds: float) -> None:
    counts = _requests[port, call, status]
    counts[bisect_left(BOUNDS, seconds)] += 1
    counts[-1] += seconds


def request_counts() -> dict[tuple[str, str, str], list[float]]:
    """By port, call and status: the count within each of `BOUNDS`, then the sum of the seconds."""
    return _requests.copy()
