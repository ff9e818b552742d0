"""What each kind of thread is made of, for one view. No hidden shot has a part in it."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catalog.arrays import Floats, Ints, Mask
from catalog.videos import Video
from catalog.vocabulary import Space
from indexer.structure.visual import COLOUR_BINS
from indexer.threads import distances
from indexer.threads.cluster_threads import ThreadInput
from indexer.threads.memo import Memo, digest
from indexer.threads.options import DistanceKind, ThreadOptions
from indexer.threads.pruning import computational_pruning, conceptual_pruning
from retrieval.contents import Contents
from retrieval.threads.timeline import Timeline


class ThreadInputFactory:
    """Shared by all views of one `Contents`: its columns hold facts of each shot on its own."""

    def __init__(self, contents: Contents, memo: Memo) -> None:
        self.contents = contents
        self._memo = memo
        videos = (video for video in contents.videos.values() if video.shot_count)
        self._videos = sorted(videos, key=lambda video: contents.rows_of(video).start)

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self.contents)

    def semantic(self, permitted: Mask, options: ThreadOptions, weights: Floats) -> ThreadInput:
        """A shot's region is the concept that it is filed under."""
        return self._of_vectors(
            Space.SEMANTIC if options.distance is DistanceKind.COSINE else Space.CONCEPT,
            self._unpruned(permitted, options),
            self.contents.shots.concept,
            distances.semantic_distance(options.distance, weights),
            name=(options.distance, digest(weights)),
        )

    def visual(self, permitted: Mask) -> ThreadInput:
        """A shot's region is its commonest colour."""
        return self._of_vectors(Space.VISUAL, permitted, self._colours, distances.visual, "visual")

    def _of_vectors(
        self, space: Space, members: Mask, regions: Ints, distance: distances.Distance, name: object
    ) -> ThreadInput:
        points = partial(self.contents.vectors, space=space)
        ids = self.contents.shots.id
        return ThreadInput(members, ids, regions, points, distance, self._stamps, name)

    def _unpruned(self, permitted: Mask, options: ThreadOptions) -> Mask:
        contents = self.contents
        if not 0 < options.most_shots < np.count_nonzero(permitted):
            return permitted & conceptual_pruning(self._peaks, options.threshold)
        rows = np.flatnonzero(permitted)
        rows = rows[np.argsort(contents.shots.id[rows])]
        selected = computational_pruning(
            lambda concept: contents.scores(concept)[rows],
            len(contents.hierarchy),
            most=options.most_shots,
            top_n=options.top_n,
            threshold=options.threshold,
        )
        kept = np.zeros_like(permitted)
        kept[rows[selected]] = True
        return kept

    @cached_property
    def _stamps(self) -> Ints:
        stamps = np.array([video.stamp for video in self._videos], np.int64)
        return stamps.repeat([video.shot_count for video in self._videos])

    @cached_property
    def _peaks(self) -> Floats:
        return self._column(Space.CONCEPT, lambda vectors: vectors.max(axis=1))

    @cached_property
    def _colours(self) -> Ints:
        return self._column(Space.VISUAL, lambda v: v[:, :COLOUR_BINS].argmax(1).astype(np.uint8))

    def _column(self, space: Space, summary: Callable[[Floats], NDArray[Any]]) -> NDArray[Any]:
        """The space's one summary of each shot. Only new and changed videos are read."""

        def summarise(video: Video) -> NDArray[Any]:
            rows = np.r_[self.contents.rows_of(video)]
            return summary(self.contents.vectors(rows, space))

        return np.concatenate(
            [self._memo.get((space, v.id, v.stamp), partial(summarise, v)) for v in self._videos]
        )
