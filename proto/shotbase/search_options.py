"""The keywords of a search, so that editors complete and check them."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal, TypedDict

from shotbase.v1.search_pb2 import Then


class SearchOptions(TypedDict, total=False):
    """Fields of `SearchRequest`. The comments in search.proto explain them."""

    concept: str
    event: Literal["presentation", "dialog", "clinical_operation", "other"]
    video: str
    collection: str
    channel: str
    aired_from: datetime
    aired_until: datetime
    min_duration: float
    max_duration: float

    shot_ids: Iterable[str]
    images: Iterable[bytes]
    vector: bytes
    space: Literal["semantic", "concept", "visual"]
    metric: Literal["intersection", "manhattan", "euclidean"]
    fields: Iterable[Literal["picture", "concept", "words", "meaning", "title"]]
    loose: bool
    right: Iterable[str]
    wrong: Iterable[str]

    then: Then
    group_by: Literal["scene", "video"]
    exact: bool
    width: float
