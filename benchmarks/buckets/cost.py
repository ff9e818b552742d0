"""What a bucket costs: in mining, in the wait for playback, and in a poll."""

import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urljoin

import httpx
from sqlalchemy import insert

from acl.policy import Effect, Rule, Target
from acl.tokens import issue_token
from benchmarks.buckets.relay import Relay
from benchmarks.buckets.seaweed import BUCKET, HOST, Ports, pointed_at, seaweed
from catalog.schema.videos import sources
from catalog.settings import Settings
from catalog.storage import bucket, ranges
from catalog.storage.locations import Location, ObjectPath
from catalog.videos import Video
from catalog.vocabulary import Level
from indexer.mining import mine_video
from ops.bench.scratch_library import enrol, scratch_folder, scratch_library
from ops.listeners import Listening, serving_http
from retrieval.media.recording import examine
from service.library import Library
from service.store.files import content_hash
from service.store.sightings import claim_sightings
from service.use_cases.mining.ingest import ingest_file
from service.use_cases.mining.watching import Watcher
from service.use_cases.sandbox import Work
from service.use_cases.video_files import VideoFiles
from service.use_cases.viewing.proxies import prepare_playback

_TOP = ObjectPath(f"s3://{BUCKET}")
_DELAY = 0.03  # seconds
_STARTS = 7
_WRITERS = 4


def cost_report(video: Path, rounds: int, objects: int) -> dict[str, list[dict[str, object]]]:
    with (
        seaweed(Settings.from_environment().models) as ports,
        Relay(ports.s3) as relay,
        scratch_library() as library,
    ):
        copy = _TOP / "videos" / video.name
        settings = replace(library.settings, storage=_TOP / "library")
        library.files = VideoFiles(library.engine, settings)
        with pointed_at(ports.s3):
            bucket.put(copy, video.read_bytes())
            mined = ingest_file(library.engine, library.models, copy).video  # and warms up
            prepare_playback(library.files, mined, Work())
            mining = _mining(library, video, bucket.pinned(copy, bucket.state(copy)), rounds)
        with pointed_at(relay.server_port):
            relay.delay = _DELAY
            start = _start(library, settings, mined, relay)
            relay.delay = 0
            poll = [_poll(library, mined, relay, ports, objects)] if objects else []
    return {"mining": [mining], "start": [start], "poll": poll}


def _mining(library: Library, file: Path, copy: ObjectPath, rounds: int) -> dict[str, object]:
    """Every reading that comes before a video can be found and played."""

    def mine(path: Location) -> None:
        content_hash(path)
        mine_video(path, library.models.encoder(library.models.served().name))
        examine(path)

    def cold(path: Location) -> float:
        ranges.forget_blocks()
        return _seconds(partial(mine, path))

    on_disk, in_bucket = map(
        min, zip(*((cold(file), cold(copy)) for _ in range(rounds)), strict=True)
    )
    return {"disk_s": on_disk, "bucket_s": in_bucket, "ratio": in_bucket / on_disk}


def _start(library: Library, settings: Settings, video: Video, relay: Relay) -> dict[str, object]:
    """Until a player has its first segment, from a server that has nothing of the video."""
    enrol(library, "viewer", [Rule(Effect.ALLOW, Target(), Level.PLAY)])
    with library.engine.begin() as connection:
        token = issue_token(connection, "viewer", None, "benchmark").secret
    waits = []
    with (
        serving_http(library, Listening()) as url,
        httpx.Client(base_url=url, headers={"authorization": f"Bearer {token}"}) as web,
    ):

        def play() -> None:
            address = f"/media/videos/{video.name}/master.m3u8"
            for _ in range(2):
                lines = web.get(address).raise_for_status().text.splitlines()
                address = urljoin(address, next(n for n in lines if not n.startswith("#")))
            web.get(address).raise_for_status()

        play()
        for _ in range(_STARTS):
            with scratch_folder() as data:
                library.files = VideoFiles(library.engine, replace(settings, data=data))
                ranges.forget_blocks()
                relay.requests.clear()
                waits.append(_seconds(play))
    median, requests = statistics.median(waits), len(relay.requests)
    return {
        "added_ms": 1000 * _DELAY,
        "median_s": median,
        "most_s": max(waits),
        "requests": requests,
    }


def _poll(
    library: Library, video: Video, relay: Relay, ports: Ports, count: int
) -> dict[str, object]:
    """The objects are empty, and the library is told that each holds the video."""
    folder = _TOP / "many"
    with ThreadPoolExecutor(_WRITERS) as pool:
        shares = (range(first, count, _WRITERS) for first in range(_WRITERS))
        list(pool.map(partial(_write_empty, ports.filer, folder), shares))
    states: dict[Location, str] = {path: path.state for path in bucket.walk(folder)}
    rows = [{"path": bytes(p), "video_id": video.id, "state": s} for p, s in states.items()]
    with library.engine.begin() as connection:
        claim_sightings(connection, states)
        connection.execute(insert(sources), rows)
    watcher = Watcher(library.engine, folder)
    relay.requests.clear()
    return {
        "objects": len(states),
        "seconds": _seconds(watcher.scan),
        "requests": len(relay.requests),
        "content_reads": sum(request.reads_content for request in relay.requests),
    }


def _write_empty(port: int, folder: ObjectPath, numbers: range) -> None:
    with closing(HTTPConnection(HOST, port)) as filer:
        for number in numbers:
            filer.request("PUT", f"/buckets/{BUCKET}/{folder.key}/{number:06}.mp4", b"")
            filer.getresponse().read()


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
