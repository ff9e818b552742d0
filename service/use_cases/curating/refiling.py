"""Filing the whole library under another hierarchy or calibration, or foreseeing that."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, Engine

from catalog.arrays import Floats, Ints, Mask
from catalog.hierarchy import Hierarchy
from catalog.shot_table import ShotTable, bit_sets
from catalog.shots import Pin, Pins
from catalog.videos import Video
from catalog.vocabulary import Event, Progress, Space
from indexer.concepts.difference import Difference
from indexer.concepts.filing import Filing, file_shots
from indexer.concepts.reference import Reference
from indexer.concepts.scorer import least_noticed_cosine, noticed
from indexer.labelling import label_video
from indexer.mined import Keyframes
from retrieval.contents import Contents
from service.store import next_filings, runs
from service.store import refiling as store
from service.store.pins import StoredPin, by_video
from service.store.segments import load_shot_table, load_vectors
from service.store.videos import load_videos
from service.use_cases.filing import Filer

_SHOTS_AT_ONCE = 4096  # with 200 concepts, a batch takes about 100 MB
_FILING_THREADS = 2  # enough to keep up with one connection


class Filed(NamedTuple):
    """The library before the change."""

    videos: Mapping[int, Video]
    shots: ShotTable
    scores: Callable[[int], Floats]  # of every shot, for the concept at a position

    @classmethod
    def read(
        cls, connection: Connection, hierarchy: Hierarchy, contents: Contents, scratch: Path
    ) -> "Filed":
        """As the connection sees it: from memory, unless a video has changed in between."""
        videos = load_videos(connection)
        if videos and videos == contents.videos:
            return cls(videos, contents.shots, contents.scores)

        @cache
        def vectors() -> Floats:
            return load_vectors(connection, hierarchy, videos.values(), Space.CONCEPT, scratch)

        shots = load_shot_table(connection, hierarchy, videos.values())
        return cls(videos, shots, lambda position: vectors()[:, position])


class _Scenes(NamedTuple):
    """Whole scenes. Pins are placed by time alone, so a batch with pins is of one video."""

    rows: Ints
    shots: store.ShotKeys
    pins: Sequence[Pin]


@dataclass(frozen=True, slots=True)
class Refiling:
    """Events are left alone, since they do not depend on the hierarchy."""

    connection: Connection
    filed: Filed
    pins: Sequence[StoredPin]  # by the old positions
    difference: Difference
    filer: Filer  # of the new hierarchy

    def foresee(self, reference: Reference, progress: Progress) -> ShotTable:
        """What `carry_out` would return. It files only the scenes that the change can reach."""
        after = self.difference.renumbered(self.filed.shots)
        batches = self._batches(progress)
        if not self.difference.is_rearranged:
            batches = self._reached(batches, reference)
        for batch, filing in self._filings(batches):
            _enter(after, batch.rows, filing)
        return after

    def carry_out(self, engine: Engine, progress: Progress) -> ShotTable:
        """Store every shot's next filing, for a changed detector moves every concept vector."""
        after = self.difference.renumbered(self.filed.shots)
        for batch, filing in self._filings(self._batches(progress)):
            next_filings.add_filings(engine, self.filer.stored.version, batch.shots, filing)
            _enter(after, batch.rows, filing)
        return after

    def renumbered_pins(self) -> Pins:
        def moved(pin: Pin) -> Pin:
            if isinstance(pin.label, Event):
                return pin
            return replace(pin, label=int(self.difference.successors[pin.label]))

        return {video: list(map(moved, own)) for video, own in by_video(self.pins).items()}

    def _filings(self, batches: Iterator[_Scenes]) -> Iterator[tuple[_Scenes, Filing]]:
        """Other threads do the arithmetic, while this one reads ahead and writes behind."""
        started: deque[tuple[_Scenes, Future[Filing]]] = deque()
        with ThreadPoolExecutor(_FILING_THREADS, "refiling") as threads:
            for batch in batches:
                keyframes = store.load_keyframes_of(self.connection, batch.shots)
                started.append((batch, threads.submit(self._file, batch, keyframes)))
                if len(started) > _FILING_THREADS:
                    oldest, filing = started.popleft()
                    yield oldest, filing.result()
            yield from ((batch, filing.result()) for batch, filing in started)

    def _batches(self, progress: Progress) -> Iterator[_Scenes]:
        pins, video_of = self.renumbered_pins(), self.filed.shots.video
        firsts = self.filed.shots.first_rows()
        sizes = np.diff(firsts, append=len(video_of))
        ids = video_of[firsts].tolist()
        run_ids = np.repeat([self.filed.videos[video].run_id for video in ids], sizes)
        shots = store.ShotKeys(run_ids, np.arange(len(video_of)) - np.repeat(firsts, sizes))
        is_pinned = np.isin(ids, list(pins))
        starts = is_pinned | np.roll(is_pinned, 1)
        starts |= np.diff(firsts // _SHOTS_AT_ONCE, prepend=-1) > 0
        for rows in np.split(np.arange(len(video_of)), firsts[starts])[1:]:
            progress(rows[0] / len(video_of))
            yield _Scenes(rows, shots.subset(rows), pins.get(int(video_of[rows[0]]), ()))

    def _reached(self, batches: Iterator[_Scenes], reference: Reference) -> Iterator[_Scenes]:
        """Those scenes of the batches whose labels may change."""
        contested = self.difference.contested(
            self.filed.shots, self.filed.scores, reference.calibration
        )
        for batch in batches:
            if batch.pins:
                yield batch
                continue
            scenes, reached = self._scenes(batch), self._doubted(batch, reference)
            chosen = np.flatnonzero(np.isin(scenes, scenes[reached | contested[batch.rows]]))
            if len(chosen):
                yield _Scenes(batch.rows[chosen], batch.shots.subset(chosen), ())

    def _doubted(self, batch: _Scenes, reference: Reference) -> Mask:
        """The shots in which a changed detector sees something, before or after the change."""
        doubted, changed = np.zeros(len(batch.rows), np.bool_), self.difference.changed
        if not changed:
            return doubted
        if any(len(detector.pulls) for detector in changed):  # examples raise doubt anywhere
            found = store.load_keyframes_of(self.connection, batch.shots)
        else:
            texts = np.concatenate([detector.descriptions for detector in changed])
            found = store.load_keyframes_near(
                self.connection, batch.shots, texts, least_noticed_cosine(reference.calibration)
            )
        doubted[found.shots[noticed(changed, reference, found.embeddings)]] = True
        return doubted

    def _scenes(self, batch: _Scenes) -> Ints:
        """A number for each shot's scene, which no other video's scene has."""
        return batch.shots._replace(positions=self.filed.shots.scene[batch.rows]).keys

    def _file(self, batch: _Scenes, keyframes: Keyframes) -> Filing:
        spans, scenes = self.filed.shots.subset(batch.rows).spans(), self._scenes(batch)
        return file_shots(
            self.filer.scorer,
            keyframes.embeddings,
            keyframes.shots,
            spans,
            scenes,
            batch.pins,
            keyframes.is_whole,
        )


class Recalibration(Refiling):
    """Other thresholds may move any label, events too, so every video is labelled afresh."""

    def foresee(self, reference: Reference, progress: Progress) -> ShotTable:
        return self._relabel(None, progress)

    def carry_out(self, engine: Engine, progress: Progress) -> ShotTable:
        return self._relabel(engine, progress)

    def _relabel(self, storing: Engine | None, progress: Progress) -> ShotTable:
        before, pins = self.filed.shots, self.renumbered_pins()
        after = replace(
            self.difference.renumbered(before),
            event=before.event.copy(),
            possible_events=before.possible_events.copy(),
        )
        for first in before.first_rows().tolist():
            progress(first / len(before))
            video = self.filed.videos[int(before.video[first])]
            shots = runs.load_shots(self.connection, video.run_id)
            keyframes = runs.load_keyframes(self.connection, video.run_id)
            labels = label_video(self.filer.scorer, shots, keyframes, pins.get(video.id, ()))
            if storing:
                next_filings.add_labels(storing, self.filer.stored.version, video.run_id, labels)
            rows = np.arange(first, first + video.shot_count)
            _enter(after, rows, labels.filing)
            after.event[rows] = labels.events.event
            after.possible_events[rows] = bit_sets(labels.events.possible)
        return after


def _enter(table: ShotTable, rows: Ints, filing: Filing) -> None:
    table.concept[rows] = filing.concept
    table.tags[rows] = bit_sets(filing.tags)
    table.possible_concepts[rows] = bit_sets(filing.possible)
