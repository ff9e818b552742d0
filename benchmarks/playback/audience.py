"""Many viewers of different videos at once, with searches beside them; and the same on nginx."""

import math
import socket
import subprocess
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from random import Random
from time import monotonic, sleep
from typing import NamedTuple

from benchmarks.load.traffic import RequestTally, latencies
from benchmarks.playback.lectures import Served, program, serving
from benchmarks.playback.viewer import Viewer, playlist_of
from catalog.errors import Unavailable
from catalog.vocabulary import Span
from ops.bench import Row
from ops.bench.scratch_library import scratch_folder
from ops.bench.server_process import processor_seconds
from shotbase import Client

DENIED_SECONDS = 20.0
_BUFFER_SECONDS = 6.0  # as in the web page
_ARRIVAL_SECONDS = 10.0
_SEARCH_PAUSE = 0.05
_NGINX = """
daemon off; master_process off; pid {folder}/pid; error_log stderr;
events {{ worker_connections 8192; }}
http {{
  access_log off; sendfile on;
  client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
  uwsgi_temp_path {folder}; scgi_temp_path {folder};
  server {{ listen 127.0.0.1:{port} backlog=4096; root {folder}; }}
}}
"""


class _Viewing(NamedTuple):
    start: float  # seconds until the first segment was there
    waits: list[float]  # for each later one
    stalls: int
    errors: int
    bytes: int


def audience_rows(
    path: Path, viewers: int, seconds: float, denied_share: float, nginx_seconds: float = math.inf
) -> Iterator[Row]:
    random = Random(0)
    starts = (round(random.uniform(0, seconds), 2) for _ in range(round(viewers * denied_share)))
    denied = [Span(start, start + DENIED_SECONDS) for start in starts]
    spans = [None, *denied, *[None] * (viewers - len(denied))]
    with scratch_folder() as folder:
        with serving(path, spans, examined=True) as served:
            server, [plain, *videos] = served.server, served.videos
            _save_segments(served, plain, folder)
            playlists = [playlist_of(video) for video in random.sample(videos, viewers)]
            with _searching(served) as searches:
                row = _watch(server.url, served.token, playlists, seconds, server.processor_seconds)
            [found] = searches.rows()
            yield {
                "server": "shotbase",
                **row,
                **{f"search_{key}": found[key] for key in ("errors", "p50_ms", "p99_ms")},
            }
        with _nginx(folder) as (url, clock):
            seconds = min(seconds, nginx_seconds)
            yield {"server": "nginx", **_watch(url, "", ["/a.m3u8"] * viewers, seconds, clock)}


def _watch(
    url: str, token: str, playlists: Sequence[str], seconds: float, clock: Callable[[], float]
) -> Row:
    began, spent = monotonic(), clock()

    def view(place: int) -> _Viewing:
        sleep(max(began + _ARRIVAL_SECONDS * place / len(playlists) - monotonic(), 0))
        with closing(Viewer(url, token)) as viewer:
            return _view(viewer, playlists[place], seconds)

    with ThreadPoolExecutor(len(playlists)) as threads:
        viewings = list(threads.map(view, range(len(playlists))))
    spent = clock() - spent
    waits = latencies([wait for viewing in viewings for wait in viewing.waits] or [0.0])
    starts = latencies([viewing.start for viewing in viewings])
    return {
        "viewers": len(playlists),
        "seconds": seconds,
        "stalls": sum(viewing.stalls for viewing in viewings),
        "errors": sum(viewing.errors for viewing in viewings),
        "gigabytes": sum(viewing.bytes for viewing in viewings) / 1e9,
        "processor_seconds": spent,
        "start_p99_ms": starts["p99_ms"],
        **{f"segment_{key}": value for key, value in waits.items()},
    }


def _view(viewer: Viewer, playlist: str, seconds: float) -> _Viewing:
    """It asks for a segment when its buffer runs low. One that comes after its time is a stall."""
    asked, waits, stalls, errors = monotonic(), [], 0, 0
    played, runs_out = 0.0, None
    for address, length in viewer.segments(playlist):
        if played >= seconds:
            break
        if runs_out is not None:
            sleep(max(runs_out - _BUFFER_SECONDS - monotonic(), 0))
            asked = monotonic()
        try:
            viewer.fetch(address)
        except OSError:
            errors += 1
            viewer.close()
        waits.append((now := monotonic()) - asked)
        stalls += runs_out is not None and now > runs_out
        played, runs_out = played + length, max(runs_out or now, now) + length
    return _Viewing(waits[0], waits[1:], stalls, errors, viewer.bytes)


@contextmanager
def _searching(served: Served) -> Iterator[RequestTally]:
    tally, stop, random = RequestTally(), threading.Event(), Random(0)
    with Client(served.server.address, token=served.token, retry=False) as client:
        shots = [shot.shot_id for shot in client.search(video=served.videos[0], k=None)]
        client.search(shot=shots[0])

        def search() -> None:
            while not stop.wait(_SEARCH_PAUSE):
                with tally.timing("search"):
                    client.search(shot=random.choice(shots))

        with ThreadPoolExecutor(1) as thread:
            searching = thread.submit(search)
            try:
                yield tally
            finally:
                stop.set()
        searching.result()


def _save_segments(served: Served, video: str, folder: Path) -> None:
    lines = []
    with closing(Viewer(served.server.url, served.token)) as viewer:
        for number, (address, seconds) in enumerate(viewer.segments(playlist_of(video))):
            (folder / f"{number}.ts").write_bytes(viewer.read(address))
            lines.append(f"#EXTINF:{seconds},\n{number}.ts\n")
    (folder / "a.m3u8").write_text("".join(lines))


@contextmanager
def _nginx(folder: Path) -> Iterator[tuple[str, Callable[[], float]]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (settings := folder / "nginx.conf").write_text(_NGINX.format(folder=folder, port=port))
    with subprocess.Popen([program("nginx"), "-e", "stderr", "-c", settings]) as nginx:
        try:
            while not (folder / "pid").exists():  # written once it listens
                if nginx.poll() is not None:
                    raise Unavailable("nginx did not start")
                sleep(0.05)
            yield f"http://127.0.0.1:{port}", partial(processor_seconds, nginx.pid)
        finally:
            nginx.terminate()
