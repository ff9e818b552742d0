"""What stands before the HTTP routes: probes, metrics and lanes."""

import secrets
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from time import perf_counter
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, Response, g, request
from prometheus_client import CONTENT_TYPE_LATEST
from werkzeug.wsgi import ClosingIterator

from catalog.errors import Unauthenticated
from service.api.caller import Caller
from service.api.lanes import ANONYMOUS, LANES, Lane, lane_of
from service.api.monitoring import count_request, exposition, is_ready
from service.library import Library

IS_AWAITED = "shotbase.is_awaited"  # the server's word on whether the client is still connected

_ON_CLOSE = "shotbase.on_close"


class _Places:
    def __init__(self, lane: Lane) -> None:
        self._lane = lane
        self._admitted = threading.Semaphore(lane.running + lane.waiting)
        self._running = threading.Semaphore(lane.running)

    @contextmanager
    def taken(self) -> Iterator[ExitStack]:
        """Yields the turn to run, which may be given up before the place."""
        if not self._admitted.acquire(blocking=False):
            raise self._lane.overload()
        try:
            with ExitStack() as turn:
                turn.enter_context(self._running)
                yield turn
        finally:
            self._admitted.release()


class HttpGate:
    """A WSGI application. A request keeps its place in a lane until its last byte has left."""

    def __init__(self, app: Flask, library: Library, stopping: threading.Event) -> None:
        self._app, self._library, self._stopping = app, library, stopping
        self._places = {lane: _Places(lane) for lane in LANES}
        self._probes = {"/livez": self._live, "/readyz": self._ready, "/metrics": self._metrics}
        app.before_request(self._take_place)
        app.after_request(_time)
        app.after_request(_end_turn)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if probe := self._probes.get(environ["PATH_INFO"]):
            response = probe(environ)
            response.headers["Cache-Control"] = "no-store"
            return response(environ, start_response)
        with ExitStack() as stack:
            environ[_ON_CLOSE] = stack, perf_counter()
            body = self._app(environ, start_response)
            return ClosingIterator(body, stack.pop_all().close)

    def _take_place(self) -> None:
        g.caller.is_awaited = request.environ[IS_AWAITED]
        lane = lane_of(request.endpoint) if request.endpoint else ANONYMOUS
        with ExitStack() as place:
            g.turn = place.enter_context(self._places[lane].taken())
            if lane is not ANONYMOUS and _is_stranger(g.caller):
                place.close()  # its body may be slow to come; the route then refuses it
                g.turn = place.enter_context(self._places[ANONYMOUS].taken())
            until_sent, _ = request.environ[_ON_CLOSE]
            until_sent.enter_context(place.pop_all())
        g.caller = g.caller.anew()  # a slow body may outlast the sender's rights
        g.caller.actor.stop_if_gone()

    def _live(self, _environ: WSGIEnvironment) -> Response:
        return Response("alive\n")

    def _ready(self, _environ: WSGIEnvironment) -> Response:
        ready = is_ready(self._library, self._stopping)
        return Response("ready\n") if ready else Response("not ready\n", 503)

    def _metrics(self, environ: WSGIEnvironment) -> Response:
        token = self._library.settings.metrics_token
        if not token:
            return Response("metrics are off; set SHOTBASE_METRICS_TOKEN\n", 404)
        given = environ.get("HTTP_AUTHORIZATION", "").encode("latin-1")
        if not secrets.compare_digest(given, f"Bearer {token}".encode()):
            return Response("send the metrics token\n", 401, {"WWW-Authenticate": "Bearer"})
        return Response(exposition(self._library), content_type=CONTENT_TYPE_LATEST)


def _is_stranger(caller: Caller) -> bool:
    try:
        return not caller.principal
    except Unauthenticated:
        return True


def _end_turn(response: Response) -> Response:
    """Sending what is ready takes no work, so slow viewers do not keep others from their turn."""
    if "turn" in g and not response.is_streamed:
        g.turn.close()
    return response


def _time(response: Response) -> Response:
    stack, start = request.environ[_ON_CLOSE]
    call, status = request.endpoint or "unknown", str(response.status_code)
    stack.callback(lambda: count_request("http", call, status, perf_counter() - start))
    return response
