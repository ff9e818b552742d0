"""The cluster threads of a set of shots (section 5.5.2), each worked out when first asked for.

They follow from the members alone: not from other shots, the order of rows or what came before.
Shots fall into regions by a label of their own, so a new shot leaves other regions as they were.
"""

import math
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field

import numpy as np

from catalog.arrays import Ints, Mask
from indexer.threads.clustering import MOST_LINKED, cluster_count, kmeans, linked
from indexer.threads.distances import Distance, Points
from indexer.threads.memo import Memo, digest
from indexer.threads.options import Clustering, ThreadOptions, ThreadOrder
from indexer.threads.ordering import closest_neighbour_order

SMALLEST_REGION = 500
"""Smaller regions are pooled, so a small library is clustered as a whole."""

_POOL = -1  # the region of the pooled shots
_FEWEST_DIVIDED = 16  # a smaller pool would give threads of two or three shots


@dataclass(frozen=True, slots=True, eq=False)
class ThreadInput:
    """What threads are made of. Arrays have a row for each shot, member or not."""

    members: Mask
    ids: Ints  # distinct, and as good as random
    regions: Ints  # small numbers
    points: Callable[[Ints], Points]  # of these rows
    distance: Distance
    versions: Ints  # with its id, names a shot's point
    name: Hashable  # names the kind of points, and the distance


@dataclass(slots=True, eq=False)
class _Cluster:
    rows: Ints  # in order of id
    ids: Ints
    labels: Ints | None  # of its parts; None if it is one thread
    parts: dict[int, "_Cluster"] = field(default_factory=dict)
    thread: Ints | None = None


class ClusterThreads:
    """Two callers may work out the same part at once, and get the same result."""

    def __init__(
        self,
        inputs: ThreadInput,
        options: ThreadOptions,
        memo: Memo,
        by_air_time: Callable[[Ints], Ints],
    ) -> None:
        self._inputs = inputs
        self._options = options
        self._memo = memo
        self._by_air_time = by_air_time
        sizes = np.bincount(inputs.regions[inputs.members])
        self._region_of = np.where(sizes < SMALLEST_REGION, _POOL, np.arange(len(sizes)))
        self._regions: dict[int, _Cluster] = {}

    def thread_of(self, row: int) -> Ints:
        """The rows of the shot's thread, in order; none if it is no member."""
        inputs = self._inputs
        if not inputs.members[row]:
            return np.empty(0, np.intp)
        cluster = self._region(int(self._region_of[inputs.regions[row]]))
        while cluster.labels is not None:
            label = cluster.labels[cluster.ids.searchsorted(inputs.ids[row])]
            cluster = self._part(cluster, int(label))
        return self._thread(cluster)

    def __iter__(self) -> Iterator[Ints]:
        left = self._inputs.members.copy()
        for row in np.flatnonzero(left).tolist():
            if left[row]:
                thread = self.thread_of(row)
                left[thread] = False
                yield thread

    def _region(self, region: int) -> _Cluster:
        if region not in self._regions:
            inputs = self._inputs
            labels = np.flatnonzero(self._region_of == region)
            rows = np.flatnonzero(inputs.members & np.isin(inputs.regions, labels))
            count = cluster_count(len(rows), self._options.longest)
            if region == _POOL and len(rows) >= _FEWEST_DIVIDED:  # it mixes subjects, however few
                count = max(count, round(math.sqrt(len(rows) / 2)))
            rows = rows[np.argsort(inputs.ids[rows])].astype(np.int32)
            self._regions[region] = self._cluster(rows, count)
        return self._regions[region]

    def _part(self, cluster: _Cluster, label: int) -> _Cluster:
        if label not in cluster.parts:
            rows = cluster.rows[cluster.labels == label]
            # Dividing what single link left would only peel off one shot after another.
            is_final = self._is_linked(cluster.rows)
            count = 1 if is_final else cluster_count(len(rows), self._options.longest)
            cluster.parts[label] = self._cluster(rows, count)
        return cluster.parts[label]

    def _cluster(self, rows: Ints, count: int) -> _Cluster:
        step = self._options.clustering, count
        labels = self._once(step, rows, lambda: self._divide(rows, count)) if count > 1 else None
        return _Cluster(rows, self._inputs.ids[rows], labels)

    def _divide(self, rows: Ints, count: int) -> Ints:
        points, distance = self._inputs.points, self._inputs.distance
        if not self._is_linked(rows):
            return kmeans(points, rows, count, distance)
        is_single = self._options.clustering is Clustering.SINGLE_LINK
        return linked(points(rows), count, distance, "single" if is_single else "complete")

    def _is_linked(self, rows: Ints) -> bool:
        return self._options.clustering is not Clustering.KMEANS and len(rows) <= MOST_LINKED

    def _thread(self, cluster: _Cluster) -> Ints:
        if cluster.thread is None:
            cluster.thread = self._ordered(cluster.rows)
        return cluster.thread

    def _ordered(self, rows: Ints) -> Ints:
        if self._options.order is ThreadOrder.AIR_TIME:
            return self._by_air_time(rows)
        points, distance = self._inputs.points, self._inputs.distance
        return rows[
            self._once("order", rows, lambda: closest_neighbour_order(points(rows), distance))
        ]

    def _once(self, step: Hashable, rows: Ints, compute: Callable[[], Ints]) -> Ints:
        inputs = self._inputs
        shots = digest(inputs.ids[rows], inputs.versions[rows])
        return self._memo.get((inputs.name, step, shots), compute)
