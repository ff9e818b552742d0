"""The standard services that need no token: health and reflection."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import grpc
from grpc_health.v1 import health
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_reflection.v1alpha import reflection
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest, ServerReflectionResponse

from catalog.errors import ShotbaseError
from service.api.grpc.router import Router, all_requests, only_request, sent
from service.api.lanes import Lane

_HEALTH = Lane("health checks", 8, 64)
_REFLECTION = Lane("reflection", 4, 8)
_WATCH_SECONDS = 1


def add_health(
    router: Router, server: grpc.Server, services: Sequence[str], is_ready: Callable[[], bool]
) -> None:
    statuses: Any = health.HealthServicer()

    def refresh() -> None:
        status = HealthCheckResponse.SERVING if is_ready() else HealthCheckResponse.NOT_SERVING
        if status != known.get("status"):  # every `set` is sent to the watchers
            known["status"] = status
            for service in ("", *services):
                statuses.set(service, status)

    def keep_fresh() -> None:
        while server.wait_for_termination(_WATCH_SECONDS):  # True on a timeout
            refresh()

    def check(requests: Iterator[Any], context: grpc.ServicerContext) -> Any:
        request = _request(requests, context)
        refresh()
        return statuses.Check(request, context)

    def watch(requests: Iterator[Any], context: grpc.ServicerContext, send: Any) -> None:
        request = _request(requests, context)
        refresh()
        start_refreshing()
        statuses.Watch(request, context, send)

    known: dict[str, int] = {}
    start_refreshing = cache(lambda: threading.Thread(target=keep_fresh, daemon=True).start())
    vars(watch)["experimental_non_blocking"] = True  # so that a watcher holds no thread
    codec = HealthCheckRequest.FromString, HealthCheckResponse.SerializeToString
    for method, handler in (
        ("Check", grpc.stream_unary_rpc_method_handler(check, *codec)),
        ("Watch", grpc.stream_stream_rpc_method_handler(watch, *codec)),
    ):
        router.add(f"/{health.SERVICE_NAME}/{method}", f"Health.{method}", _HEALTH, handler)


def add_reflection(router: Router, services: Sequence[str]) -> None:
    names = [*services, health.SERVICE_NAME, reflection.SERVICE_NAME]
    servicer: Any = reflection.ReflectionServicer(names)

    def describe(requests: Iterator[Any], context: grpc.ServicerContext) -> Iterator[Any]:
        with suppress(ShotbaseError):  # the client has gone
            answers = servicer.ServerReflectionInfo(all_requests(requests, context), context)
            yield from sent(answers, context)

    codec = ServerReflectionRequest.FromString, ServerReflectionResponse.SerializeToString
    handler = grpc.stream_stream_rpc_method_handler(describe, *codec)
    path = f"/{reflection.SERVICE_NAME}/ServerReflectionInfo"
    router.add(path, "Reflection", _REFLECTION, handler)


def _request(requests: Iterator[Any], context: grpc.ServicerContext) -> Any:
    try:
        return only_request(requests, context)
    except ShotbaseError as error:
        context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
