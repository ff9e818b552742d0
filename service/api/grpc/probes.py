"""The standard services that need no token: health and reflection."""

import asyncio
import time
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from grpc_health.v1 import health
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_reflection.v1alpha import reflection
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest

from catalog.errors import NotFound
from service.api.grpc.exchange import Exchange
from service.api.grpc.routes import Routes
from service.api.lanes import Lane

_CHECKS = Lane("health checks", 8, 64)
_WATCHES = Lane("health watchers", 1, 255)
_REFLECTION = Lane("reflection", 4, 8)


def add_health(routes: Routes, services: Sequence[str], is_ready: Callable[[], bool]) -> None:
    """The stock servicer would wait for ever for a client that sends no request."""
    known = {"", *services}
    was_ready = lru_cache(1)(lambda _second: is_ready())  # one look a second serves all watchers

    async def check(exchange: Exchange) -> HealthCheckResponse:
        if (await exchange.only_request()).service not in known:
            raise NotFound("no such service")
        is_serving = await exchange.work(is_ready)
        return HealthCheckResponse(status="SERVING" if is_serving else "NOT_SERVING")

    async def watch(exchange: Exchange) -> None:
        service, told = (await exchange.only_request()).service, ""
        while True:
            is_serving = await exchange.work(was_ready, int(time.monotonic()))
            status = "SERVING" if is_serving else "NOT_SERVING"
            status = status if service in known else "SERVICE_UNKNOWN"
            if status != told:
                told = status
                await exchange.send(HealthCheckResponse(status=status))
            await asyncio.sleep(1)

    for method, lane, respond in (("Check", _CHECKS, check), ("Watch", _WATCHES, watch)):
        path, name = f"/{health.SERVICE_NAME}/{method}", f"Health.{method}"
        routes.add(path, name, lane, HealthCheckRequest, respond, streams=respond is watch)


def add_reflection(routes: Routes, services: Sequence[str]) -> None:
    names = [*services, health.SERVICE_NAME, reflection.SERVICE_NAME]
    servicer: Any = reflection.ReflectionServicer(names)

    async def describe(exchange: Exchange) -> None:
        responses = servicer.ServerReflectionInfo(exchange.all_requests(), None)
        await exchange.work(exchange.send_all, responses)

    path = f"/{reflection.SERVICE_NAME}/ServerReflectionInfo"
    routes.add(path, "Reflection", _REFLECTION, ServerReflectionRequest, describe, streams=True)
