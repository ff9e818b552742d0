"""The choices that the threads paper leaves open."""

from dataclasses import dataclass
from enum import StrEnum

from catalog.errors import InvalidInput


class DistanceKind(StrEnum):
    """The distance of semantic threads."""

    INTERSECTION = "intersection"
    MANHATTAN = "manhattan"
    EUCLIDEAN = "euclidean"
    COSINE = "cosine"  # between embeddings; the others are between concept vectors


class Clustering(StrEnum):
    KMEANS = "kmeans"
    SINGLE_LINK = "single_link"
    COMPLETE_LINK = "complete_link"


class ThreadOrder(StrEnum):
    CLOSEST_NEIGHBOUR = "closest_neighbour"
    AIR_TIME = "air_time"


_RANGES = {
    "longest": (10, 20_000),
    "threshold": (0, 1),
    "most_shots": (0, 10**9),
    "top_n": (0, 1000),
}


@dataclass(frozen=True, slots=True)
class ThreadOptions:
    distance: DistanceKind = DistanceKind.INTERSECTION
    clustering: Clustering = Clustering.KMEANS
    order: ThreadOrder = ThreadOrder.CLOSEST_NEIGHBOUR
    longest: int = 200  # a cluster of more shots is divided
    threshold: float = 0.01  # the paper's Gamma
    most_shots: int = 0  # no limit
    top_n: int = 10

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            if not least <= (value := getattr(self, name)) <= most:
                raise InvalidInput(f"{name} must be from {least:,} to {most:,}, not {value:,}")
