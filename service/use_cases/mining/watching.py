"""Keeping the library in step with a folder. It is polled: network mounts send no events."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Self

from sqlalchemy import Engine

from catalog.database import OUTAGES
from catalog.errors import InvalidInput
from catalog.storage.interface import storage_of
from catalog.storage.locations import Location, names_below, readable
from catalog.storage.s3 import StoreAway, StoreFailure
from catalog.videos import MAX_DETAIL, one_line
from catalog.words import SUBTITLE_SUFFIXES
from service.store.files import is_companion, listed_state, size_in
from service.store.job_requests import (
    WATCHED_QUEUE,
    JobRequest,
    Priority,
    file_job,
    quoted_path,
    submit,
)
from service.store.jobs import GIVEN_UP, in_queue, retry_jobs
from service.store.sightings import claim_sightings, forget_sightings, load_sightings
from service.store.sources import (
    GONE,
    sources_within,
)
from service.use_cases.mining.sources import follow_folders, follow_move, note_gone

SETTLE_SECONDS = 5.0

_REST_PER_SCAN = 20  # so a large folder takes at most a twentieth of the time
_LONGEST_REST_SECONDS = 300

_log = logging.getLogger(__name__)


class Watcher:
    """Scans for as long as its `with` block. Any number may watch the same folder."""

    def __init__(
        self,
        engine: Engine,
        folder: Location,
        settle_seconds: float = SETTLE_SECONDS,
        *,
        hold: bool = False,
        names_collections: bool | None = None,
    ) -> None:
        """A folder that is not there is taken for a mount that is away, if it has held videos.

        Whether subfolders name collections stays as it was unless given, so that a forgotten
        option lets no video escape a deny.
        """
        self._storage = storage_of(folder)
        self.folder = self._storage.resolved(folder)
        with engine.connect() as connection:
            sources = sources_within(connection, self.folder)
        # A prefix has no being apart from its objects, but asking tells of a wrong key or bucket.
        if not sources and self._storage.is_missing(self.folder) and isinstance(folder, Path):
            raise InvalidInput(f"{folder}: no such folder")
        if names_collections is None:
            names_collections = any(source.collection is not None for source in sources)
        self._names_collections = names_collections
        self._engine = engine
        self._settle_seconds = settle_seconds
        self._hold = hold
        self._last_scan: Mapping[Location, str] = {}
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._keep_scanning, name="watcher", daemon=True)

    def __enter__(self) -> Self:
        self._retry_given_up()  # a restart may have cured the cause
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join(5)  # it may be stuck on a dead mount

    def scan(self) -> None:
        """Queue the files that are new or changed and at rest, and note those that have gone."""
        with self._engine.connect() as connection:
            sources = {s.path: s for s in sources_within(connection, self.folder)}
            sighted = load_sightings(connection, self.folder)
        named = {source: self._collection_at(path) for path, source in sources.items()}
        if renamed := {source: now for source, now in named.items() if source.collection != now}:
            follow_folders(self._engine, renamed)
        found, last_scan = _survey(self.folder), self._last_scan
        self._last_scan = found
        news = {
            path: state
            for path, state in found.items()
            if sighted.get(path) != state == last_scan.get(path) and self._is_at_rest(path)
        }
        missing = [s for s in sources.values() if s.state != GONE and s.path not in found]
        missing_sizes = {size_in(source.state) for source in missing}
        moved = {path for path, state in news.items() if size_in(state) in missing_sizes}
        for path in sorted(moved):
            candidates = {source.video_id for source in missing}
            try:
                follow_move(self._engine, path, candidates, self._collection_at(path))
            except StoreAway as error:
                _log.warning("cannot read %s: %s", path, error)
                del news[path]  # it stays unread, so the video that it may hold stays present
        if news:
            self._queue(news, urgent=moved | sources.keys())
        if left := sighted.keys() - found.keys():
            with self._engine.begin() as connection:
                forget_sightings(connection, left)
        unread_sizes = {size_in(s) for path, s in found.items() if sighted.get(path) != s}
        for source in missing:
            may_have_moved = size_in(source.state) in unread_sizes
            if (
                not may_have_moved
                and source.path not in last_scan
                and self._storage.was_removed(source.path)
            ):
                note_gone(self._engine, source)

    def _queue(self, news: Mapping[Location, str], urgent: Collection[Location]) -> None:
        def request(path: Location) -> JobRequest:
            priority = Priority.CHANGED_FILE if path in urgent else Priority.WATCHED_FILE
            watching = {"folder": quoted_path(self.folder), "hold": self._hold}
            if self._names_collections:
                watching["collection"] = self._collection_at(path)
            return file_job("watch", path, priority, state=_own(news[path]), **watching)

        with self._engine.begin() as connection:
            submit(connection, WATCHED_QUEUE, map(request, claim_sightings(connection, news)))

    def _collection_at(self, path: Location) -> str | None:
        if not self._names_collections:
            return None
        folders = filter(None, names_below(path.parent, self.folder) or ())
        return one_line("collection", "/".join(map(readable, folders))[:MAX_DETAIL])

    def _is_at_rest(self, path: Location) -> bool:
        return self._storage.is_at_rest(path, self._settle_seconds)

    def _retry_given_up(self) -> None:
        with self._engine.begin() as connection:
            retry_jobs(connection, in_queue(WATCHED_QUEUE), GIVEN_UP)

    def _keep_scanning(self) -> None:
        rest, complaint = 0.0, ""
        while not self._stopping.wait(rest):
            start = time.monotonic()
            try:
                self.scan()
                if complaint:  # jobs may have run out of tries meanwhile
                    self._retry_given_up()
                    complaint = ""
            except StoreFailure as error:
                if str(error) != complaint:
                    _log.warning("cannot scan %s: %s", self.folder, complaint := str(error))
                start = time.monotonic()  # waiting for it was no work to rest from
            except OUTAGES as error:  # the worker reports these
                _log.debug("cannot scan %s: %s", self.folder, error)
            except Exception:  # noqa: BLE001 - the next scan may succeed
                _log.exception("the scan of %s failed", self.folder)
            earned = _REST_PER_SCAN * (time.monotonic() - start)
            rest = min(max(self._storage.POLL_SECONDS, earned), _LONGEST_REST_SECONDS)


def _survey(folder: Location) -> dict[Location, str]:
    """Each video file's state, followed by those of the subtitles that begin with its stem."""
    files = (
        list(storage_of(folder).walk(folder)) if storage_of(folder).is_folder(folder) else [folder]
    )
    subtitles = _subtitle_states(path for path in files if path.suffix.lower() in SUBTITLE_SUFFIXES)
    return {
        path: " ".join([state, *subtitles.get((path.parent, path.stem.casefold()), [])])
        for path in files
        if not is_companion(path) and (state := listed_state(path))
    }


def _subtitle_states(paths: Iterable[Location]) -> dict[tuple[Location, str], list[str]]:
    """`talk.en.srt` is listed under the stems `talk` and `talk.en`."""
    states = defaultdict(list)
    for path in paths:
        parts, state = path.stem.casefold().split("."), listed_state(path) or ""
        for count in range(1, len(parts) + 1):
            states[path.parent, ".".join(parts[:count])].append(state)
    return states


def _own(state: str) -> str:
    return state.partition(" ")[0]
