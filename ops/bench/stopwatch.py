"""Timing one piece of work."""

from collections.abc import Callable
from time import perf_counter


def seconds_of(work: Callable[..., object], *arguments: object) -> float:
    start = perf_counter()
    work(*arguments)
    return perf_counter() - start
