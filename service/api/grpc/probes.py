"""The standard services that need no token: health and reflection."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import grpc
from grpc_health.v1 import health
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_reflection.v1alpha import reflection
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest

from catalog.errors import ShotbaseError
from service.api.grpc.router import Router, all_requests, only_request
from service.api.lanes import Lane

_CHECKS = Lane("health checks", 8, 64)
_WATCHES = Lane("health watchers", 256, 0)  # each sleeps on its thread
_REFLECTION = Lane("reflection", 4, 8)


def add_health(router: Router, services: Sequence[str], is_ready: Callable[[], bool]) -> None:
    """The stock servicer would let a client that sends no request hold a thread for ever."""
    known = {"", *services}
    was_ready = lru_cache(1)(lambda _second: is_ready())  # one look a second serves all watchers

    def check(requests: Iterator[Any], context: grpc.ServicerContext) -> HealthCheckResponse:
        if _request(requests, context).service not in known:
            context.abort(grpc.StatusCode.NOT_FOUND, "")
        return HealthCheckResponse(status="SERVING" if is_ready() else "NOT_SERVING")

    def watch(requests: Iterator[Any], context: grpc.ServicerContext) -> Iterator[Any]:
        service, told, ended = _request(requests, context).service, "", threading.Event()
        context.add_callback(ended.set)
        while context.is_active():
            status = "SERVING" if was_ready(int(time.monotonic())) else "NOT_SERVING"
            status = status if service in known else "SERVICE_UNKNOWN"
            if status != told:
                told = status
                yield HealthCheckResponse(status=status)
            ended.wait(1)

    for method, lane, respond in (("Check", _CHECKS, check), ("Watch", _WATCHES, watch)):
        path, name = f"/{health.SERVICE_NAME}/{method}", f"Health.{method}"
        router.add(path, name, lane, HealthCheckRequest, respond, streams=respond is watch)


def add_reflection(router: Router, services: Sequence[str]) -> None:
    names = [*services, health.SERVICE_NAME, reflection.SERVICE_NAME]
    servicer: Any = reflection.ReflectionServicer(names)

    def describe(requests: Iterator[Any], context: grpc.ServicerContext) -> Iterator[Any]:
        with suppress(ShotbaseError):  # the client has gone
            yield from servicer.ServerReflectionInfo(all_requests(requests, context), context)

    path = f"/{reflection.SERVICE_NAME}/ServerReflectionInfo"
    router.add(path, "Reflection", _REFLECTION, ServerReflectionRequest, describe, streams=True)


def _request(requests: Iterator[Any], context: grpc.ServicerContext) -> Any:
    try:
        return only_request(requests, context)
    except ShotbaseError as error:
        context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
