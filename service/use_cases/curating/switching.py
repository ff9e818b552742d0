"""Serving the next hierarchy, once every shot has been filed under it.

Pins and new videos have gone on meanwhile. They wait only while their own videos catch up.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from sqlalchemy import Connection, Engine

from catalog.arrays import Ints
from catalog.database import consistent_read
from catalog.errors import Conflict
from catalog.videos import Video
from indexer.merge_policy import SHOTS, shots_in
from service.store import next_filings, runs
from service.store.hierarchy import hierarchy_version, save_detectors
from service.store.live_index import LiveIndex
from service.store.transactions import changing_content
from service.store.videos import load_videos, served_model
from service.use_cases.curating.refiling import Refiling


@contextmanager
def switching(
    engine: Engine,
    index: LiveIndex,
    refiling: Refiling,
    save_concepts: Callable[[Connection], Ints],
) -> Iterator[Connection]:
    """The transaction in which it takes effect. `save_concepts` returns their ids."""
    filer, stamp = refiling.filer, next_filings.shared_stamp()
    hierarchy, version = filer.stored.hierarchy, filer.stored.version
    with index.replacement() as replacement:
        with consistent_read(engine) as connection:
            filed = next_filings.filed_runs(connection, version)
            ready = _unchanged(refiling.filed.videos, load_videos(connection))
            ready = {key: video for key, video in ready.items() if video.run_id in filed}
            stamped = [replace(video, stamp=stamp) for video in ready.values()]
            replacement.add(connection, hierarchy, stamped, version)

        with changing_content(engine, alone=True) as connection:
            if hierarchy_version(connection) != version - 1:
                raise Conflict("the library changed its model meanwhile; try again")
            filer = replace(filer, stored=replace(filer.stored, ids=save_concepts(connection)))
            save_detectors(connection, served_model(connection), filer.by_concept_id())
            videos = load_videos(connection)
            ready = _unchanged(ready, videos)
            runs.restamp(connection, [video.run_id for video in ready.values()], version, stamp)
            late = [video for video in videos.values() if video.id not in ready]
            for video in late:
                filer.refile(connection, video)
            if shots_in(late) > SHOTS.most_unsaved:
                refiled = load_videos(connection)
                replacement.add(connection, hierarchy, [refiled[video.id] for video in late])
            replacement.follow(connection)
            yield connection


def _unchanged(before: Mapping[int, Video], now: Mapping[int, Video]) -> dict[int, Video]:
    """In their shots, labels and pins."""
    return {key: v for key, v in now.items() if key in before and before[key].stamp == v.stamp}
