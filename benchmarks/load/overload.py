"""More costly requests at once than a server has room for."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection
from time import perf_counter
from urllib.parse import urlsplit

import grpc

from benchmarks.load.traffic import latencies
from ops.bench import Row
from ops.bench.server_process import ServerProcess
from service.api.lanes import BATCHES
from shotbase import Client
from shotbase.v1.search_pb2 import SearchBatchRequest, SearchRequest

_BURST = 5 * (BATCHES.running + BATCHES.waiting)
_SEARCHES_EACH = 50

_Start = Callable[[], object]  # called once connected; it returns when all are


def overload_rows(server: ServerProcess, token: str, shot: str) -> Iterator[Row]:
    search = SearchRequest(shot_id=shot, exact=True)
    batch = SearchBatchRequest(searches=[search] * _SEARCHES_EACH)

    def over_grpc(start: _Start) -> str:
        start()
        try:
            client.library.SearchBatch(batch)
        except grpc.RpcError as error:
            return str(error.code().name)
        return "OK"

    def over_http(start: _Start) -> str:
        headers = {"authorization": f"Bearer {token}", "content-type": "application/proto"}
        with closing(HTTPConnection(urlsplit(server.url).netloc)) as connection:
            connection.connect()
            start()
            path = "/shotbase.v1.Library/SearchBatch"
            connection.request("POST", path, batch.SerializeToString(), headers)
            status = HTTPStatus(connection.getresponse().status)
        return "RESOURCE_EXHAUSTED" if status is HTTPStatus.TOO_MANY_REQUESTS else status.name

    with Client(server.address, token=token, retry=False) as client:
        for port, ask in (("grpc", over_grpc), ("http", over_http)):
            for status, seconds in sorted(_burst(ask).items()):
                yield {"port": port, "status": status, "count": len(seconds), **latencies(seconds)}
            yield {"port": port, "status": f"afterwards: {ask(lambda: None)}", "count": 1}


def _burst(ask: Callable[[_Start], str]) -> dict[str, list[float]]:
    """The seconds of each request, by its status."""
    starts: list[float] = []
    together = threading.Barrier(_BURST, lambda: starts.append(perf_counter()), timeout=60)

    def timed(_number: int) -> tuple[str, float]:
        return ask(together.wait), perf_counter() - starts[0]

    outcomes = defaultdict(list)
    with ThreadPoolExecutor(_BURST) as threads:
        for status, seconds in threads.map(timed, range(_BURST)):
            outcomes[status].append(seconds)
    return outcomes
