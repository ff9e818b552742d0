"""Passages follow a video's stored words. No file is read, and no text is embedded twice."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from sqlalchemy import Engine

from catalog.database import consistent_read
from indexer.words.embedder import DIMENSIONS, embed_passages
from indexer.words.passage_segment import pack
from indexer.words.passages import passages_of
from service.store import passages as store
from service.store.job_requests import API_QUEUE, Priority, submit, video_job
from service.store.videos import find_video, lock_known_video
from service.use_cases.sandbox import Work


class Renewal:
    """Of one video's passages, from its words as they are now."""

    def __init__(self, engine: Engine, video_id: int) -> None:
        self._engine, self._video_id = engine, video_id
        with consistent_read(engine) as connection:
            tracks, self._outdated, known = store.load_backlog(connection, video_id)
        self._passages = {track_id: passages_of(track) for track_id, track in tracks.items()}
        self._vectors = {text: packed["vector"] for text, packed in known.items()}
        texts = {passage.text for passages in self._passages.values() for passage in passages}
        self.new_texts = sorted(texts - known.keys())

    def run(self, models: Path, work: Work) -> int:
        """Returns how many it stored. If the words have changed since, the video stays stale."""
        if texts := self.new_texts:
            self._vectors.update(zip(texts, work.run(embed_passages, models, texts), strict=True))
        with self._engine.begin() as connection:
            lock_known_video(connection, self._video_id)
            store.drop_sets(connection, self._outdated)
            for track_id, passages in self._passages.items():
                texts = [passage.text for passage in passages]
                vectors = np.array([self._vectors[text] for text in texts]).reshape(-1, DIMENSIONS)
                store.save_set(connection, self._video_id, track_id, texts, pack(passages, vectors))
        return sum(map(len, self._passages.values()))


def queue_renewals(engine: Engine, video_ids: Iterable[int] | None = None) -> None:
    """By default, of every stale video."""
    with engine.begin() as connection:
        wanted = store.stale_videos(connection) if video_ids is None else video_ids
        videos = filter(None, (find_video(connection, video_id) for video_id in wanted))
        if jobs := [video_job("passages", video, Priority.WORDS) for video in videos]:
            submit(connection, API_QUEUE, jobs)
