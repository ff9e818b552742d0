"""Time threads: one for each channel, kept apart (section 5.5.1, method D)."""

import math
from itertools import accumulate

import numpy as np

from catalog.arrays import Ints, Mask
from catalog.folding import fold
from catalog.videos import Video
from retrieval.contents import Contents


class Timeline:
    """All shots by channel, then by their video's air time and name, then as the video runs.

    Videos without a channel share one, and those without an air time come last in theirs.
    """

    def __init__(self, contents: Contents) -> None:
        videos = sorted(
            (video for video in contents.videos_in_order if video.shot_count),
            key=lambda video: (fold(video.metadata.channel), _aired(video)),
        )
        counts = np.array([video.shot_count for video in videos], np.intp)
        firsts = np.array([contents.rows_of(video).start for video in videos], np.intp)
        self.rows = np.arange(counts.sum()) + (firsts - (counts.cumsum() - counts)).repeat(counts)
        self.places = np.empty_like(self.rows)
        self.places[self.rows] = np.arange(len(self.rows))
        channels = (fold(video.metadata.channel) for video in videos)
        last_places = dict(zip(channels, accumulate(counts.tolist()), strict=True))
        self.channel_bounds = np.array([0, *last_places.values()])
        aired = np.array([_aired(video) for video in videos]).repeat(counts)
        self._moments = aired[self.places] + contents.shots.start

    def by_air_time(self, rows: Ints) -> Ints:
        """Across channels."""
        return rows[np.lexsort((self.places[rows], self._moments[rows]))]


class TimeThreads:
    """The timeline, closed up around the shots that are not permitted."""

    def __init__(self, timeline: Timeline, permitted: Mask) -> None:
        self._timeline = timeline
        self._places = np.flatnonzero(permitted[timeline.rows])
        self._rows = timeline.rows[self._places]
        self._bounds = self._places.searchsorted(timeline.channel_bounds)

    def locate(self, row: int) -> tuple[Ints, int]:
        """A permitted shot's thread, and its index there."""
        index = self._places.searchsorted(self._timeline.places[row])
        channel = self._bounds.searchsorted(index, "right")
        first, last = self._bounds[channel - 1 : channel + 1]
        return self._rows[first:last], int(index - first)


def _aired(video: Video) -> float:
    return video.metadata.air_time.timestamp() if video.metadata.air_time else math.inf
